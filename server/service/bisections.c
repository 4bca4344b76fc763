#include "bisections.h"

#include "bisect_search.h"
#include "gemmwatch/error.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"
#include "jobs.h"
#include "store/agents.h"
#include "store/bisections.h"
#include "store/runs.h"
#include "webhooks.h"

#include <inttypes.h>
#include <math.h>

enum {
    CASES_MAX = 10,
    JOBS_MAX = 60,
    BISECTION_PRIORITY = -10, /* behind work that someone is waiting for */
};

typedef struct {
    Db *db;
    Bisection *bisection;
    Alert *alert;
    const Job *plan;  /* NULL if no agent can check commits out */
    const Run *like;  /* the run that first showed the step */
    GPtrArray *cases; /* Shift *, borrowed from the alert */
    GArray *line;     /* BisectCommit */
    GPtrArray *jobs;  /* StoredJob * */
} Search;

static BisectCommit *commit_at(const Search *search, int position)
{
    return &g_array_index(search->line, BisectCommit, position);
}

static int by_largest_step(gconstpointer left, gconstpointer right)
{
    double difference = shift_size(*(Shift *const *)right) - shift_size(*(Shift *const *)left);
    return (difference > 0) - (difference < 0);
}

static GPtrArray *clearest_cases(const Alert *alert, int64_t case_count)
{
    GPtrArray *cases = g_ptr_array_new();
    for (guint i = 0; i < MIN(alert->shifts->len, case_count); i++) {
        g_ptr_array_add(cases, alert->shifts->pdata[i]);
    }
    g_ptr_array_sort(cases, by_largest_step);
    g_ptr_array_set_size(cases, (gint)MIN(cases->len, CASES_MAX));
    return cases;
}

/* The median case's, each by its own config or else its best. A NULL run gives the alert's step. */
static double score_run(const Search *search, const Run *run)
{
    double scores[CASES_MAX];
    for (guint i = 0; i < search->cases->len; i++) {
        const Shift *shift = search->cases->pdata[i];
        scores[i] = run == NULL ? shift_size(shift) : NAN;
        for (guint j = 0; run != NULL && j < run->results->len; j++) {
            const Result *result = run->results->pdata[j];
            if (case_equal(&result->subject, &shift->subject) &&
                (shift->config == NULL || g_strcmp0(shift->config, result->config) == 0)) {
                scores[i] = fmin(scores[i], score_of(result_usable_value(result) / shift->before,
                                                     shift->higher_is_better));
            }
        }
    }
    return stats_median(scores, stats_keep_present(scores, search->cases->len));
}

static int position_of(const Search *search, const char *hash)
{
    int position = (int)search->line->len - 1;
    while (position >= 0 && g_strcmp0(commit_at(search, position)->hash, hash) != 0) {
        position--;
    }
    return position;
}

static bool add_runs(const Search *search, const StoredJob *stored, const GArray *run_ids,
                     BisectCommit *commit, GError **error)
{
    guint known = commit->scores->len;
    guint unlike_count = 0;
    g_array_append_val(commit->job_ids, stored->id);
    for (guint i = 0; i < run_ids->len; i++) {
        g_autoptr(Run) run = runs_load(search->db, g_array_index(run_ids, int64_t, i), error);
        if (run == NULL) {
            return false;
        }
        double score = score_run(search, run);
        if (!runs_share_a_method(run, search->like)) {
            unlike_count++;
        } else if (!isnan(score)) {
            g_array_append_val(commit->scores, score);
            g_array_append_val(commit->run_ids, run->id);
        }
    }
    if (unlike_count > 0 && unlike_count == run_ids->len) {
        return error_invalid(
            error, "job %" PRId64 " measured by another method than the alert's runs", stored->id);
    }
    if (commit->scores->len == known &&
        (stored->state == JOB_DONE || stored->is_reported_failure)) {
        /* The job's error may quote a recipe's output, and an alert is shown with no token. */
        g_free(commit->skip_reason);
        commit->skip_reason =
            stored->state == JOB_DONE
                ? g_strdup("its results failed or were skipped")
                : g_strdup_printf("job %" PRId64 " could not build or run it", stored->id);
    }
    return true;
}

static bool gather(const Search *search, GError **error)
{
    for (guint i = 0; i < search->jobs->len; i++) {
        const StoredJob *stored = search->jobs->pdata[i];
        BisectCommit *commit = commit_at(search, position_of(search, stored->job->commit));
        int baseline = position_of(search, stored->job->baseline);
        commit->interleaved_with = baseline >= 0 ? baseline : commit->interleaved_with;
        if (!add_runs(search, stored, stored->run_ids, commit, error) ||
            (baseline >= 0 && !add_runs(search, stored, stored->baseline_run_ids,
                                        commit_at(search, baseline), error))) {
            return false;
        }
    }
    return true;
}

