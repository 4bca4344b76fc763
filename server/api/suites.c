/* /api/suites */
#include "handlers.h"

#include "gemmwatch/regions.h"
#include "service/comparisons.h"
#include "store/runs.h"
#include "store/suites.h"

#include <inttypes.h>

static const char *const worst_members[] = {"name", "description", "worst", "from", NULL};
static const char *const region_members[] = {"name", "description", "region", "from", NULL};

/* After the first, they are as in the query of /api/compare. */
static const char *const from_members[] = {"run",       "suite",    "baseline", "candidate",
                                           "threshold", "snapshot", "filter",   "cases",
                                           "verdict",   NULL};

/* Names that runs were posted under are suites too, with no cases of their own. */
static void add_run_counts(cJSON *suites, Fields *counts)
{
    cJSON *suite = NULL;
    cJSON_ArrayForEach (suite, suites) {
        const char *name = cJSON_GetStringValue(json_member(suite, "name"));
        const Field *count = fields_find(counts, name);
        json_add_number(suite, "run_count", count != NULL ? count->number : 0);
        fields_remove(counts, name);
    }
    for (size_t i = 0; i < counts->count; i++) {
        suite = json_append_object(suites);
        cJSON_AddStringToObject(suite, "name", counts->items[i]->name);
        cJSON_AddFalseToObject(suite, "built_in");
        cJSON_AddNullToObject(suite, "case_count");
        cJSON_AddFalseToObject(suite, "has_reference");
        json_add_number(suite, "run_count", counts->items[i]->number);
    }
}

bool suites_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    g_auto(Fields) counts = {0};
    cJSON *suites = db && runs_count_by_suite(db, &counts, error) ? suites_list(db, error) : NULL;
    if (suites == NULL) {
        return false;
    }
    add_run_counts(suites, &counts);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "suites", suites);
    http_respond_json(response, HTTP_OK, json);
    return true;
}

bool suites_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    g_autoptr(Suite) suite = NULL;
    if (db == NULL || !suites_find(db, request->path_tail, &suite, error)) {
        return false;
    }
    if (suite == NULL) {
        return error_fail(error, ERROR_NOT_FOUND,
                          "no suite is defined as %s; `gemmwatch suite list` shows those that are",
                          request->path_tail);
    }
    g_autoptr(cJSON) json = suite_to_json(suite);
    http_respond_json(response, HTTP_OK, json);
    return true;
}

typedef struct {
    const char *name;
    const char *region; /* or NULL for the worst shapes */
    size_t worst_count;
} Wanted;

static Suite *make_suite(const Comparison *comparison, const Wanted *wanted, GError **error)
{
    return wanted->region != NULL
               ? comparison_region_suite(comparison, wanted->name, wanted->region, error)
               : comparison_worst_suite(comparison, wanted->name, wanted->worst_count, error);
}

static Suite *suite_of_run(DbPool *pool, int64_t run_id, const Fields *question,
                           const Wanted *wanted, GError **error)
{
    const char *suite = fields_text(question, "suite");
    const char *candidate = fields_text(question, "candidate");
    if (question->count > (size_t)(suite != NULL) + (candidate != NULL)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "from: a run is ranked alone, so give either run or baseline, and no filter");
        return NULL;
    }
    g_autofree char *selector =
        g_strdup_printf("run:%" PRId64 ",%s", run_id, candidate != NULL ? candidate : "");
    g_autoptr(Comparison) comparison = comparisons_make_one_sided(
        pool, &(CompareRequest){.suite = suite, .candidate = selector}, error);
    if (comparison == NULL) {
        g_prefix_error(error, "from: ");
        return NULL;
    }
    return make_suite(comparison, wanted, error);
}

static Suite *suite_of_comparison(const HttpRequest *request, const Fields *question,
                                  const Wanted *wanted, GError **error)
{
    RowChoice choice = question_row_choice(question);
    g_autoptr(Snapshot) snapshot = request_snapshot(request, question, false, error);
    const Listing *listing = snapshot != NULL ? snapshot_list(snapshot, &choice, error) : NULL;
    if (listing == NULL) {
        g_prefix_error(error, "from: ");
        return NULL;
    }
    Comparison view = listing_view(snapshot_comparison(snapshot), listing);
    return make_suite(&view, wanted, error);
}

