#include "handlers.h"

#include <string.h>

/* Decoded like a file, because that is what `curl --data-binary @run.json` sends. */
cJSON *request_json(const HttpRequest *request, GPtrArray *warnings, GError **error)
{
    g_autofree char *text = text_decode(request->body->str, request->body->len, warnings, error);
    return text != NULL ? json_parse(text, strlen(text), error) : NULL;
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

bool delete_by_id(const HttpRequest *request, const char *noun,
                  bool (*erase)(Db *db, int64_t id, GError **error), HttpResponse *response,
                  GError **error)
{
    int64_t id = 0;
    g_autoptr(Db) db = request_db_for_id(request, noun, &id, error);
    return db != NULL && erase(db, id, error) &&
           respond_with(response, HTTP_OK, "deleted", json_number((double)id));
}
