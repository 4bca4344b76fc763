/* Showing that one knows a secret, without giving it away. */
#ifndef GEMMWATCH_PROOF_H
#define GEMMWATCH_PROOF_H

#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>

/* A request's and its answer's, by which a server shows that it has the saved token. */
#define PROOF_CHALLENGE_HEADER "Gemmwatch-Challenge"
#define PROOF_HEADER "Gemmwatch-Proof"

/* HMAC-SHA-256, in hexadecimal. */
char *proof_of_text(const char *secret, const char *text, size_t size_bytes);

/* The two ends of a TCP connection. */
typedef struct {
    struct sockaddr_storage client;
    struct sockaddr_storage server;
} ConnectionEnds;

/*
 * The answer to a challenge, good for one connection within this machine's network. A relay or a
 * tunnel has two connections, so the proof that it gets on one is wrong on the other.
 */
char *proof_for_connection(const char *secret, const char *challenge, const ConnectionEnds *ends);

/* In a time that does not depend on where they differ. `given` may be NULL. */
bool proof_matches(const char *given, const char *expected);

#endif
