#include "pair_checks.h"

#include "fleets.h"
#include "gemmwatch/pairs.h"
#include "gemmwatch/text.h"
#include "ingest.h"
#include "store/pair_checks.h"
#include "store/runs.h"

#include <inttypes.h>

bool pair_checks_start(Db *db, const Job *job, int64_t id, GError **error)
{
    guint node_count = 0;
    PairPlan plan;
    g_autoptr(GError) trouble = NULL;
    if (pair_checks_insert(db, id, &node_count, &trouble) &&
        pair_plan_make(node_count, (guint)job->rounds, &plan, &trouble)) {
        return true;
    }
    return trouble->code == ERROR_INVALID_INPUT
               ? pair_checks_end(db, id, NULL, trouble->message, NULL, error)
               : error_fail(error, (ErrorCode)trouble->code, "%s", trouble->message);
}

static const char *node_of(const cJSON *pair, const char *side)
{
    return cJSON_GetStringValue(json_member(json_member(pair, side), "node"));
}

/* A test that leaves no output has nothing else by which a retest can be matched to it. */
static void note_recipe(Run *run, const Job *job)
{
    if (job->recipe != NULL && run->env.count < FIELDS_MAX) {
        fields_set_text(&run->env, FLEET_ENV_RECIPE, job->recipe);
    }
}

bool pair_checks_name_runs(Db *db, const Job *job, int64_t part_id, GPtrArray *runs, bool *has_runs,
                           GError **error)
{
    g_autoptr(cJSON) pair = pair_checks_describe_part(db, part_id, error);
    for (guint i = 0; pair != NULL && i < runs->len; i++) {
        pair_name_run(runs->pdata[i], node_of(pair, "first"), node_of(pair, "second"));
        note_recipe(runs->pdata[i], job);
    }
    *has_runs = cJSON_IsTrue(json_member(pair, "is_first"));
    return pair != NULL;
}

/* One step of one check. */
typedef struct {
    Db *db;
    const PairCheck *check;
    StoredJob *stored;
    Run *example;  /* a run that the check has measured, or one as it would be */
    GArray *round; /* StoredPair, of the round that is not closed yet */
    GString *news;
} Step;

