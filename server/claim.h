/*
 * How a request asks for memory before it loads something large. A claim never waits, since its
 * thread holds a connection. Where there is no room it fails, the handler passes the failure on,
 * and the server runs the handler again once it is that request's turn. So a handler writes nothing
 * before its claims. The same goes for a background task that takes turns. Elsewhere, every claim
 * is granted. http/turn.c keeps the account.
 */
#ifndef SERVER_CLAIM_H
#define SERVER_CLAIM_H

#include <glib.h>
#include <stdbool.h>

/* What is loaded, with all that a handler goes on to make of it. */
enum {
    CLAIM_BYTES_PER_RESULT = 1280,
    CLAIM_BYTES_PER_SERIES = 512,
    CLAIM_BYTES_PER_NUMBER = 16,
};

bool claim_memory(size_t size_bytes, GError **error);

/* All that the request has claimed. */
size_t claim_total_bytes(void);

/* Whether the handler is to be run again. */
bool claim_was_refused(void);

/* For a handler that has freed all that it claimed, and goes on to other work. */
void claim_afresh(void);

#endif
