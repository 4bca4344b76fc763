#include "jobs.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>

const char *const job_state_names[] = {"queued", "running", "done", "failed", "cancelled", NULL};
const char *const job_purpose_names[] = {"request", "schedule", "rerun", "bisection", NULL};

static bool fail_no_such_job(int64_t id, GError **error)
{
    return error_fail(error, ERROR_NOT_FOUND, "there is no job %" PRId64, id);
}

static bool find_by_key(Db *db, const char *key, const char *request, const char *cases,
                        int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, key);
    db_bind_text(&params, request);
    db_bind_text(&params, cases);
    g_autoptr(DbRows) rows = db_query(db, "job_by_key", &params, error);
    if (rows == NULL) {
        return false;
    }
    *id = db_integer((DbRow){rows, 0}, "id");
    return db_bool((DbRow){rows, 0}, "is_same") ||
           error_fail(error, ERROR_CONFLICT,
                      "key: \"%s\" already names job %" PRId64 ", which asks for something else",
                      key, *id);
}

static bool fan_out(Db *db, int64_t id, JobFanout every, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_bool(&params, every == EVERY_DEVICE);
    return every == EVERY_NONE || every == EVERY_PAIR ||
           db_execute(db, "job_fan_out", &params, error);
}

bool jobs_insert(Db *db, const Job *job, const JobCause *cause, JobNeeds needs, int64_t *id,
                 bool *is_new, GError **error)
{
    g_autoptr(cJSON) json = job_to_json(job);
    g_autoptr(cJSON) list = cJSON_DetachItemFromObjectCaseSensitive(json, "cases");
    g_autofree char *request = json_print(json);
    g_autofree char *cases = list != NULL ? json_print(list) : NULL;
    g_auto(DbParams) params = {0};
    db_bind_text(&params, request);
    db_bind_text(&params, cases);
    db_bind_id(&params, cJSON_GetArraySize(list));
    db_bind_bool(&params, needs.needs_import);
    db_bind_bool(&params, needs.has_collectives);
    db_bind_text(&params, job_purpose_names[cause->purpose]);
    db_bind_name(&params, cause->schedule);
    db_bind_id(&params, cause->alert_id);
    db_bind_id(&params, cause->like_run_id);
    db_bind_id(&params, cause->like_baseline_id);
    db_bind_double(&params, cause->delay_s);
    g_autoptr(DbRows) rows = db_query(db, "job_insert", &params, error);
    if (rows == NULL) {
        return false;
    }
    *is_new = db_row_count(rows) > 0;
    if (!*is_new) {
        return find_by_key(db, job->key, request, cases, id, error);
    }
    *id = db_integer((DbRow){rows, 0}, "id");
    return fan_out(db, *id, job->every, error);
}

static cJSON *find(Db *db, int64_t id, const JobFilter *filter, int64_t limit, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, id);
    db_bind_list(&params, filter->states);
    db_bind_text(&params, filter->suite);
    db_bind_text(&params, filter->node);
    db_bind_id(&params, filter->parent_id);
    db_bind_text(&params, filter->purpose);
    db_bind_id(&params, filter->below_id);
    db_bind_integer(&params, limit);
    return db_query_json(db, "job_find", &params, error);
}

cJSON *jobs_list(Db *db, const JobFilter *filter, int64_t limit, GError **error)
{
    return find(db, 0, filter, limit, error);
}

cJSON *jobs_describe(Db *db, int64_t id, GError **error)
{
    g_autoptr(cJSON) list = find(db, id, &(JobFilter){0}, 1, error);
    bool is_found = list != NULL && (list->child != NULL || fail_no_such_job(id, error));
    return is_found ? cJSON_DetachItemFromArray(list, 0) : NULL;
}

void stored_job_free(StoredJob *stored)
{
    g_clear_pointer(&stored->job, job_free);
    g_array_unref(stored->run_ids);
    g_array_unref(stored->baseline_run_ids);
    g_free(stored);
}

static GArray *read_ids(DbRow row, const char *column)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(cJSON) list = cJSON_Parse(db_text(row, column));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        int64_t id = (int64_t)item->valuedouble;
        g_array_append_val(ids, id);
    }
    return ids;
}

static StoredJob *read_job(DbRow row, GError **error)
{
    g_autoptr(StoredJob) stored = g_new0(StoredJob, 1);
    stored->id = db_integer(row, "id");
    stored->state = (JobState)db_choice(row, "state", job_state_names);
    stored->cause = (JobCause){.purpose = (JobPurpose)db_choice(row, "purpose", job_purpose_names),
                               .like_run_id = db_integer(row, "like_run_id"),
                               .like_baseline_id = db_integer(row, "like_baseline_id")};
    stored->is_build_failure = db_bool(row, "is_build_failure");
    stored->is_reported_failure = db_bool(row, "is_reported_failure");
    stored->run_ids = read_ids(row, "run_ids");
    stored->baseline_run_ids = read_ids(row, "baseline_run_ids");
    g_autoptr(cJSON) request = cJSON_Parse(db_text(row, "request"));
    if (db_text(row, "cases") != NULL) {
        cJSON_AddItemToObject(request, "cases", cJSON_Parse(db_text(row, "cases")));
    }
    stored->job = job_from_json(request, error);
    return stored->job != NULL ? g_steal_pointer(&stored) : NULL;
}