static void add_ids(cJSON *parent, const char *name, const GArray *ids)
{
    cJSON *list = cJSON_AddArrayToObject(parent, name);
    for (guint i = 0; i < ids->len; i++) {
        cJSON_AddItemToArray(list, json_number((double)g_array_index(ids, int64_t, i)));
    }
}

static char *print_evidence(const Search *search, const BisectPlan *plan)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "last_good", commit_at(search, plan->good)->hash);
    cJSON_AddStringToObject(json, "first_bad", commit_at(search, plan->bad)->hash);
    json_add_number(json, "commits_left", plan->bad - plan->good);
    json_add_number(json, "commit_count", search->line->len - 1);
    cJSON *steps = cJSON_AddArrayToObject(json, "steps");
    for (int i = 0; i < (int)search->line->len; i++) {
        const BisectCommit *commit = commit_at(search, i);
        if (commit->job_ids->len == 0) {
            continue;
        }
        cJSON *step = json_append_object(steps);
        cJSON_AddStringToObject(step, "commit", commit->hash);
        json_add_number(step, "position", i);
        cJSON_AddStringToObject(step, "outcome", commit_verdict_names[commit->verdict]);
        json_add_number(
            step, "change",
            expm1(stats_median((const double *)commit->scores->data, commit->scores->len)));
        json_add_text_or_null(step, "reason", commit->skip_reason);
        add_ids(step, "runs", commit->run_ids);
        add_ids(step, "jobs", commit->job_ids);
    }
    return json_print(json);
}

static bool queue_step(const Search *search, const BisectPlan *plan, GError **error)
{
    g_autoptr(Job) job = job_new();
    job->suite = g_strdup(search->plan->suite);
    job->recipe = g_strdup(search->plan->recipe);
    job->node = g_strdup(search->plan->node);
    job->backend = g_strdup(search->plan->backend);
    job->device_index = search->plan->device_index;
    job->commit = g_strdup(commit_at(search, plan->next)->hash);
    job->baseline =
        g_strdup(plan->next_baseline >= 0 ? commit_at(search, plan->next_baseline)->hash : NULL);
    job->repeats = BISECT_RUNS_PER_JOB;
    job->priority = BISECTION_PRIORITY;
    for (guint i = 0; i < search->cases->len; i++) {
        const Shift *shift = search->cases->pdata[i];
        job_add_case(job, &shift->subject, shift->label);
    }
    JobCause cause = {.purpose = PURPOSE_BISECTION,
                      .alert_id = search->alert->id,
                      .like_run_id = search->like->id,
                      .like_baseline_id = search->like->id};
    search->bisection->state = BISECTION_RUNNING;
    return jobs_submit(search->db, job, &cause, &search->bisection->job_id, NULL, error);
}

/* Why it may queue no more jobs, or NULL. */
static char *reason_to_stop(const Search *search)
{
    const GPtrArray *jobs = search->jobs;
    const StoredJob *last = jobs->len > 0 ? jobs->pdata[jobs->len - 1] : NULL;
    if (!alert_is_wanted(search->alert)) {
        return g_strdup_printf("the alert is %s", alert_state_names[search->alert->state]);
    }
    if (last != NULL && last->state == JOB_CANCELLED) {
        return g_strdup_printf("job %" PRId64 " was cancelled", last->id);
    }

    /* A commit that cannot be built or run is skipped, but a node that is away skips nothing. */
    if (last != NULL && last->state == JOB_FAILED &&
        (last->job->baseline != NULL || !last->is_reported_failure)) {
        return g_strdup_printf("job %" PRId64 " failed", last->id);
    }
    if (search->plan == NULL) {
        return g_strdup("no agent on its node has a recipe that checks out this impl");
    }
    return jobs->len >= JOBS_MAX ? g_strdup_printf("it has had %d jobs", JOBS_MAX) : NULL;
}

static void move_edge(const Search *search, int position, AlertEdge *edge)
{
    const BisectCommit *commit = commit_at(search, position);
    if (position > 0 && position < (int)search->line->len - 1) {
        text_replace(&edge->commit, commit->hash);
        edge->run_id = g_array_index(commit->run_ids, int64_t, 0);
    }
}

