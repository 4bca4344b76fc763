#include "jobs.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "ingest.h"
#include "pair_checks.h"
#include "store/agents.h"
#include "store/confirmations.h"
#include "store/pair_checks.h"
#include "store/runs.h"
#include "store/schedules.h"
#include "store/suites.h"

#include <inttypes.h>

/* Where a case leaves a parameter open, the agent's defaults may yet make it match. */
static bool may_be_measured(const Selector *only, const Case *subject, const char *label)
{
    static const char *const supplied[] = {"dtype", "out_dtype", "layout",
                                           "ranks", "in_place",  NULL};
    for (guint i = 0; i < only->terms->len; i++) {
        const Term *term = &g_array_index(only->terms, Term, i);
        bool is_open = term->kind == TERM_PARAM && g_strv_contains(supplied, term->name) &&
                       fields_find(&subject->params, term->name) == NULL;
        if (!is_open && !term_matches_case(term, subject, label)) {
            return false;
        }
    }
    return true;
}

/* The job's own cases, else its suite's. `*suite` is NULL if that has no definition. */
static bool find_cases(Db *db, const Job *job, Suite **suite, GError **error)
{
    if (job->cases == NULL) {
        return suites_find(db, job->suite, suite, error);
    }
    *suite = suite_new(job->suite);
    for (guint i = 0; i < job->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(job->cases, SuiteCase, i);
        suite_add_case(*suite, &entry->subject, entry->label);
    }
    return true;
}

bool jobs_check(Db *db, const Job *job, JobNeeds *needs, GError **error)
{
    g_autoptr(Suite) suite = NULL;
    g_autoptr(Selector) only = selector_parse(job->only, error);
    if (only == NULL || !find_cases(db, job, &suite, error)) {
        return false;
    }
    *needs = (JobNeeds){.needs_import = suite == NULL};
    if (suite == NULL) {
        return job->recipe != NULL ||
               error_invalid(error,
                             "suite: %s has no definition; add one, list the job's cases, or name "
                             "a recipe whose command measures it",
                             job->suite);
    }
    bool has_match = false;
    for (guint i = 0; i < suite->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(suite->cases, SuiteCase, i);
        if (may_be_measured(only, &entry->subject, entry->label)) {
            has_match = true;
            needs->has_collectives |= case_is_collective(&entry->subject);
        }
    }
    return (has_match || error_invalid(error, "only: no case matches")) &&
           (needs->has_collectives || job->every != EVERY_PAIR ||
            error_invalid(error, "every: pair needs collectives among the cases"));
}

bool jobs_submit(Db *db, const Job *job, const JobCause *cause, int64_t *id, bool *is_new,
                 GError **error)
{
    JobNeeds needs;
    bool own_is_new = false;
    is_new = is_new != NULL ? is_new : &own_is_new;
    return jobs_check(db, job, &needs, error) &&
           jobs_insert(db, job, cause, needs, id, is_new, error) &&
           (!*is_new || job->every != EVERY_PAIR || pair_checks_start(db, job, *id, error));
}

/* With its suite's cases, so that an agent needs no other route. */
static bool add_claim(Db *db, const Heartbeat *heartbeat, cJSON *answer, GError **error)
{
    int64_t id = 0;
    g_autoptr(cJSON) claim = cJSON_CreateObject();
    if (heartbeat->free_positions->len > 0 &&
        !jobs_claim(db, heartbeat->node, heartbeat->free_positions, heartbeat->is_idle, &id, claim,
                    error)) {
        return false;
    }
    if (id == 0) {
        cJSON_AddNullToObject(answer, "claim");
        cJSON_AddBoolToObject(answer, "waits_for_node",
                              cJSON_IsTrue(json_member(claim, "takes_node")));
        return true;
    }
    g_autoptr(StoredJob) stored = jobs_load(db, id, error);
    g_autoptr(Suite) suite = NULL;
    if (stored == NULL ||
        (stored->job->cases == NULL && !find_cases(db, stored->job, &suite, error))) {
        return false;
    }
    if (stored->job->every == EVERY_PAIR &&
        !cJSON_AddItemToObject(claim, "pair", pair_checks_describe_part(db, id, error))) {
        return false;
    }
    cJSON_AddItemToObject(claim, "job", job_to_json(stored->job));
    cJSON_AddItemToObject(claim, "suite_cases",
                          suite != NULL ? job_cases_to_json(suite->cases) : cJSON_CreateNull());
    cJSON_AddItemToObject(answer, "claim", g_steal_pointer(&claim));
    return true;
}

