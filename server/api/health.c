/* /healthz: whether the server can serve. */
#include "handlers.h"

#include "gemmwatch/core.h"

bool health_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = request_server_db(request, error);
    if (db == NULL || !db_execute(db, "health_check", NULL, error)) {
        return false;
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "status", "ok");
    cJSON_AddStringToObject(json, "version", GEMMWATCH_VERSION);
    http_respond_json(response, HTTP_OK, json);
    return true;
}