static void step_clear(Step *step)
{
    g_clear_pointer(&step->stored, stored_job_free);
    g_clear_pointer(&step->example, run_unref);
    g_clear_pointer(&step->round, g_array_unref);
    g_string_free(step->news, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

static guint count_pairs(const GArray *pairs, PairOutcome outcome)
{
    guint count = 0;
    for (guint i = 0; i < pairs->len; i++) {
        count += g_array_index(pairs, StoredPair, i).outcome == outcome;
    }
    return count;
}

static const char *end_reason(const PairCheck *check)
{
    if (check->has_ended) {
        return "the check was cancelled";
    }
    return check->is_late ? "the check's deadline passed" : NULL;
}

/* `step->round` stays NULL if another server has moved the check on. */
static bool settle_round(Step *step, GError **error)
{
    bool is_current = false;
    if (!db_begin(step->db, error) ||
        !pair_checks_lock(step->db, step->check, &is_current, error)) {
        return false;
    }
    if (is_current) {
        step->round =
            pair_checks_settle(step->db, step->check->id, job_time_limit_s(step->stored->job),
                               end_reason(step->check), error)
                ? pair_checks_load_pairs(step->db, step->check->id, false, error)
                : NULL;
    }
    return (!is_current || step->round != NULL) && db_commit(step->db, error);
}

static Run *find_example(const Step *step)
{
    int64_t id = step->check->example_run_id;
    Run *example = id != 0 ? runs_load_header(step->db, id, NULL) : NULL;
    if (example == NULL) {
        const Job *job = step->stored->job;
        example = run_new();
        example->suite = g_strdup(job->suite);
        example->device = g_strdup(step->check->device);
        example->commit = g_strdup(job->commit);
        example->branch = g_strdup(job->branch);
    }
    return example;
}

/* It must belong to the same fleet as the runs of the pairs that worked. */
static Run *failed_run(const Step *step, const StoredPair *pair)
{
    Run *run = pair_failed_run(pair->first, pair->second, pair->reason);
    run->key = g_uuid_string_random();
    run->suite = g_strdup(step->example->suite);
    run->impl = g_strdup(step->example->impl);
    run->device = g_strdup(step->example->device);
    run->origin = step->example->origin;
    run_copy_code(run, step->example);
    note_recipe(run, step->stored->job);
    return run;
}

/* Stores a run for each pair that failed. A second server finds the round closed, and stores none.
 */
static bool close_round(Step *step, GError **error)
{
    g_autoptr(GPtrArray) runs = run_list_new();
    g_autoptr(GPtrArray) part_ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < step->round->len; i++) {
        const StoredPair *pair = &g_array_index(step->round, StoredPair, i);
        if (pair->outcome == PAIR_FAILED) {
            g_ptr_array_add(runs, failed_run(step, pair));
            text_list_add(part_ids, "%" PRId64, pair->part_id);
        }
        if (pair->outcome != PAIR_MEASURED) {
            g_string_append_printf(step->news, "%s + %s %s: %.300s\n", pair->first, pair->second,
                                   pair->outcome == PAIR_FAILED ? "failed" : "was not measured",
                                   pair->reason);
        }
    }
    g_autofree char *valid = g_utf8_make_valid(step->news->str, -1);
    g_string_assign(step->news, valid);

    Db *db = step->db;
    bool is_current = false;
    g_autoptr(GPtrArray) slots = ingest_prepare(db, runs, error);
    g_autoptr(GArray) open = slots != NULL && db_begin(db, error) &&
                                     pair_checks_lock(db, step->check, &is_current, error)
                                 ? pair_checks_load_pairs(db, step->check->id, false, error)
                                 : NULL;
    if (open == NULL || !is_current || open->len == 0) {
        return open != NULL && db_commit(db, error);
    }
    if (runs->len > 0 && !ingest_store(db, runs, slots, false, error)) {
        return false;
    }
    g_autoptr(GPtrArray) run_ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++) {
        text_list_add(run_ids, "%" PRId64, ((const Run *)runs->pdata[i])->id);
    }
    return pair_checks_close_round(db, step->check->id, part_ids, run_ids, error) &&
           db_commit(db, error);
}

static bool judge_by_fleet(const Step *step, GArray *tested, GError **error)
{
    g_autoptr(Selector) everything = selector_parse(NULL, NULL);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Fleet) fleet =
        fleets_judge(step->db, everything, step->check->id, FLEET_DAYS_DEFAULT, &trouble);
    if (fleet != NULL) {
        pairs_judge(tested, step->check->nodes, fleet);
    }
    return fleet != NULL || trouble->code == ERROR_NOT_FOUND ||
           error_fail(error, (ErrorCode)trouble->code, "%s", trouble->message);
}

/* Pair, for each of `stored`. A test that failed stays bad, though a retest clears its pair. */
static GArray *judge_pairs(const Step *step, const GArray *stored, GError **error)
{
    const GPtrArray *nodes = step->check->nodes;
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < nodes->len; i++) {
        g_hash_table_insert(positions, nodes->pdata[i], GUINT_TO_POINTER(i));
    }
    g_autoptr(GArray) tested = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < stored->len; i++) {
        const StoredPair *own = &g_array_index(stored, StoredPair, i);
        Pair pair = {.first = GPOINTER_TO_UINT(g_hash_table_lookup(positions, own->first)),
                     .second = GPOINTER_TO_UINT(g_hash_table_lookup(positions, own->second))};
        g_array_append_val(tested, pair);
    }
    if (!judge_by_fleet(step, tested, error)) {
        return NULL;
    }
    for (guint i = 0; i < stored->len; i++) {
        const StoredPair *own = &g_array_index(stored, StoredPair, i);
        Pair *pair = &g_array_index(tested, Pair, i);
        if (own->outcome == PAIR_FAILED || own->has_failed_case) {
            pair->verdict = PAIR_BAD;
        } else if (own->outcome != PAIR_MEASURED) {
            pair->verdict = PAIR_UNJUDGED;
        }
    }
    return g_steal_pointer(&tested);
}