static bool read_from(const cJSON *from, int64_t *run_id, Fields *question, GError **error)
{
    if (!json_expect_object(from, from_members, error) ||
        !json_read_integer(from, "run", 1, (int64_t)EXACT_INTEGER_MAX, run_id, error)) {
        return false;
    }
    for (const char *const *member = from_members + 1; *member != NULL; member++) {
        g_autofree char *text = NULL;
        if (!json_read_text(from, *member, LONG_TEXT_MAX_BYTES, &text, error)) {
            return false;
        }
        if (text != NULL) {
            fields_set_text(question, *member, text);
        }
    }
    return true;
}

/* A region's number in the comparison stands for its selector. */
static bool read_region(const cJSON *json, char **region, GError **error)
{
    const cJSON *member = json_member(json, "region");
    if (member != NULL && !cJSON_IsString(member) && !cJSON_IsNumber(member)) {
        return error_invalid(error, "region: must be a selector, or a region's number");
    }
    *region = cJSON_IsNumber(member) ? json_print(member) : g_strdup(cJSON_GetStringValue(member));
    return true;
}

static Suite *read_from_results(const HttpRequest *request, const cJSON *json, GError **error)
{
    g_autofree char *name = NULL;
    g_autofree char *region = NULL;
    int64_t count = 0;
    if (!read_region(json, &region, error) ||
        !json_expect_object(json, region != NULL ? region_members : worst_members, error) ||
        !json_read_text(json, "name", NAME_MAX_BYTES, &name, error) ||
        !suite_check_name(name, error) ||
        !json_read_integer(json, "worst", 1, SUITE_CASES_MAX / PASS_COUNT, &count, error)) {
        return NULL;
    }
    int64_t run_id = 0;
    g_auto(Fields) question = {0};
    if (!read_from(json_member(json, "from"), &run_id, &question, error)) {
        g_prefix_error(error, "from: ");
        return NULL;
    }
    Wanted wanted = {name, region, (size_t)count};
    g_autoptr(Suite) suite =
        run_id != 0 ? suite_of_run(request_pool(request), run_id, &question, &wanted, error)
                    : suite_of_comparison(request, &question, &wanted, error);
    if (suite == NULL ||
        !json_read_text(json, "description", LONG_TEXT_MAX_BYTES, &suite->description, error)) {
        return NULL;
    }
    return g_steal_pointer(&suite);
}

/* A definition limits what the gate of its name looks at, which is an admin's to decide. */
static bool check_may_define(const HttpRequest *request, const char *name, GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    g_autoptr(GArray) runs =
        db != NULL ? runs_find(db, &(RunFilter){.suite = name}, 1, error) : NULL;
    g_autoptr(Suite) known = NULL;
    if (runs == NULL || !suites_find(db, name, &known, error)) {
        return false;
    }
    return runs->len == 0 || known != NULL ||
           access_check_scope(request_access(request), SCOPE_ADMIN, error) ||
           error_prefix(
               error, "name: runs were posted under %s, and a definition would change their gate; ",
               name);
}

static bool save(const HttpRequest *request, const cJSON *body, bool may_replace,
                 HttpResponse *response, GError **error)
{
    g_autoptr(Suite) suite =
        json_member(body, "worst") != NULL || json_member(body, "region") != NULL
            ? read_from_results(request, body, error)
            : suite_from_json(body, error);
    if (suite == NULL || !check_may_define(request, suite->name, error)) {
        return false;
    }
    g_auto(Edit) edit = {.kind = EDIT_SUITE, .name = suite->name};
    bool is_new = false;
    if (!edit_begin(&edit, request, error) ||
        !suites_save(edit.db, suite, may_replace, &is_new, error) || !edit_commit(&edit, error)) {
        return false;
    }
    g_autoptr(cJSON) json = suite_header_to_json(suite);
    http_respond_json(response, is_new ? HTTP_CREATED : HTTP_OK, json);
    return true;
}

bool suites_create(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(cJSON) body = request_json(request, error);
    return body != NULL && save(request, body, false, response, error);
}

/* The path gives the name, so that one suite's definition can be stored as another. */
bool suites_replace(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(cJSON) body = request_json(request, error);
    if (cJSON_IsObject(body)) {
        cJSON_DeleteItemFromObjectCaseSensitive(body, "name");
        cJSON_AddStringToObject(body, "name", request->path_tail);
    }
    return body != NULL && save(request, body, true, response, error);
}

bool suites_remove(const HttpRequest *request, HttpResponse *response, GError **error)
{
    return delete_by_name(request, EDIT_SUITE, suites_delete, response, error);
}
