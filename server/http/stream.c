/* An answer of unknown length. It goes out in chunks, and only a whole one has the last chunk. */
#include "exchange.h"

#include "gemmwatch/error.h"

#include <string.h>

enum {
    BLOCK_BYTES = 65536
};

typedef struct {
    Exchange *exchange;
    HttpStream source;
    GString *piece;
    size_t taken_bytes; /* of the piece */
    bool is_done;
    GError *error;
} Sender;

static void sender_free(void *data)
{
    Sender *sender = data;
    sender->source.free(sender->source.state);
    g_string_free(sender->piece, TRUE);
    g_clear_error(&sender->error);
    g_free(sender);
}

static void make_piece(Sender *sender)
{
    g_string_truncate(sender->piece, 0);
    sender->taken_bytes = 0;
    while (sender->source.read(sender->source.state, sender->piece, &sender->is_done,
                               &sender->error) &&
           sender->piece->len == 0 && !sender->is_done) {
        if (!exchange_check_connected(sender->exchange, &sender->error)) {
            return;
        }
    }
}

/* The client has its usual time to read each piece, and is not charged for the making of it. */
static void make_later_piece(Sender *sender)
{
    Exchange *exchange = sender->exchange;
    peer_pause(exchange->peer);
    MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    make_piece(sender);
    MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              (unsigned)IDLE_TIMEOUT_S);
    peer_begin_answer(exchange->peer, sender->piece->len);
    if (sender->error != NULL) {
        g_warning("%s broke off: %s", exchange->route->path, sender->error->message);
    }
}

static ssize_t give_bytes(void *data, G_GNUC_UNUSED uint64_t position, char *bytes,
                          size_t max_bytes)
{
    Sender *sender = data;
    if (sender->taken_bytes == sender->piece->len && !sender->is_done && sender->error == NULL) {
        make_later_piece(sender);
    }
    size_t size_bytes = MIN(max_bytes, sender->piece->len - sender->taken_bytes);
    if (size_bytes == 0) {
        return sender->error != NULL ? MHD_CONTENT_READER_END_WITH_ERROR
                                     : MHD_CONTENT_READER_END_OF_STREAM;
    }
    memcpy(bytes, sender->piece->str + sender->taken_bytes, size_bytes);
    sender->taken_bytes += size_bytes;
    sender->exchange->sent_bytes += size_bytes;
    return (ssize_t)size_bytes;
}

struct MHD_Response *exchange_open_stream(Exchange *exchange, GError **error)
{
    Sender *sender = g_new(Sender, 1);
    *sender = (Sender){
        .exchange = exchange, .source = exchange->response.stream, .piece = g_string_new(NULL)};
    if (!exchange->is_http_1_0) {
        make_piece(sender);
    } else {
        error_set(&sender->error, ERROR_INVALID_INPUT,
                  "this answer needs HTTP/1.1, since in HTTP/1.0 one that broke off would look "
                  "whole; in nginx, set proxy_http_version 1.1");
    }
    if (sender->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&sender->error));
        sender_free(sender);
        return NULL;
    }
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, give_bytes, sender,
                                             sender_free);
}
