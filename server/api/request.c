#include "handlers.h"

#include <string.h>

/* Decoded like a file, because that is what `curl --data-binary @run.json` sends. */
cJSON *request_json(const HttpRequest *request, GError **error)
{
    g_autofree char *text =
        text_decode(request->body->str, request->body->len, (Encoding){0}, error);
    return text != NULL ? json_parse(text, strlen(text), error) : NULL;
}

bool request_limit(const HttpRequest *request, int maximum, int64_t *limit, GError **error)
{
    const char *text = request_query(request, "limit");
    return text == NULL || text_to_integer(text, 1, maximum, limit) ||
           error_invalid(error, "limit: must be a whole number from 1 to %d", maximum);
}

bool request_time(const HttpRequest *request, const char *name, int64_t *time_us, GError **error)
{
    const char *text = request_query(request, name);
    g_autofree char *midnight = g_strconcat(text, "T00:00:00Z", NULL);
    return text == NULL || text_to_time(midnight, time_us, NULL) ||
           text_to_time(text, time_us, error) || error_prefix(error, "%s: ", name);
}

bool request_id(const HttpRequest *request, const char *noun, int64_t *id, GError **error)
{
    g_autofree char *excerpt = text_excerpt(request->path_tail);
    return text_to_integer(request->path_tail, 1, G_MAXINT64, id) ||
           error_fail(error, ERROR_NOT_FOUND, "there is no %s \"%s\"; an id is a number from 1",
                      noun, excerpt);
}

Db *request_db_for_id(const HttpRequest *request, const char *noun, int64_t *id, GError **error)
{
    return request_id(request, noun, id, error) ? db_acquire(request_pool(request), error) : NULL;
}

bool request_check_node(const HttpRequest *request, const char *node, GError **error)
{
    const Caller *caller = request_caller(request);
    return caller_has_node(caller, node) || caller_refuse_node(caller, node, error);
}

/* Any of several nodes may post their run. A run on one counts against its `node`, if it has that.
 */
static const char *answering_node(const Caller *caller, const Run *run)
{
    if (run->nodes->len == 0 || (run->nodes->len == 1 && run->node != NULL)) {
        return run->node;
    }
    for (guint i = 1; i < run->nodes->len; i++) {
        if (caller_has_node(caller, run->nodes->pdata[i])) {
            return run->nodes->pdata[i];
        }
    }
    return run->nodes->pdata[0];
}

bool request_check_runs(const HttpRequest *request, const GPtrArray *runs, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (!request_check_node(request, answering_node(request_caller(request), run), error)) {
            return false;
        }
    }
    return true;
}

bool request_cursor_id(const HttpRequest *request, int64_t *id, GError **error)
{
    const char *cursor = request_query(request, "cursor");
    return cursor == NULL || text_to_integer(cursor, 1, G_MAXINT64, id) ||
           error_invalid(error, "cursor: must be the next_cursor of an earlier page");
}

bool respond_with(HttpResponse *response, unsigned status, const char *name, cJSON *json)
{
    if (json == NULL) {
        return false;
    }
    g_autoptr(cJSON) body = name != NULL ? cJSON_CreateObject() : json;
    if (name != NULL) {
        cJSON_AddItemToObject(body, name, json);
    }
    http_respond_json(response, status, body);
    return true;
}

Selector *body_cases(const cJSON *body, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(Selector) cases = json_read_text(body, "cases", LONG_NAME_MAX_BYTES, &text, error)
                                    ? selector_parse(text, error)
                                    : NULL;
    if (cases != NULL && !selector_is_about_cases(cases)) {
        error_set(error, ERROR_INVALID_INPUT, "cases: takes op, metric, label and parameters");
        return NULL;
    }
    return g_steal_pointer(&cases);
}