cJSON *jobs_take_heartbeat(DbPool *pool, const Heartbeat *heartbeat, GError **error)
{
    g_autoptr(Db) db = db_acquire_for_agent(pool, error);
    cJSON *lost = db != NULL && db_begin(db, error) &&
                          agents_touch(db, heartbeat->node, heartbeat->caller, heartbeat->session,
                                       heartbeat->is_last, error)
                      ? jobs_renew(db, heartbeat->node, heartbeat->held, error)
                      : NULL;
    if (lost == NULL) {
        return NULL;
    }
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    cJSON_AddItemToObject(answer, "lost", lost);
    return add_claim(db, heartbeat, answer, error) && db_commit(db, error)
               ? g_steal_pointer(&answer)
               : NULL;
}

/*
 * A rerun must join the first run's series, even where that left the place unnamed. Each commit's
 * runs are reruns of something of their own, so that none stands for a whole suite or is pooled
 * with another commit's.
 */
static bool name_like(Db *db, const StoredJob *stored, bool is_baseline, GPtrArray *runs,
                      GError **error)
{
    int64_t like_id = is_baseline ? stored->cause.like_baseline_id : stored->cause.like_run_id;
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Run) like = like_id != 0 ? runs_load_header(db, like_id, &trouble) : NULL;
    if (trouble != NULL && trouble->code != ERROR_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    bool is_own_rerun = stored->cause.purpose == PURPOSE_RERUN && !is_baseline;
    g_autofree char *origin =
        g_strdup_printf("job %" PRId64 "%s", stored->id, is_baseline ? " baseline" : "");
    for (guint i = 0; like_id != 0 && i < runs->len; i++) {
        Run *run = runs->pdata[i];
        text_replace(&run->rerun_of,
                     is_own_rerun && like != NULL && like->key ? like->key : origin);
        if (like != NULL) {
            text_replace(&run->impl, stored->job->recipe != NULL ? run->impl : like->impl);
            text_replace(&run->device, like->device != NULL ? run->device : NULL);
            text_replace(&run->branch, like->branch);
            text_replace(&run->target_branch, like->target_branch);
            text_replace(&run->default_branch, like->default_branch);
            text_replace(&run->commit, is_baseline    ? stored->job->baseline
                                       : is_own_rerun ? like->commit
                                                      : stored->job->commit);
            run->device_index = is_baseline ? run->device_index : like->device_index;
        }
    }
    return true;
}

/* What a run leaves out is the job's. `asked` is NULL where the job leaves it open. */
static bool match(const char *field, const char *asked, char **reported, GError **error)
{
    if (*reported == NULL) {
        *reported = g_strdup(asked);
    }
    return asked == NULL || g_str_equal(asked, *reported) ||
           error_invalid(error, "%s: the job's is \"%s\", but a run's is \"%s\"", field, asked,
                         *reported);
}

/* Runs of other code or another place would give the job a verdict that is not about it. */
static bool match_job(const Job *job, const JobReport *report, bool is_baseline, GError **error)
{
    const GPtrArray *runs = is_baseline ? report->baseline_runs : report->runs;
    const char *commit = is_baseline ? job->baseline : job->commit;
    if (is_baseline && commit == NULL && runs->len > 0) {
        return error_invalid(error, "baseline_runs: the job has no baseline");
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];

        /* That is how an agent reports a commit which it finds not to be on the job's branch. */
        bool is_detached = g_strcmp0(run->branch, BRANCH_DETACHED) == 0;
        if (!match("suite", job->suite, &run->suite, error) ||
            !match("node", job->node != NULL ? job->node : report->node, &run->node, error) ||
            (!commit_is_same(commit, run->commit) &&
             !match("commit", commit, &run->commit, error)) ||
            (!is_baseline && !is_detached && !match("branch", job->branch, &run->branch, error))) {
            return false;
        }
    }
    return true;
}

static int by_time(gconstpointer left, gconstpointer right)
{
    int64_t first_us = (*(Run *const *)left)->time_us;
    int64_t second_us = (*(Run *const *)right)->time_us;
    return (first_us > second_us) - (first_us < second_us);
}

