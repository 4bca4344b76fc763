/* The listening socket and libmicrohttpd's threads. */
#include "exchange.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "monitor/metric.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

enum {
    REFUSED_CONNECTIONS_MAX = 128, /* over the limit, and open only to be told so */
    OTHER_FILES_MAX = 256,
    THREAD_STACK_BYTES = 1024 * 1024, /* JSON is parsed and printed by recursion */
    DRAIN_TIMEOUT_S = 30,
    DRAIN_POLL_US = 10000,
};

struct HttpServer {
    int socket;
    char *url;
    Site site;
    Peers *peers;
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
static char *url_of(int socket, const char *scheme, const char *address)
{
    struct sockaddr_storage bound = {0};
    socklen_t size_bytes = sizeof bound;
    char port[NI_MAXSERV] = "";
    getsockname(socket, (struct sockaddr *)&bound, &size_bytes);
    getnameinfo((struct sockaddr *)&bound, size_bytes, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    return g_strdup_printf("%s://%.*s:%s", scheme, (int)(strrchr(address, ':') - address), address,
                           port);
}

/* A process usually starts with room for 1,024 files, and may ask for more. */
static void allow_files(rlim_t count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count) {
        limit.rlim_cur = MIN(count, limit.rlim_max);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

HttpServer *http_listen(const char *address, const HttpSettings *settings, GError **error)
{
    g_autoptr(AddressList) found = resolve(address, error);
    if (found == NULL) {
        return NULL;
    }
    g_autoptr(HttpServer) server = g_new0(HttpServer, 1);
    size_t half_bytes = (size_t)settings->request_memory_mib * MIB / 2;
    server->site =
        (Site){.settings = settings,
               .traffic = traffic_new(),
               .uploads = budget_new("uploads", half_bytes, G_MAXUINT),
               .reads = budget_new("large reads", half_bytes, settings->read_turn_count)};
    allow_files((rlim_t)settings->max_connections + REFUSED_CONNECTIONS_MAX + OTHER_FILES_MAX);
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
    server->url =
        url_of(server->socket, settings->tls_certificate != NULL ? "https" : "http", address);
    return g_steal_pointer(&server);
}

const char *http_url(const HttpServer *server)
{
    return server->url;
}

Budget *http_read_budget(const HttpServer *server)
{
    return server->site.reads;
}

static void on_connection(void *data, struct MHD_Connection *connection, void **peer,
                          enum MHD_ConnectionNotificationCode event)
{
    HttpServer *server = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        peer_remove(*peer);
        return;
    }
    *peer = peers_add(
        server->peers,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
}

static enum MHD_Result go_on(Exchange *exchange, const char *upload, size_t upload_bytes)
{
    bool goes_on = upload_bytes == 0 || exchange_receive(exchange, upload, upload_bytes);
    peer_resume_request(exchange->peer, upload_bytes);
    return goes_on ? MHD_YES : MHD_NO;
}

static enum MHD_Result begin(HttpServer *server, Peer *peer, struct MHD_Connection *connection,
                             const char *method, const char *path, const char *version,
                             void **state)
{
    g_atomic_int_inc(&server->active_count);
    *state = exchange_new(&server->site, peer, connection, method, path, version);

    /* An answer this early closes the connection, so it is only for saving an upload. */
    return exchange_can_refuse_early(*state) ? exchange_answer(*state) : go_on(*state, NULL, 0);
}

/* Called with the headers, with each piece of the body, and once more. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_bytes, void **state)
{
    Peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (*state == NULL) {
        peer_begin_request(peer);
    }
    if (!peer_pause(peer)) {
        return MHD_NO;
    }

    /* Setting it anew afterwards keeps our own waiting from counting as the client's silence. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    enum MHD_Result outcome = *state == NULL
                                  ? begin(data, peer, connection, method, path, version, state)
                              : *upload_bytes > 0 ? go_on(*state, upload, *upload_bytes)
                                                  : exchange_answer(*state);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S);
    *upload_bytes = 0;
    return outcome;
}

static void on_completed(void *data, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    HttpServer *server = data;
    if (*state != NULL) {
        exchange_end(g_steal_pointer(state));
        g_atomic_int_add(&server->active_count, -1);
    }
}

/*
 * The path is handed over as a C string, which a %00 would cut short, so that it named something
 * else. In its place goes a byte that no UTF-8 has, and the request is refused for that.
 */
static size_t unescape(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection,
                       char *text)
{
    size_t size_bytes = MHD_http_unescape(text);
    for (size_t i = 0; i < size_bytes; i++) {
        if (text[i] == '\0') {
            text[i] = '\xFF';
        }
    }
    return size_bytes;
}

/* A thread for each connection, so that one slow query holds up no one else. */
bool http_serve(HttpServer *server, const HttpService *service, GError **error)
{
    const HttpSettings *settings = server->site.settings;
    bool has_tls = settings->tls_certificate != NULL;
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, settings->max_connections + REFUSED_CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, server},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)unescape, NULL},
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, settings->tls_certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, settings->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    server->site.service = service;
    server->peers = peers_new(settings);
    server->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                          MHD_USE_ITC | (has_tls ? MHD_USE_TLS : 0),
                                      0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, options,
                                      MHD_OPTION_END);
    if (server->daemon == NULL && has_tls) {
        return error_invalid(error, "could not start TLS; check that the key in --tls-key belongs "
                                    "to the first certificate in --tls-cert");
    }
    return server->daemon != NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "could not start serving: %s", g_strerror(errno));
}

void http_write_metrics(HttpServer *server, GString *out)
{
    PeerCounts peers = peers_count(server->peers);
    BudgetUsage uploads = budget_usage(server->site.uploads);
    BudgetUsage reads = budget_usage(server->site.reads);
    traffic_write_metrics(server->site.traffic, out);
    metric_add(out, "gemmwatch_http_requests_in_flight", g_atomic_int_get(&server->active_count),
               "Requests under way, this one included.");
    metric_add(out, "gemmwatch_http_connections", peers.open_count, "Open connections.");
    metric_add(out, "gemmwatch_http_connections_limit", server->site.settings->max_connections,
               "The value of --max-connections.");
    metric_add(out, "gemmwatch_http_slow_clients_total", peers.cut_count,
               "Connections that were cut off at their deadline.");
    metric_add(out, "gemmwatch_request_memory_bytes",
               (double)(uploads.used_bytes + reads.used_bytes),
               "Memory that is set aside for large requests.");
    metric_add(out, "gemmwatch_request_memory_limit_bytes",
               (double)(uploads.size_bytes + reads.size_bytes), "The value of --request-memory.");
    metric_add(out, "gemmwatch_request_memory_waiting", uploads.waiting_count + reads.waiting_count,
               "Requests that are waiting for memory, or for their turn.");
}

void http_stop(HttpServer *server)
{
    if (server->daemon == NULL) {
        return;
    }
    g_atomic_int_set(&server->site.is_stopping, true);
    MHD_quiesce_daemon(server->daemon);

    /* Newcomers are refused at once, and can try another server. */
    shutdown(server->socket, SHUT_RDWR);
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
    g_clear_pointer(&server->peers, peers_free);
    g_clear_pointer(&server->site.uploads, budget_free);
    g_clear_pointer(&server->site.reads, budget_free);
    traffic_free(server->site.traffic);
    g_free(server->url);
    g_free(server);
}