static void conclude(const Search *search, const BisectPlan *plan)
{
    Bisection *bisection = search->bisection;
    int count = plan->bad - plan->good;
    Cause *cause = &search->alert->cause;
    if (plan->is_reproduced || cause->kind == CAUSE_CODE) {
        cause->kind = plan->is_reproduced ? CAUSE_CODE : CAUSE_UNCLEAR;
        text_replace(&cause->reason,
                     plan->is_reproduced
                         ? "measured in turn on one node, only the later commit is slow"
                         : "measured in turn on one node, the commits do not show it");
    }
    if (!plan->is_reproduced) {
        bisection->state = BISECTION_NOT_REPRODUCED;
        bisection->reason = g_strdup("measured in turn, the two commits do not differ as the alert "
                                     "says; look for a change in the node or its drivers");
    } else if (count == 1) {
        bisection->state = BISECTION_FOUND;
        bisection->reason =
            g_strdup_printf("the first bad commit is %s", commit_at(search, plan->bad)->hash);
    } else {
        bisection->state = BISECTION_NARROWED;
        bisection->reason = g_strdup_printf(
            "the first bad commit is one of %d, up to %s; those before it were skipped", count,
            commit_at(search, plan->bad)->hash);
    }
}

static bool go_on(const Search *search, GError **error)
{
    Bisection *bisection = search->bisection;
    if (!gather(search, error)) {
        return false;
    }
    BisectPlan plan = bisect_search(search->line, score_run(search, NULL));
    bisection->evidence = print_evidence(search, &plan);
    bisection->reason = reason_to_stop(search);
    if (bisection->reason == NULL && search->plan != NULL && plan.next >= 0) {
        return queue_step(search, &plan, error) && bisections_save(search->db, bisection, error);
    }
    bisection->state = BISECTION_STOPPED;
    if (bisection->reason == NULL) {
        conclude(search, &plan);
    }
    move_edge(search, plan.good, &search->alert->good);
    move_edge(search, plan.bad, &search->alert->bad);
    return jobs_cancel(search->db, bisection->job_id, error) &&
           bisections_save(search->db, bisection, error) &&
           alerts_save(search->db, search->alert, error) &&
           (search->jobs->len == 0 || !alert_is_wanted(search->alert) ||
            webhooks_announce_bisection(search->db, search->alert, bisection->reason, error));
}

static bool take_step(Db *db, Bisection *bisection, GError **error)
{
    g_autoptr(Alert) alert = alerts_load_locked(db, bisection->alert_id, error);
    g_autoptr(Run) like = alert != NULL ? runs_load_header(db, alert->found_run_id, error) : NULL;
    g_autoptr(Job) plan = NULL;
    if (like == NULL || !agents_plan_like_run(db, like, bisection->from_job_id, &plan, error)) {
        return false;
    }
    if (bisection->state == BISECTION_PENDING) {
        bisection->case_count = alert->shifts->len;
        if (!bisections_find_line(db, alert->good.commit, alert->bad.commit, bisection->commits,
                                  error)) {
            return false;
        }
        if (bisection->commits->len == 2) {
            return bisections_delete(db, alert->id, error);
        }
    }
    if (bisection->commits->len == 0) {
        return error_invalid(error, "the ancestry that was sent does not lead from the first bad "
                                    "commit to the last good one");
    }
    g_autoptr(GArray) line = bisect_line_new();
    for (guint i = 0; i < bisection->commits->len; i++) {
        if (!job_is_commit(bisection->commits->pdata[i])) {
            return error_invalid(error, "its commits are not all named by their hash");
        }
        bisect_line_add(line, bisection->commits->pdata[i]);
    }
    g_autoptr(GPtrArray) cases = clearest_cases(alert, bisection->case_count);
    g_autoptr(GPtrArray) jobs = jobs_load_bisection(db, alert->id, error);
    const Job *usable = plan != NULL && plan->commit != NULL ? plan : NULL;
    return jobs != NULL &&
           go_on(&(Search){db, bisection, alert, usable, like, cases, line, jobs}, error);
}

/* One that can never go on is stopped with the reason, or it would hold up all the others. */
bool bisections_advance(DbPool *pool, bool *did_work, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    g_auto(Bisection) bisection = {0};
    if (db == NULL || !db_begin(db, error) || !bisections_take(db, &bisection, error)) {
        return false;
    }
    *did_work = bisection.alert_id != 0;
    g_autoptr(GError) trouble = NULL;
    if (!*did_work || (take_step(db, &bisection, &trouble) && db_commit(db, &trouble))) {
        return true;
    }
    if (trouble->code == ERROR_UNAVAILABLE) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    bisection.state = BISECTION_STOPPED;
    text_replace(&bisection.reason, trouble->message);
    return db_roll_back(db, error) && bisections_save(db, &bisection, error);
}
