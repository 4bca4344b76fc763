/* /api/routes: the route tables, as the server holds them. */
#include "handlers.h"

static void add_route(cJSON *list, const Route *route)
{
    cJSON *json = json_append_object(list);
    cJSON_AddStringToObject(json, "method", http_method_names[route->method]);
    cJSON_AddStringToObject(json, "path", route->path);
    cJSON *scopes = cJSON_AddArrayToObject(json, "scopes");
    for (Scope held = 0; scope_names[held] != NULL; held++) {
        if (scope_allows(held, route->scope) && route->scope != SCOPE_PUBLIC) {
            cJSON_AddItemToArray(scopes, cJSON_CreateString(scope_names[held]));
        }
    }
    cJSON *query = cJSON_AddArrayToObject(json, "query");
    for (const char *const *name = route->query_names; name != NULL && *name != NULL; name++) {
        cJSON_AddItemToArray(query, cJSON_CreateString(*name));
    }
    cJSON_AddBoolToObject(json, "takes_any_query", route->takes_any_query);
    json_add_number(json, "max_body_bytes", (double)route->max_body_bytes);
}

bool routes_index(G_GNUC_UNUSED const HttpRequest *request, HttpResponse *response,
                  G_GNUC_UNUSED GError **error)
{
    cJSON *list = cJSON_CreateArray();
    for (const Route *const *table = api_tables; *table != NULL; table++) {
        for (const Route *route = *table; route->path != NULL; route++) {
            if (route->handle != dashboard_page && route->handle != dashboard_asset) {
                add_route(list, route);
            }
        }
    }
    return respond_with(response, HTTP_OK, "routes", list);
}
