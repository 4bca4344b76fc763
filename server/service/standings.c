#include "standings.h"

#include "claim.h"
#include "fleets.h"
#include "places.h"

#include <math.h>

enum {
    SUITES_MAX = 500,
    FLEETS_MAX = 50,
    NODES_MAX = 100,                 /* that one fleet names */
    JUDGING_US = 2 * G_USEC_PER_SEC, /* Prometheus gives a scrape ten seconds */
};

typedef cJSON *Judge(DbPool *pool, const Run *names, GError **error);

/* Those with no verdict first, and among them whichever has waited longest, so that none starves.
 */
static int most_urgent_first(gconstpointer left, gconstpointer right)
{
    const Standing *one = *(Standing *const *)left;
    const Standing *other = *(Standing *const *)right;
    int order = (one->verdict != NULL) - (other->verdict != NULL);
    return order != 0 ? order : (one->due_us > other->due_us) - (one->due_us < other->due_us);
}

static bool claim(DbPool *pool, const Standing *standing, bool *is_ours, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && standings_claim(db, standing, is_ours, error);
}

static bool judge_and_save(DbPool *pool, Standing *standing, Judge *judge, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    cJSON *verdict = judge(pool, standing->names, &trouble);

    /* Only the background can wait for a turn. A verdict that still holds stays for now. */
    if (claim_was_refused()) {
        cJSON_Delete(verdict);
        g_autoptr(Db) db = db_acquire(pool, error);
        return db != NULL && standings_queue(db, standing, error);
    }
    cJSON_Delete(standing->verdict);
    standing->verdict = verdict;
    if (trouble != NULL) {
        g_warning("metrics: could not judge run %" G_GINT64_FORMAT ": %s", standing->names->id,
                  trouble->message);
    }
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && standings_save(db, standing, error);
}

static bool judge_again(DbPool *pool, Standing *standing, Judge *judge, GError **error)
{
    bool is_ours = false;
    bool is_fine = claim(pool, standing, &is_ours, error) &&
                   (!is_ours || standing->is_large || judge_and_save(pool, standing, judge, error));
    claim_afresh();
    return is_fine;
}

/* A database that takes no writes, as when its disk is full, still gives the verdicts that hold. */
static void judge_those_due(DbPool *pool, const Standings *standings, Judge *judge)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (guint i = 0; i < standings->items->len; i++) {
        Standing *standing = standings->items->pdata[i];
        if (standing->is_due) {
            g_ptr_array_add(due, standing);
        }
    }
    g_ptr_array_sort(due, most_urgent_first);
    gint64 deadline_us = g_get_monotonic_time() + JUDGING_US;
    g_autoptr(GError) error = NULL;
    for (guint i = 0; i < due->len && g_get_monotonic_time() < deadline_us; i++) {
        if (!judge_again(pool, due->pdata[i], judge, &error)) {
            g_warning("metrics: %s", error->message);
            return;
        }
    }
}

static Run *find_standing_run(DbPool *pool, const Run *names, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && db_begin_snapshot(db, error) ? place_standing_run(db, names, error) : NULL;
}

static cJSON *judge_suite(DbPool *pool, const Run *names, GError **error)
{
    g_autoptr(Run) run = find_standing_run(pool, names, error);
    g_autofree char *candidate = NULL;
    g_autoptr(Comparison) comparison = run ? place_compare(pool, run, &candidate, error) : NULL;
    if (comparison == NULL) {
        return NULL;
    }
    cJSON *verdict = cJSON_CreateObject();
    json_add_text_or_null(verdict, "gate", gate_names[comparison->decision.gate]);
    cJSON_AddNumberToObject(verdict, "time_s", floor((double)run->order_us / G_USEC_PER_SEC));
    return verdict;
}

static cJSON *describe_fleet(const Fleet *fleet)
{
    cJSON *verdict = cJSON_CreateObject();
    Health health = fleet_health(fleet);
    cJSON_AddStringToObject(verdict, "health", health_names[health]);
    cJSON_AddNumberToObject(verdict, "node_count", fleet->names->len);
    if (health != HEALTH_NOT_JUDGED) {
        cJSON_AddNumberToObject(verdict, "sick_count", fleet->drain->len);
    }

    /* The sick come first, so that it is suspects that are left out. */
    cJSON *nodes = cJSON_AddObjectToObject(verdict, "nodes");
    const GPtrArray *lists[] = {fleet->drain, fleet->exclude};
    guint count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len && count < NODES_MAX; i++) {
            const char *name = lists[list]->pdata[i];
            if (json_member(nodes, name) == NULL) {
                cJSON_AddStringToObject(nodes, name, list == 0 ? "sick" : "suspect");
                count++;
            }
        }
    }
    cJSON_AddNumberToObject(verdict, "left_out_count", fleet->exclude->len - count);

    double time_us = NAN;
    for (guint i = 0; i < fleet->runs->len; i++) {
        time_us = fmax(time_us, (double)((const Run *)fleet->runs->pdata[i])->order_us);
    }
    cJSON_AddNumberToObject(verdict, "time_s", floor(time_us / G_USEC_PER_SEC));
    return verdict;
}

static cJSON *judge_fleet(DbPool *pool, const Run *names, GError **error)
{
    g_autoptr(Selector) selector = selector_parse(NULL, NULL);
    selector_add(selector, "device", names->device, NULL);
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(Fleet) fleet = db != NULL && db_begin_snapshot(db, error)
                                 ? fleets_judge(db, selector, 0, FLEET_DAYS_DEFAULT, error)
                                 : NULL;
    return fleet != NULL ? describe_fleet(fleet) : NULL;
}

static bool list_kept(DbPool *pool, StandingKind kind, Standings *standings, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && db_begin_snapshot(db, error) &&
           standings_list(db, kind, kind == STANDING_SUITE ? SUITES_MAX : FLEETS_MAX, standings,
                          error);
}

bool standings_judge(DbPool *pool, StandingKind kind, Standings *standings, GError **error)
{
    if (!list_kept(pool, kind, standings, error)) {
        return false;
    }
    judge_those_due(pool, standings, kind == STANDING_SUITE ? judge_suite : judge_fleet);
    return true;
}

static bool take(DbPool *pool, Standing **standing, StandingKind *kind, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && standings_take(db, standing, kind, error);
}

bool standings_judge_next(DbPool *pool, bool *did_work, GError **error)
{
    g_autoptr(Standing) standing = NULL;
    StandingKind kind = STANDING_SUITE;
    if (!take(pool, &standing, &kind, error)) {
        return false;
    }
    *did_work = standing != NULL;
    return standing == NULL ||
           judge_and_save(pool, standing, kind == STANDING_SUITE ? judge_suite : judge_fleet,
                          error);
}
