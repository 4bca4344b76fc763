/* An HTTP server that is given a table of routes, and knows nothing of what they serve. */
#ifndef SERVER_HTTP_HTTP_H
#define SERVER_HTTP_HTTP_H

#include "gemmwatch/fields.h"

typedef enum {
    HTTP_GET,
    HTTP_POST,
    HTTP_PUT,
    HTTP_PATCH,
    HTTP_DELETE,
} HttpMethod;

typedef enum {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_NOT_MODIFIED = 304,
} HttpSuccess;

typedef enum {
    SCOPE_READ,
    SCOPE_SUBMIT,
    SCOPE_AGENT,
    SCOPE_ADMIN,
    SCOPE_PUBLIC, /* open even on a private server */
} Scope;

/* Everything but the body is valid UTF-8. */
typedef struct {
    void *context;
    const char *path_tail; /* what the route's "*" stood for */
    Fields query;          /* text; a name with an empty value is left out */
    const char *if_none_match;
    GString *body;
} HttpRequest;

typedef struct {
    unsigned status;
    const char *content_type;
    GString *body;
    Fields headers;
} HttpResponse;

typedef struct {
    HttpMethod method;
    Scope scope;
    const char *path;
    const char *const *query_names; /* others are refused, so that a misspelling is not ignored */
    bool takes_any_query;
    size_t max_body_bytes;
    bool (*handle)(const HttpRequest *request, HttpResponse *response, GError **error);
} Route;

typedef struct {
    const Route *const *tables; /* ends with NULL, and each table with a NULL path */
    void *context;
    bool (*authorise)(void *context, Scope scope, const char *bearer_token, GError **error);
} HttpService;

typedef struct HttpServer HttpServer;

/* Takes the address, such as 127.0.0.1:8080 or [::1]:0. Connections wait until http_serve. */
HttpServer *http_listen(const char *address, GError **error);
const char *http_url(const HttpServer *server);

/* Handlers then run on many threads. `service` must outlive http_stop. */
bool http_serve(HttpServer *server, const HttpService *service, GError **error);

/* Lets the requests under way finish, then stops. */
void http_stop(HttpServer *server);
void http_free(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_free)

void http_respond_json(HttpResponse *response, unsigned status, const cJSON *json);

#endif