/*
 * The loop's own runs are not searched for steps until it has finished with them. A pair's never
 * are, since reruns and bisections measure on one node.
 */
static bool complete(Db *db, const StoredJob *stored, const JobReport *report, GPtrArray *runs,
                     const GPtrArray *slots, GError **error)
{
    int64_t id = stored->id;
    bool is_pair = stored->job->every == EVERY_PAIR;
    if (runs->len > 0 &&
        !ingest_store(db, runs, slots, stored->cause.like_run_id == 0 && !is_pair, error)) {
        return false;
    }
    for (guint i = 0; !is_pair && i < report->runs->len; i++) {
        if (!confirmations_queue(db, report->runs->pdata[i], id, error)) {
            return false;
        }
    }
    return jobs_complete(db, id, report, error);
}

/* Of a pair's two parts, only the first has runs. */
static bool check_runs(Db *db, const StoredJob *stored, const JobReport *report, GError **error)
{
    bool has_runs = true;
    return (stored->job->every != EVERY_PAIR ||
            pair_checks_name_runs(db, stored->job, stored->id, report->runs, &has_runs, error)) &&
           ((report->outcome == OUTCOME_DONE && has_runs) == (report->runs->len > 0) ||
            error_invalid(error, "runs: a job that is done has some, and no other has any"));
}

/* The runs are stored under the job's lock, and with its change of state or not at all. */
bool jobs_take_report(DbPool *pool, int64_t id, const JobReport *report, bool *is_counted,
                      GError **error)
{
    g_autoptr(Db) db = db_acquire_for_agent(pool, error);
    g_autoptr(StoredJob) stored = db != NULL ? jobs_load(db, id, error) : NULL;
    if (stored == NULL || !match_job(stored->job, report, false, error) ||
        !match_job(stored->job, report, true, error) || !check_runs(db, stored, report, error) ||
        !name_like(db, stored, false, report->runs, error) ||
        !name_like(db, stored, true, report->baseline_runs, error)) {
        return false;
    }
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, report->baseline_runs, NULL, NULL);
    g_ptr_array_extend(runs, report->runs, NULL, NULL);
    g_ptr_array_sort(runs, by_time);
    for (guint i = 0; i < runs->len; i++) {
        ((Run *)runs->pdata[i])->partial |= stored->job->only != NULL || stored->job->cases != NULL;
    }
    g_autoptr(GPtrArray) slots = ingest_prepare(db, runs, error);
    bool is_current = false;
    g_autoptr(StoredJob) locked =
        slots != NULL && db_begin(db, error) && jobs_lock(db, id, report->lease, &is_current, error)
            ? jobs_load(db, id, error)
            : NULL;
    if (locked == NULL) {
        return false;
    }
    bool has_runs = report->outcome == OUTCOME_DONE;
    *is_counted =
        has_runs ? locked->state != JOB_DONE && locked->state != JOB_CANCELLED : is_current;
    return !*is_counted || ((has_runs ? complete(db, locked, report, runs, slots, error)
                                      : jobs_give_back(db, id, report, error)) &&
                            db_commit(db, error));
}

static bool take_turn(Db *db, const Schedule *schedule, bool is_still_at_work, GError **error)
{
    if (is_still_at_work) {
        return schedules_record(db, schedule->name, 0, "skipped a turn: its last job had not ended",
                                error);
    }
    int64_t id = 0;
    g_autoptr(GError) trouble = NULL;
    JobCause cause = {.purpose = PURPOSE_SCHEDULE, .schedule = schedule->name};
    if (!jobs_submit(db, schedule->job, &cause, &id, NULL, &trouble) &&
        trouble->code != ERROR_INVALID_INPUT) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    return schedules_record(db, schedule->name, id, trouble ? trouble->message : NULL, error);
}

bool jobs_tend(DbPool *pool, bool *did_work, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(Schedule) schedule = NULL;
    bool is_still_at_work = false;
    if (db == NULL || !jobs_sweep(db, error) || !schedules_defer_missed(db, error) ||
        !db_begin(db, error) || !schedules_take(db, &schedule, &is_still_at_work, error)) {
        return false;
    }
    *did_work = schedule != NULL;
    return schedule == NULL ||
           (take_turn(db, schedule, is_still_at_work, error) && db_commit(db, error));
}
