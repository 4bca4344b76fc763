/* The listening socket and libmicrohttpd's threads. */
#include "exchange.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECTIONS_MAX = 512,
    IDLE_TIMEOUT_S = 60,
    THREAD_STACK_BYTES = 1024 * 1024, /* JSON is parsed and printed by recursion */
    DRAIN_TIMEOUT_S = 30,
    DRAIN_POLL_US = 10000,
};

struct HttpServer {
    int socket;
    char *url;
    const HttpService *service;
    struct MHD_Daemon *daemon;
    gint active_count;
};

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static AddressList *resolve(const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    int64_t port = 0;
    if (colon == NULL || colon == address || !text_to_integer(colon + 1, 0, G_MAXUINT16, &port)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "--listen takes HOST:PORT, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080");
        return NULL;
    }
    size_t brackets = address[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
    AddressList hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    AddressList *found = NULL;
    int status = getaddrinfo(host, colon + 1, &hints, &found);
    if (status != 0) {
        error_set(error, ERROR_INVALID_INPUT, "--listen: %s: %s", host, gai_strerror(status));
        return NULL;
    }
    return found;
}

/* With the port that the system chose, if 0 was asked for. */
static char *url_of(int socket, const char *address)
{
    struct sockaddr_storage bound = {0};
    socklen_t size_bytes = sizeof bound;
    char port[NI_MAXSERV] = "";
    getsockname(socket, (struct sockaddr *)&bound, &size_bytes);
    getnameinfo((struct sockaddr *)&bound, size_bytes, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    return g_strdup_printf("http://%.*s:%s", (int)(strrchr(address, ':') - address), address, port);
}

HttpServer *http_listen(const char *address, GError **error)
{
    g_autoptr(AddressList) found = resolve(address, error);
    if (found == NULL) {
        return NULL;
    }
    g_autoptr(HttpServer) server = g_new0(HttpServer, 1);
    server->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int enabled = 1;
    if (server->socket < 0 ||
        setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled) != 0 ||
        bind(server->socket, found->ai_addr, found->ai_addrlen) != 0 ||
        listen(server->socket, SOMAXCONN) != 0) {
        error_set(error, ERROR_UNAVAILABLE,
                  "could not listen on %s: %s; choose another address with --listen", address,
                  g_strerror(errno));
        return NULL;
    }
    server->url = url_of(server->socket, address);
    return g_steal_pointer(&server);
}

const char *http_url(const HttpServer *server)
{
    return server->url;
}

/* Called with the headers, with each piece of the body, and once more. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *upload, size_t *upload_bytes, void **state)
{
    HttpServer *server = data;
    if (*state == NULL) {
        g_atomic_int_inc(&server->active_count);
        *state = exchange_new(server->service, connection, method, path);

        /* An answer this early closes the connection, so it is only for saving an upload. */
        return exchange_can_refuse_early(*state) ? exchange_answer(*state) : MHD_YES;
    }
    if (*upload_bytes > 0) {
        bool goes_on = exchange_receive(*state, upload, *upload_bytes);
        *upload_bytes = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    return exchange_answer(*state);
}

static void on_completed(void *data, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    HttpServer *server = data;
    if (*state != NULL) {
        exchange_free(g_steal_pointer(state));
        g_atomic_int_add(&server->active_count, -1);
    }
}

/* A thread for each connection, so that one slow query holds up no one else. */
bool http_serve(HttpServer *server, const HttpService *service, GError **error)
{
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, server},
        {MHD_OPTION_END, 0, NULL},
    };
    server->service = service;
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return server->daemon != NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "could not start serving: %s", g_strerror(errno));
}

void http_stop(HttpServer *server)
{
    if (server->daemon == NULL) {
        return;
    }
    MHD_quiesce_daemon(server->daemon);
    gint64 deadline_us = g_get_monotonic_time() + (gint64)DRAIN_TIMEOUT_S * G_USEC_PER_SEC;
    while (g_atomic_int_get(&server->active_count) > 0 && g_get_monotonic_time() < deadline_us) {
        g_usleep(DRAIN_POLL_US);
    }
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
}

void http_free(HttpServer *server)
{
    http_stop(server);
    if (server->socket >= 0) {
        close(server->socket);
    }
    g_free(server->url);
    g_free(server);
}
