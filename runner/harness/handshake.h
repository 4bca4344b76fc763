/*
 * How rank 0 and another rank show each other that they share a key, which is never sent. Rank 0
 * sends a challenge; the other answers with its own challenge, who it is, and a proof for each of
 * its keys; and rank 0 signs a welcome. Every later message is signed too.
 */
#ifndef RUNNER_HARNESS_HANDSHAKE_H
#define RUNNER_HARNESS_HANDSHAKE_H

#include "launcher.h"

typedef enum {
    HANDSHAKE_WAITING,
    HANDSHAKE_DONE,
    HANDSHAKE_REFUSED,  /* the other side is a rank, but of another launch or with other keys */
    HANDSHAKE_STRANGER, /* it hung up, or is no rank at all */
} HandshakeState;

/* On rank 0, a connection that has yet to show whose it is. */
typedef struct {
    Channel *link;
    char *challenge;
    int rank; /* with `node`, once the handshake is done */
    char *node;
} Caller;

/* Takes over the link, and sends the challenge. */
Caller *caller_new(Channel *link);
void caller_free(Caller *caller);

/* Call it when the link can be read. It does not wait. */
HandshakeState caller_hear(Caller *caller, const Launch *launch, const GPtrArray *keys);

/* Tells the caller that it is admitted, and hands over its link. */
Channel *caller_welcome(Caller *caller);

/* The other side's whole part. */
HandshakeState handshake_with_rank_0(Channel *link, const Launch *launch, const GPtrArray *keys,
                                     gint64 deadline_us);

#endif