static const char *gate_of(const GArray *tested, GString *news)
{
    guint counts[PAIR_BAD + 1] = {0};
    for (guint i = 0; i < tested->len; i++) {
        counts[g_array_index(tested, Pair, i).verdict]++;
    }
    g_string_append_printf(news,
                           "of %u tests, %u failed or were slow, and %u could not be judged\n",
                           tested->len, counts[PAIR_BAD], counts[PAIR_UNJUDGED]);
    if (counts[PAIR_BAD] > 0) {
        return "fail";
    }
    return counts[PAIR_UNJUDGED] > 0 || tested->len == 0 ? "inconclusive" : "pass";
}

static const char *reason_to_fail(const Step *step)
{
    guint lost_count = step->round->len - count_pairs(step->round, PAIR_MEASURED);
    if (end_reason(step->check) != NULL) {
        return end_reason(step->check);
    }
    return step->check->round_count == 1 && pair_round_is_hopeless(step->round->len, lost_count)
               ? "no pair of the first round could be measured, so the rest were not tried"
               : NULL;
}

/* Queues the next round, or ends the check. */
static bool move_on(Step *step, GError **error)
{
    Db *db = step->db;
    const PairCheck *check = step->check;
    PairPlan plan;
    if (!pair_plan_make(check->nodes->len, (guint)step->stored->job->rounds, &plan, error)) {
        return false;
    }
    const char *failure = reason_to_fail(step);
    g_autoptr(GArray) tested = NULL;
    if (failure == NULL && check->round_count >= plan.round_count) {
        g_autoptr(GArray) stored = pair_checks_load_pairs(db, check->id, true, error);
        tested = stored != NULL ? judge_pairs(step, stored, error) : NULL;
        if (tested == NULL) {
            return false;
        }
    }
    g_autoptr(GArray) next =
        failure == NULL ? pair_plan_round(&plan, check->round_count, tested) : NULL;
    bool is_current = false;
    if (!db_begin(db, error) || !pair_checks_lock(db, check, &is_current, error)) {
        return false;
    }
    if (!is_current) {
        return db_commit(db, error);
    }
    if (next != NULL && next->len > 0) {
        g_autofree char *name = pair_plan_name_round(&plan, check->round_count, next->len);
        g_string_append_printf(step->news, "%s\n", name);
        return pair_checks_add_round(db, check, next, step->news->str, error) &&
               db_commit(db, error);
    }
    const char *gate = tested != NULL ? gate_of(tested, step->news) : NULL;
    return pair_checks_end(db, check->id, gate, failure, step->news->str, error) &&
           db_commit(db, error);
}

static bool advance(Db *db, const PairCheck *check, GError **error)
{
    g_auto(Step) step = {.db = db,
                         .check = check,
                         .stored = jobs_load(db, check->id, error),
                         .news = g_string_new(NULL)};
    if (step.stored == NULL || !settle_round(&step, error)) {
        return false;
    }
    if (step.round == NULL || count_pairs(step.round, PAIR_OPEN) > 0) {
        return true;
    }
    step.example = find_example(&step);
    return close_round(&step, error) && move_on(&step, error);
}

bool pair_checks_advance(DbPool *pool, G_GNUC_UNUSED bool *did_work, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(GPtrArray) checks = db != NULL ? pair_checks_list(db, error) : NULL;
    for (guint i = 0; checks != NULL && i < checks->len; i++) {
        if (!advance(db, checks->pdata[i], error)) {
            return false;
        }
    }
    return checks != NULL;
}
