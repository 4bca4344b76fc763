/* The REST API and the dashboard, as a table of routes. docs/api.md describes each. */
#ifndef SERVER_API_API_H
#define SERVER_API_API_H

#include "db/db.h"
#include "http/http.h"
#include "service/tokens.h"

typedef struct {
    DbPool *pool;
    const Tokens *tokens;
    bool is_private; /* reads need a token too */
    HttpServer *server;
    gint64 start_us;
} Api;

extern const Route *const api_tables[]; /* ends with NULL */

HttpService api_service(Api *api);

#endif
