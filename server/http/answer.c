/* A response as it goes out. */
#include "exchange.h"

#include "gemmwatch/error.h"
#include "gemmwatch/gzip.h"
#include "gemmwatch/proof.h"
#include "monitor/log.h"

enum {
    PACKED_MIN_BYTES = 2048,
    QUICKEST_GZIP_LEVEL = 1,
};

void http_respond_json(HttpResponse *response, unsigned status, const cJSON *json)
{
    g_autofree char *text = json_print(json);
    response->status = status;
    response->content_type = "application/json";
    g_string_assign(response->body, text);
    g_string_append_c(response->body, '\n');
}

static void respond_with_error(const GError *error, HttpResponse *response)
{
    /* The server's own failures quote libraries, which may quote the database's address. */
    unsigned status = error_http_status(error);
    g_autofree char *message = status >= MHD_HTTP_INTERNAL_SERVER_ERROR
                                   ? log_without_secrets(error->message)
                                   : g_utf8_make_valid(error->message, -1);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *details = cJSON_AddObjectToObject(json, "error");
    cJSON_AddStringToObject(details, "code", error_name(error));
    cJSON_AddStringToObject(details, "message", message);
    cJSON *member = NULL;
    cJSON_ArrayForEach (member, response->error_members) {
        cJSON_AddItemReferenceToObject(details, member->string, member);
    }
    http_respond_json(response, status, json);

    if (status == MHD_HTTP_UNAUTHORIZED) {
        fields_set_text(&response->headers, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        fields_set_text(&response->headers, MHD_HTTP_HEADER_RETRY_AFTER, "2");
    }
}

/*
 * On one machine, packing takes longer than sending. Answers to writes are never packed, since a
 * secret's packed length says something about it.
 */
static bool is_worth_packing(const Exchange *exchange)
{
    bool is_nearby = peer_is_loopback(exchange->peer) && !exchange_is_forwarded(exchange);
    size_t size_bytes = exchange->response.body->len;
    return exchange->request.accepts_gzip && !is_nearby && exchange->error == NULL &&
           exchange->route->method == HTTP_GET && size_bytes >= PACKED_MIN_BYTES &&
           size_bytes <= G_MAXINT &&
           fields_find(&exchange->response.headers, MHD_HTTP_HEADER_CONTENT_ENCODING) == NULL;
}

static void pack(HttpResponse *response)
{
    g_autoptr(GString) plain = response->body;
    response->body = gzip_pack(plain->str, plain->len, QUICKEST_GZIP_LEVEL);
    fields_set_text(&response->headers, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
}

/* The client asks this before it sends the saved token. */
static void answer_challenge(Exchange *exchange)
{
    const char *secret = exchange->site->settings->proof_secret;
    const char *challenge = exchange_header(exchange, PROOF_CHALLENGE_HEADER);
    if (secret == NULL || challenge == NULL || !peer_is_loopback(exchange->peer)) {
        return;
    }
    int socket = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd;
    ConnectionEnds ends = {0};
    socklen_t client_bytes = sizeof ends.client;
    socklen_t server_bytes = sizeof ends.server;
    if (getpeername(socket, (struct sockaddr *)&ends.client, &client_bytes) == 0 &&
        getsockname(socket, (struct sockaddr *)&ends.server, &server_bytes) == 0) {
        g_autofree char *proof = proof_for_connection(secret, challenge, &ends);
        fields_set_text(&exchange->response.headers, PROOF_HEADER, proof);
    }
}

static struct MHD_Response *whole_answer(Exchange *exchange)
{
    HttpResponse *response = &exchange->response;
    if (exchange->error != NULL) {
        respond_with_error(exchange->error, response);
    }
    if (is_worth_packing(exchange)) {
        pack(response);
    }
    exchange->sent_bytes = response->body->len;

    /* The exchange is freed only after the answer has been sent. */
    return MHD_create_response_from_buffer(response->body->len, response->body->str,
                                           MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result exchange_send(Exchange *exchange)
{
    HttpResponse *response = &exchange->response;
    struct MHD_Response *answer =
        response->stream.state != NULL ? exchange_open_stream(exchange, &exchange->error) : NULL;
    if (answer == NULL) {
        answer = whole_answer(exchange);
    }
    answer_challenge(exchange);
    if (response->content_type != NULL) {
        MHD_add_response_header(answer, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    }
    MHD_add_response_header(answer, "X-Content-Type-Options", "nosniff");
    if (fields_find(&response->headers, MHD_HTTP_HEADER_CACHE_CONTROL) == NULL) {
        MHD_add_response_header(answer, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    }
    MHD_add_response_header(answer, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    if (peer_is_over_limit(exchange->peer) || g_atomic_int_get(&exchange->site->is_stopping)) {
        MHD_add_response_header(answer, MHD_HTTP_HEADER_CONNECTION, "close");
    }
    for (size_t i = 0; i < response->headers.count; i++) {
        MHD_add_response_header(answer, response->headers.items[i]->name,
                                response->headers.items[i]->text);
    }
    peer_begin_answer(exchange->peer, response->body->len);
    enum MHD_Result outcome = MHD_queue_response(exchange->connection, response->status, answer);
    MHD_destroy_response(answer);
    return outcome;
}
