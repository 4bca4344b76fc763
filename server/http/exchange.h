/* One request, from its headers to its answer. */
#ifndef SERVER_HTTP_EXCHANGE_H
#define SERVER_HTTP_EXCHANGE_H

#include "body.h"
#include "peers.h"
#include "traffic.h"
#include "turn.h"

#include <microhttpd.h>

/* What all exchanges share. */
typedef struct {
    const HttpService *service;
    const HttpSettings *settings;
    Budget *uploads;
    Budget *reads;
    Traffic *traffic;
    gint is_stopping;
} Site;

typedef struct {
    Site *site;
    Peer *peer;
    struct MHD_Connection *connection;
    char *method;
    char *path;
    char *path_tail;
    bool is_http_1_0;
    char *caller; /* for the log; NULL for a stranger */
    const Route *route;
    HttpRequest request;
    Body body;
    Turn turn;
    guint64 declared_bytes;
    size_t received_bytes;
    HttpResponse response;
    size_t sent_bytes;
    bool is_answered;
    GError *error;
} Exchange;

/* Admits the request, or keeps the refusal until it can be answered. */
Exchange *exchange_new(Site *site, Peer *peer, struct MHD_Connection *connection,
                       const char *method, const char *path, const char *version);

/* Counts it, logs it and frees it. */
void exchange_end(Exchange *exchange);

/* Whether it is refused already, and the client is waiting to hear so or has too much to send. */
bool exchange_can_refuse_early(const Exchange *exchange);

/* False when the client keeps sending long after it was refused. */
bool exchange_receive(Exchange *exchange, const char *bytes, size_t size_bytes);

/* Runs the handler, unless refused, and queues the answer. */
enum MHD_Result exchange_answer(Exchange *exchange);

/* admission.c: finds the route, and checks the origin, the token, the query and the declared size.
 */
bool exchange_admit(Exchange *exchange, GError **error);

/* visitor.c: fills in the user, the groups and is_local. */
void exchange_identify(const Exchange *exchange, Visitor *visitor);

/* Whether a proxy says that it has passed the request on. */
bool exchange_is_forwarded(const Exchange *exchange);

/* answer.c: queues the response, or the error if there is one. */
enum MHD_Result exchange_send(Exchange *exchange);

/* While nothing is written, nothing else would notice. Stopping the server hangs up too. */
bool exchange_check_connected(const Exchange *exchange, GError **error);

/* stream.c: takes the response's stream over. Gives NULL if it fails before its first byte. */
struct MHD_Response *exchange_open_stream(Exchange *exchange, GError **error);

static inline const char *exchange_header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

#endif
