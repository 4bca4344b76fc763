#include "exchange.h"

#include "gemmwatch/error.h"
#include "monitor/log.h"

#include <math.h>
#include <poll.h>

/* Most clients cannot read an answer until they have sent everything, so a refused body is read. */
#define DISCARDED_BODY_MAX_BYTES (1024 * MIB)

/* nginx's number for a client that left before its answer. */
enum {
    STATUS_CLIENT_LEFT = 499
};

static bool accepts_gzip(const Exchange *exchange)
{
    const char *accepted = exchange_header(exchange, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    g_auto(GStrv) offers = g_strsplit(accepted != NULL ? accepted : "", ",", -1);
    for (char **offer = offers; *offer != NULL; offer++) {
        const char *weight = g_strrstr(g_strstrip(*offer), "q=");
        if (g_str_has_prefix(*offer, "gzip")) {
            return weight == NULL || g_ascii_strtod(weight + 2, NULL) > 0;
        }
    }
    return false;
}

Exchange *exchange_new(Site *site, Peer *peer, struct MHD_Connection *connection,
                       const char *method, const char *path, const char *version)
{
    Share share = {.arrival_us = g_get_monotonic_time(),
                   .patience_us = (gint64)site->settings->request_timeout_s * G_USEC_PER_SEC};
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .site = site,
        .peer = peer,
        .connection = connection,
        .method = g_utf8_make_valid(method, -1),
        .path = g_utf8_make_valid(path, -1),
        .is_http_1_0 = g_str_equal(version, MHD_HTTP_VERSION_1_0),
        .body = {.budget = site->uploads, .share = share, .bytes = g_string_new(NULL)},
        .turn = {.budget = site->reads, .share = share},
        .response = {.status = HTTP_OK, .body = g_string_new(NULL)},
    };
    exchange->request.if_none_match = exchange_header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    exchange->request.accepts_gzip = accepts_gzip(exchange);
    const char *length = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    exchange->declared_bytes = length != NULL ? g_ascii_strtoull(length, NULL, 10) : 0;
    if (g_str_equal(exchange->path, path)) {
        exchange_admit(exchange, &exchange->error);
    } else {
        error_set(&exchange->error, ERROR_INVALID_INPUT, "the path must be UTF-8, without %%00");
    }
    return exchange;
}

bool exchange_can_refuse_early(const Exchange *exchange)
{
    return exchange->error != NULL && (exchange_header(exchange, MHD_HTTP_HEADER_EXPECT) != NULL ||
                                       exchange->declared_bytes > DISCARDED_BODY_MAX_BYTES);
}

bool exchange_receive(Exchange *exchange, const char *bytes, size_t size_bytes)
{
    exchange->received_bytes += size_bytes;
    if (exchange->error == NULL &&
        !body_append(&exchange->body, bytes, size_bytes, &exchange->error)) {
        body_release(&exchange->body);
    }
    return exchange->error == NULL || exchange->received_bytes <= DISCARDED_BODY_MAX_BYTES;
}

bool exchange_check_connected(const Exchange *exchange, GError **error)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    struct pollfd socket = {.fd = info->connect_fd, .events = POLLRDHUP};
    return poll(&socket, 1, 0) <= 0 || error_invalid(error, "the client closed the connection");
}

static void dispatch(Exchange *exchange)
{
    const Route *route = exchange->route;
    if (route->is_browsing) {
        exchange->site->service->browse(route->handle, &exchange->request, &exchange->response,
                                        &exchange->error);
    } else {
        route->handle(&exchange->request, &exchange->response, &exchange->error);
    }
}

/*
 * A request whose body has had its turn waits for no other, since it would hold that one up. Nor
 * does an agent's, whose leases would run out meanwhile.
 */
static void dispatch_in_turn(Exchange *exchange)
{
    Turn *turn = &exchange->turn;
    bool is_exempt = exchange->body.share.has_turn || exchange->route->scope == SCOPE_AGENT;
    turn_attach(is_exempt ? NULL : turn);
    dispatch(exchange);
    while (turn->was_refused && exchange->error != NULL) {
        g_clear_error(&exchange->error);
        g_string_truncate(exchange->response.body, 0);
        if (turn_wait(turn, &exchange->error) &&
            exchange_check_connected(exchange, &exchange->error)) {
            dispatch(exchange);
        }
    }
    turn_attach(NULL);
}

enum MHD_Result exchange_answer(Exchange *exchange)
{
    if (exchange->error == NULL && body_finish(&exchange->body, &exchange->error)) {
        exchange->request.body = exchange->body.bytes;
        dispatch_in_turn(exchange);
    }
    exchange->is_answered = true;
    enum MHD_Result outcome = exchange_send(exchange);
    turn_end(&exchange->turn, exchange->response.body->len);
    body_release(&exchange->body);
    return outcome;
}

/* The query is left out: it is where a careless client would put a secret. */
static void log_exchange(const Exchange *exchange, unsigned status, double duration_s)
{
    g_auto(Fields) details = {0};
    fields_set_text(&details, "client", peer_address(exchange->peer));
    fields_set_text(&details, "method", exchange->method);
    fields_set_text(&details, "path", exchange->path);
    fields_set_number(&details, "status", status);
    fields_set_number(&details, "duration_s", round(duration_s * 1e4) / 1e4);
    fields_set_number(&details, "received_bytes", (double)exchange->received_bytes);
    fields_set_number(&details, "sent_bytes", (double)exchange->sent_bytes);
    if (exchange->caller != NULL) {
        fields_set_text(&details, "token", exchange->caller);
    }

    /* A refusal's message may quote the body, and so a webhook's address. */
    bool is_our_failure = status >= MHD_HTTP_INTERNAL_SERVER_ERROR && exchange->error != NULL;
    if (is_our_failure) {
        fields_set_text(&details, "error", exchange->error->message);
    }
    log_event(is_our_failure ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, "request", &details);
}

static unsigned final_status(const Exchange *exchange)
{
    if (exchange->is_answered) {
        return exchange->response.status;
    }
    return peer_was_cut(exchange->peer) ? MHD_HTTP_REQUEST_TIMEOUT : STATUS_CLIENT_LEFT;
}

void exchange_end(Exchange *exchange)
{
    unsigned status = final_status(exchange);
    double duration_s =
        (double)(g_get_monotonic_time() - exchange->body.share.arrival_us) / G_USEC_PER_SEC;
    traffic_count(exchange->site->traffic, exchange->route, status, duration_s);
    if (exchange->site->settings->logs_requests || status >= MHD_HTTP_INTERNAL_SERVER_ERROR) {
        log_exchange(exchange, status, duration_s);
    }
    peer_end_request(exchange->peer);

    body_release(&exchange->body);
    turn_end(&exchange->turn, 0);
    g_free(exchange->method);
    g_free(exchange->path);
    g_free(exchange->path_tail);
    g_clear_pointer(&exchange->request.context, exchange->site->service->free_request_context);
    g_free(exchange->caller);
    fields_clear(&exchange->request.query);
    g_string_free(exchange->response.body, TRUE);
    fields_clear(&exchange->response.headers);
    cJSON_Delete(exchange->response.error_members);
    g_clear_error(&exchange->error);
    g_free(exchange);
}
