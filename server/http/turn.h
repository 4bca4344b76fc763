/* A request's turn at the memory for reads, which it takes by its claims: see claim.h. */
#ifndef SERVER_HTTP_TURN_H
#define SERVER_HTTP_TURN_H

#include "budget.h"

typedef struct {
    Budget *budget;
    Share share;
    size_t exempt_bytes; /* claims up to this size need no turn, and small ones never do */
    size_t claimed_bytes;
    bool was_refused;
} Turn;

/* This thread's claims go to the turn from now on; with NULL, to none. */
void turn_attach(Turn *turn);

/* After a refusal, and with all that was loaded freed: waits for more than was refused. */
bool turn_wait(Turn *turn, GError **error);

/* Lets the next one work, and holds only the answer. */
void turn_end(Turn *turn, size_t answer_bytes);

#endif
