#include "alerts.h"

#include "alert_search.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/runs.h"
#include "store/suites.h"
#include "timeline.h"
#include "webhooks.h"

#include <math.h>

/* Two slow runs look like a step, though the next round of reruns may yet clear them. */
static bool hide_unsettled_runs(Db *db, int64_t settled_id, History *history, GError **error)
{
    g_autoptr(cJSON) ids = alerts_find_unsettled_runs(db, settled_id, error);
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, ids) {
        int position = history_position(history, (int64_t)id->valuedouble, NULL);
        for (guint i = 0; position >= 0 && i < history->series->len; i++) {
            g_array_index(((Result *)history->series->pdata[i])->samples, double, position) = NAN;
        }
    }
    return ids != NULL;
}

static bool scan_run(Db *db, int64_t run_id, GHashTable *confirmed, GError **error)
{
    g_autoptr(Run) run = runs_load_header(db, run_id, error);
    g_autoptr(Suite) suite = NULL;
    if (run == NULL || (run->suite != NULL && !suites_find(db, run->suite, &suite, error))) {
        return false;
    }
    g_autoptr(GPtrArray) branches = suite_main_branches(suite);
    if (run->dirty || !text_list_contains(branches, run->branch != NULL ? run->branch : "")) {
        return true;
    }
    g_autoptr(History) history = timeline_load(
        db, &(TimelineRequest){.run = run, .suite = suite, .span = TIMELINE_WHOLE}, error);
    return history != NULL &&
           hide_unsettled_runs(db, confirmed != NULL ? run_id : 0, history, error) &&
           (history->runs->len == 0 || alert_search(db, run, history, confirmed, error));
}

bool alerts_raise_confirmed(Db *db, const Comparison *comparison, GError **error)
{
    g_autoptr(GHashTable) confirmed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        if (row->fails_gate && !isnan(row->speedup) && row->figures[BASELINE]->is_from_history) {
            g_hash_table_insert(confirmed, case_key(&row->figures[CANDIDATE]->subject), row);
        }
    }
    return alerts_lock(db, error) &&
           scan_run(db, side_run(&comparison->sides[CANDIDATE])->id, confirmed, error);
}

static bool take_scan(DbPool *pool, bool only_drops, bool *did_work, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    int64_t run_id = 0;
    if (db == NULL || !db_begin(db, error) || !alerts_take_scan(db, &run_id, error)) {
        return false;
    }
    *did_work = run_id != 0;
    return run_id == 0 ||
           ((only_drops || scan_run(db, run_id, NULL, error)) && db_commit(db, error));
}

/* A scan that can never succeed is dropped, or it would hold up every other suite's. */
bool alerts_scan_next(DbPool *pool, bool *did_work, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    if (take_scan(pool, false, did_work, &trouble)) {
        return true;
    }
    if (*did_work && trouble->code != ERROR_UNAVAILABLE) {
        take_scan(pool, true, did_work, NULL);
    }
    g_propagate_error(error, g_steal_pointer(&trouble));
    return false;
}

Alert *alerts_triage(DbPool *pool, int64_t id, AlertState state, const char *note, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(Alert) alert = db != NULL && db_begin(db, error) && alerts_lock(db, error)
                                 ? alerts_load(db, id, error)
                                 : NULL;
    if (alert == NULL) {
        return NULL;
    }
    bool is_change = alert->state != state;
    alert->state = state;
    text_replace(&alert->note, note != NULL ? note : alert->note);
    bool is_done = alerts_save(db, alert, error) &&
                   (!is_change || webhooks_announce(db, alert, error)) && db_commit(db, error);
    return is_done ? g_steal_pointer(&alert) : NULL;
}
