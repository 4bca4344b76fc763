/* A new route is a handler declared here and a row in routes.c. */
#ifndef SERVER_API_HANDLERS_H
#define SERVER_API_HANDLERS_H

#include "api.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

typedef bool Handler(const HttpRequest *request, HttpResponse *response, GError **error);

Handler compare_get;
Handler dashboard_page;
Handler dashboard_asset;
Handler health_get;
Handler runs_create;
Handler runs_import;
Handler runs_list;
Handler runs_get;
Handler runs_remove;
Handler suites_index;
Handler suites_get;
Handler suites_create;
Handler suites_replace;
Handler suites_remove;

static inline DbPool *request_pool(const HttpRequest *request)
{
    return ((const Api *)request->context)->pool;
}

/* NULL when the query does not have it. */
static inline const char *request_query(const HttpRequest *request, const char *name)
{
    return fields_text(&request->query, name);
}

/* The body as one JSON value, whatever Content-Type the client gave it. */
cJSON *request_json(const HttpRequest *request, GPtrArray *warnings, GError **error);

#endif
