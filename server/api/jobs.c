/* /api/jobs, and /api/confirmations, which are made of them. */
#include "job_handlers.h"

#include "service/confirmations.h"
#include "service/jobs.h"
#include "store/confirmations.h"

enum {
    PAGE_JOBS_DEFAULT = 50,
    PAGE_JOBS_MAX = 1000,
};

static bool check_choice(const char *name, const char *text, const char *const *choices,
                         GError **error)
{
    g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
    return text == NULL || g_strv_contains(choices, text) ||
           error_invalid(error, "%s: must be one of %s", name, allowed);
}

static bool read_states(const char *text, GPtrArray *states, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text != NULL ? text : "", ",", -1);
    for (char **name = names; *name != NULL; name++) {
        if (!check_choice("state", *name, job_state_names, error)) {
            return false;
        }
        g_ptr_array_add(states, g_strdup(*name));
    }
    return true;
}

static bool read_job_id(const HttpRequest *request, const char *name, int64_t *id, GError **error)
{
    const char *text = request_query(request, name);
    return text == NULL || text_to_integer(text, 1, G_MAXINT64, id) ||
           error_invalid(error, "%s: must be a job's id", name);
}

/* A recipe may print anything, and an agent's error may quote that. `job` may be NULL. */
static cJSON *withhold_log(const HttpRequest *request, cJSON *job)
{
    if (job != NULL && request_access(request)->grant.is_guest) {
        cJSON_ReplaceItemInObjectCaseSensitive(job, "log", cJSON_CreateNull());
        cJSON_ReplaceItemInObjectCaseSensitive(job, "progress", cJSON_CreateNull());
        cJSON_AddTrueToObject(job, "log_withheld");
        if (json_member(job, "error") != NULL && json_member(job, "agent") != NULL) {
            cJSON_ReplaceItemInObjectCaseSensitive(
                job, "error", cJSON_CreateString("reading why it failed needs a token"));
        }
    }
    return job;
}

bool jobs_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
    JobFilter filter = {.states = request_query(request, "state") != NULL ? states : NULL,
                        .suite = request_query(request, "suite"),
                        .node = request_query(request, "node"),
                        .purpose = request_query(request, "purpose")};
    int64_t limit = PAGE_JOBS_DEFAULT;
    if (!read_states(request_query(request, "state"), states, error) ||
        !check_choice("purpose", filter.purpose, job_purpose_names, error) ||
        !read_job_id(request, "parent", &filter.parent_id, error) ||
        !read_job_id(request, "cursor", &filter.below_id, error) ||
        !request_limit(request, PAGE_JOBS_MAX, &limit, error)) {
        return false;
    }
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    cJSON *jobs = db != NULL ? jobs_list(db, &filter, limit + 1, error) : NULL;
    if (jobs == NULL) {
        return false;
    }
    g_autofree char *next = NULL;
    if (cJSON_GetArraySize(jobs) > limit) {
        cJSON_DeleteItemFromArray(jobs, (int)limit);
        next = json_print(json_member(cJSON_GetArrayItem(jobs, (int)limit - 1), "id"));
    }
    cJSON *job = NULL;
    cJSON_ArrayForEach (job, jobs) {
        withhold_log(request, job);
    }
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "jobs", jobs);
    json_add_text_or_null(json, "next_cursor", next);
    return respond_with(response, HTTP_OK, NULL, json);
}

bool jobs_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    int64_t id = 0;
    g_autoptr(Db) db = request_db_for_id(request, "job", &id, error);
    return db != NULL && respond_with(response, HTTP_OK, NULL,
                                      withhold_log(request, jobs_describe(db, id, error)));
}

bool jobs_create(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(cJSON) body = request_json(request, error);
    g_autoptr(Job) job = body != NULL ? job_from_json(body, error) : NULL;
    g_autoptr(Db) db = job != NULL ? db_acquire(request_pool(request), error) : NULL;
    int64_t id = 0;
    bool is_new = false;
    return db != NULL && db_begin(db, error) &&
           jobs_submit(db, job, &(JobCause){0}, &id, &is_new, error) && db_commit(db, error) &&
           respond_with(response, is_new ? HTTP_CREATED : HTTP_OK, NULL,
                        jobs_describe(db, id, error));
}

bool jobs_stop(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_auto(Edit) edit = {.kind = EDIT_JOB};
    return request_id(request, "job", &edit.id, error) && edit_begin(&edit, request, error) &&
           jobs_cancel(edit.db, edit.id, error) && edit_commit(&edit, error) &&
           respond_with(response, HTTP_OK, NULL, jobs_describe(edit.db, edit.id, error));
}

bool confirmations_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    int64_t run_id = 0;
    g_autoptr(Db) db = request_db_for_id(request, "run", &run_id, error);
    return db != NULL &&
           respond_with(response, HTTP_OK, NULL, confirmations_describe(db, run_id, error));
}

bool confirmations_stop(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_auto(Edit) edit = {.kind = EDIT_CONFIRMATION};
    bool was_open = false;
    return request_id(request, "run", &edit.id, error) && edit_begin(&edit, request, error) &&
           confirmations_cancel(edit.db, edit.id, &was_open, error) &&
           (!was_open || edit_commit(&edit, error)) &&
           respond_with(response, HTTP_OK, "cancelled", cJSON_CreateBool(was_open));
}
