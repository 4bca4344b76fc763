/* An HTTP server that is given a table of routes, and knows nothing of what they serve. */
#ifndef SERVER_HTTP_HTTP_H
#define SERVER_HTTP_HTTP_H

#include "budget.h"
#include "gemmwatch/fields.h"

#define MIB ((size_t)1024 * 1024)

typedef enum {
    HTTP_GET,
    HTTP_POST,
    HTTP_PUT,
    HTTP_PATCH,
    HTTP_DELETE,
} HttpMethod;

extern const char *const http_method_names[];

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
    SCOPE_SUBMIT_OR_AGENT,
    SCOPE_PUBLIC, /* open even on a private server */
} Scope;

/* Everything but the body is valid UTF-8. */
typedef struct {
    void *context;         /* what the service's `admit` gave */
    const char *path_tail; /* what the route's "*" stood for */
    Fields query;          /* text; `project`, and a name with an empty value, are left out */
    const char *if_none_match;
    bool accepts_gzip;
    GString *body;
} HttpRequest;

/*
 * A body that is made while it is sent. `read` does a short step of the work, appends what that
 * gave, which may be nothing, and sets `*is_done` with the last. A failure before the first byte is
 * answered like a handler's. After that, what it appended is sent and the connection is broken off.
 */
typedef struct {
    void *state;
    bool (*read)(void *state, GString *out, bool *is_done, GError **error);
    GDestroyNotify free;
} HttpStream;

typedef struct {
    unsigned status;
    const char *content_type;
    GString *body;
    HttpStream stream; /* in place of the body; the server frees its state */
    Fields headers;
    cJSON *error_members; /* an object, whose members a failure adds to its code and message */
} HttpResponse;

typedef bool Handler(const HttpRequest *request, HttpResponse *response, GError **error);

typedef struct {
    HttpMethod method;
    Scope scope;
    const char *path;
    const char *const *query_names; /* others are refused, so that a misspelling is not ignored */
    bool takes_any_query;
    bool is_about_projects;    /* and so belongs to none of them */
    bool outlasts_database;    /* it has something to say even while the database is away */
    bool is_browsing;          /* it only reads, and is run through the service's `browse` */
    size_t max_body_bytes;     /* as sent, and again after gzip */
    size_t max_unpacked_bytes; /* for a handler that unpacks gzip itself, how far it goes */
    size_t max_line_count;     /* of a body that is no JSON object, after gzip; 0 for any */
    Handler *handle;
} Route;

/* Who is asking, and for which project, as far as the request shows. Any text may be NULL. */
typedef struct {
    const char *bearer_token;
    const char *project; /* "" if the query has it with no value */
    const char *user;    /* whom a trusted proxy has signed in */
    const char *groups;  /* the user's, between commas */
    bool is_local;       /* on this machine, and not speaking for someone else */
} Visitor;

typedef struct {
    const Route *const *tables; /* ends with NULL, and each table with a NULL path */
    void *context;

    /* Gives the request's context, or refuses. Whoever is known is named in `*caller`, for the log.
     */
    void *(*admit)(void *context, const Route *route, const Visitor *visitor, char **caller,
                   GError **error);
    GDestroyNotify free_request_context;
    bool (*browse)(Handler *read, const HttpRequest *request, HttpResponse *response,
                   GError **error);
} HttpService;

#define PROXY_SECRET_HEADER "Gemmwatch-Proxy-Secret"

/* A reverse proxy that signs people in. */
typedef struct {
    GStrv addresses; /* as inet_ntop writes them; NULL if none is trusted */
    char *secret_hash;
    char *user_header;
    char *groups_header; /* or NULL */
} TrustedProxy;

typedef struct {
    TrustedProxy proxy;
    char *tls_certificate; /* with its key, in PEM; NULL for plain HTTP */
    char *tls_key;
    char *proof_secret; /* what a client on this machine may challenge it to know; or NULL */
    int max_connections;
    int request_timeout_s;
    int request_memory_mib;
    guint read_turn_count; /* how many large reads work at once, and how many modest ones */
    gboolean logs_requests;
} HttpSettings;

typedef struct HttpServer HttpServer;

/*
 * Takes the address, such as 127.0.0.1:8080 or [::1]:0. Connections wait until http_serve.
 * `settings` must outlive the server.
 */
HttpServer *http_listen(const char *address, const HttpSettings *settings, GError **error);
const char *http_url(const HttpServer *server);
Budget *http_read_budget(const HttpServer *server);

/* Handlers then run on many threads. `service` must outlive http_stop. */
bool http_serve(HttpServer *server, const HttpService *service, GError **error);

/* Lets the requests under way finish, then stops. */
void http_stop(HttpServer *server);
void http_free(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_free)

/* Appends its figures for Prometheus. */
void http_write_metrics(HttpServer *server, GString *out);

void http_respond_json(HttpResponse *response, unsigned status, const cJSON *json);

#endif
