/* /api/removals */
#include "handlers.h"

#include "service/comparisons.h"
#include "store/removals.h"

bool removals_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    return db != NULL && respond_with(response, HTTP_OK, "removals",
                                      removals_list(db, request_query(request, "suite"), 0, error));
}

static Comparison *read_comparison(DbPool *pool, const cJSON *body, GError **error)
{
    g_autofree char *suite = NULL;
    g_autofree char *candidate = NULL;
    if (!json_read_text(body, "suite", NAME_MAX_BYTES, &suite, error) ||
        !json_read_text(body, "candidate", LONG_TEXT_MAX_BYTES, &candidate, error)) {
        return NULL;
    }
    if (candidate == NULL) {
        error_set(error, ERROR_INVALID_INPUT,
                  "candidate: is required; name the run that lacks the cases, such as run:42");
        return NULL;
    }
    return comparisons_make(pool, &(CompareRequest){.suite = suite, .candidate = candidate}, error);
}

bool removals_accept(const HttpRequest *request, HttpResponse *response, GError **error)
{
    static const char *const members[] = {"suite", "candidate", "cases", NULL};
    g_autoptr(cJSON) body = request_json(request, error);
    g_autoptr(Selector) cases =
        body != NULL && json_expect_object(body, members, error) ? body_cases(body, error) : NULL;
    g_autoptr(Comparison) comparison =
        cases != NULL ? read_comparison(request_pool(request), body, error) : NULL;
    if (comparison == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) missing = comparison_missing_series(comparison, cases);
    if (missing->len == 0) {
        return error_fail(error, ERROR_CONFLICT,
                          "the candidate misses no such case that its history expects of it");
    }
    const Run *run = side_run(&comparison->sides[CANDIDATE]);
    g_auto(Edit) edit = {
        .kind = EDIT_REMOVAL, .id = run->id, .name = run->suite != NULL ? run->suite : ""};
    return edit_begin(&edit, request, error) && removals_save(edit.db, run->id, missing, error) &&
           edit_commit(&edit, error) &&
           respond_with(response, HTTP_CREATED, "removals",
                        removals_list(edit.db, NULL, run->id, error));
}

bool removals_remove(const HttpRequest *request, HttpResponse *response, GError **error)
{
    return delete_by_id(request, EDIT_REMOVAL, "run", removals_delete, response, error);
}
