/* One request, from its headers to its answer. */
#ifndef SERVER_HTTP_EXCHANGE_H
#define SERVER_HTTP_EXCHANGE_H

#include "http.h"

#include <microhttpd.h>

typedef struct Exchange Exchange;

/* Finds the route and checks the token, the query and the declared size. */
Exchange *exchange_new(const HttpService *service, struct MHD_Connection *connection,
                       const char *method, const char *path);
void exchange_free(Exchange *exchange);

/* Whether it is refused already and the client is waiting to hear so before it uploads. */
bool exchange_can_refuse_early(const Exchange *exchange);

/* False when the client keeps sending long after it was refused. */
bool exchange_receive(Exchange *exchange, const char *bytes, size_t size_bytes);

/* Runs the handler, unless refused, and queues the answer. */
enum MHD_Result exchange_answer(Exchange *exchange);

#endif
