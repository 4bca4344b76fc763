/*
 * The open connections, and a thread that cuts off those that pass their deadline. libmicrohttpd
 * times only silence, which a byte a minute defeats.
 */
#ifndef SERVER_HTTP_PEERS_H
#define SERVER_HTTP_PEERS_H

#include "http.h"

#include <sys/socket.h>

enum {
    IDLE_TIMEOUT_S = 60
};

typedef struct Peers Peers;
typedef struct Peer Peer;

typedef struct {
    guint open_count;
    guint cut_count;
} PeerCounts;

Peers *peers_new(const HttpSettings *settings);
void peers_free(Peers *peers);
PeerCounts peers_count(Peers *peers);

/* The socket must stay open until peer_remove. */
Peer *peers_add(Peers *peers, int socket, const struct sockaddr *address);
void peer_remove(Peer *peer);

const char *peer_address(const Peer *peer);
bool peer_is_loopback(const Peer *peer);
bool peer_is_service(const Peer *peer);    /* it runs under a system account of this machine */
bool peer_is_over_limit(const Peer *peer); /* it came when the server had its most connections */
bool peer_was_cut(Peer *peer);

/* A request's steps, in order. The server's own time is not held against the client. */
void peer_begin_request(Peer *peer);
bool peer_pause(Peer *peer); /* false if it has been cut off */
void peer_resume_request(Peer *peer, size_t received_bytes);
void peer_begin_answer(Peer *peer, size_t size_bytes);
void peer_end_request(Peer *peer);

#endif