static GPtrArray *load(Db *db, int64_t id, int64_t alert_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, id);
    db_bind_id(&params, alert_id);
    g_autoptr(DbRows) rows = db_query(db, "job_load", &params, error);
    g_autoptr(GPtrArray) jobs =
        rows != NULL ? g_ptr_array_new_with_free_func((GDestroyNotify)stored_job_free) : NULL;
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        StoredJob *stored = read_job(row, error);
        if (stored == NULL) {
            return NULL;
        }
        g_ptr_array_add(jobs, stored);
    }
    return g_steal_pointer(&jobs);
}

StoredJob *jobs_load(Db *db, int64_t id, GError **error)
{
    g_autoptr(GPtrArray) jobs = load(db, id, 0, error);
    bool is_found = jobs != NULL && (jobs->len > 0 || fail_no_such_job(id, error));
    return is_found ? g_ptr_array_steal_index(jobs, 0) : NULL;
}

GPtrArray *jobs_load_bisection(Db *db, int64_t alert_id, GError **error)
{
    return load(db, 0, alert_id, error);
}

bool jobs_hold(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "job_hold", id, NULL, error);
}

bool jobs_cancel(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "job_cancel", id, NULL, error);
}

cJSON *jobs_renew(Db *db, const char *node, const cJSON *held, GError **error)
{
    g_autofree char *text = json_print(held);
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_text(&params, text);
    return db_query_json(db, "job_renew", &params, error);
}

bool jobs_claim(Db *db, const char *node, const GPtrArray *free_positions, bool is_idle,
                int64_t *id, cJSON *claim, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, node);
    db_bind_list(&params, free_positions);
    db_bind_bool(&params, is_idle);
    g_autoptr(DbRows) rows = db_query(db, "job_claim", &params, error);
    *id = 0;
    if (rows != NULL && db_row_count(rows) > 0) {
        DbRow row = {rows, 0};
        *id = db_integer(row, "id");
        json_add_number(claim, "id", (double)*id);
        cJSON_AddStringToObject(claim, "lease", db_text(row, "lease"));
        json_add_number(claim, "device", (double)db_integer(row, "position"));
        cJSON_AddBoolToObject(claim, "takes_node", db_bool(row, "takes_node"));
    }
    return rows != NULL;
}

void job_report_clear(JobReport *report)
{
    g_free(report->node);
    g_free(report->lease);
    g_free(report->device);
    g_free(report->error);
    g_free(report->log);
    g_ptr_array_unref(report->runs);
    g_ptr_array_unref(report->baseline_runs);
}

bool jobs_lock(Db *db, int64_t id, const char *lease, bool *is_current, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_text(&params, lease);
    g_autoptr(DbRows) rows = db_query(db, "job_lock", &params, error);
    if (rows == NULL || (db_row_count(rows) == 0 && !fail_no_such_job(id, error))) {
        return false;
    }
    *is_current = db_bool((DbRow){rows, 0}, "is_current");
    return db_bool((DbRow){rows, 0}, "was_given") ||
           error_fail(error, ERROR_CONFLICT, "lease: job %" PRId64 " was never given out under it",
                      id);
}

static void bind_run_ids(DbParams *params, const GPtrArray *runs)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++) {
        text_list_add(ids, "%" PRId64, ((const Run *)runs->pdata[i])->id);
    }
    db_bind_list(params, ids);
}

bool jobs_complete(Db *db, int64_t id, const JobReport *report, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_text(&params, report->node);
    db_bind_text(&params, report->device);
    db_bind_name(&params, report->log);
    bind_run_ids(&params, report->runs);
    bind_run_ids(&params, report->baseline_runs);
    return db_execute(db, "job_complete", &params, error);
}

bool jobs_give_back(Db *db, int64_t id, const JobReport *report, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_text(&params, job_outcome_names[report->outcome]);
    db_bind_text(&params, report->error != NULL ? report->error : "the agent gave no reason");
    db_bind_name(&params, report->log);
    return db_execute(db, "job_give_back", &params, error);
}

bool jobs_sweep(Db *db, GError **error)
{
    return db_execute(db, "job_excuse_outage", NULL, error) &&
           db_execute(db, "job_expire", NULL, error) && db_execute(db, "job_roll_up", NULL, error);
}
