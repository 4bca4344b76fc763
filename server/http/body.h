/* A request's body, within its route's limit and the server's memory. */
#ifndef SERVER_HTTP_BODY_H
#define SERVER_HTTP_BODY_H

#include "budget.h"
#include "http.h"

typedef struct {
    const Route *route;
    Budget *budget;
    Share share;
    GString *bytes; /* NULL once released */
} Body;

/* For the size that a request declares, and the Content-Encoding, which may be NULL. */
bool body_check_declared(const Body *body, guint64 size_bytes, const char *encoding,
                         GError **error);

/* Both may wait for memory. The second readies a whole body for its handler. */
bool body_append(Body *body, const char *bytes, size_t size_bytes, GError **error);
bool body_finish(Body *body, GError **error);

/* It may be called again. */
void body_release(Body *body);

#endif
