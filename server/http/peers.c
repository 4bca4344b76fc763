#include "peers.h"

#include "lock.h"
#include "socket_owner.h"

#include <arpa/inet.h>
#include <string.h>

#define TIMEOUT_BODY                                                                               \
    "{\"error\":{\"code\":\"timeout\",\"message\":\"the request came too slowly: it has %d s, "    \
    "and 1 s more for each %d KiB; nothing was stored, so try again\"}}\n"

enum {
    SLOWEST_KIB_PER_S = 16,
    CHECK_PERIOD_US = G_USEC_PER_SEC,
    LOOPBACK_NETWORK = 127,
};

struct Peers {
    const HttpSettings *settings;
    char *timeout_answer;
    GThread *watcher;

    GMutex mutex; /* for the rest, and for each peer's clock */
    GCond stopping;
    bool must_stop;
    GHashTable *open;
    guint admitted_count;
    guint cut_count;
};

struct Peer {
    Peers *peers;
    int socket;
    char address[INET6_ADDRSTRLEN];
    bool is_loopback;
    bool is_service;
    bool is_over_limit;

    gint64 deadline_us;
    gint64 paused_us; /* since when; 0 while the clock runs */
    bool is_answered;
    bool was_cut;
};

/* libmicrohttpd cannot answer in the middle of a request, and only it can write within TLS. */
static void cut_off(Peers *peers, Peer *peer)
{
    if (!peer->is_answered && peers->settings->tls_certificate == NULL) {
        send(peer->socket, peers->timeout_answer, strlen(peers->timeout_answer),
             MSG_DONTWAIT | MSG_NOSIGNAL);
    }
    shutdown(peer->socket, SHUT_RDWR);
    peer->was_cut = true;
    peers->cut_count++;
}

static gpointer watch(gpointer data)
{
    Peers *peers = data;
    LOCK_FOR_BLOCK(&peers->mutex);
    while (!peers->must_stop) {
        gint64 now_us = g_get_monotonic_time();
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, peers->open);
        for (gpointer key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);) {
            Peer *peer = key;
            if (!peer->was_cut && peer->paused_us == 0 && now_us > peer->deadline_us) {
                cut_off(peers, peer);
            }
        }
        g_cond_wait_until(&peers->stopping, &peers->mutex, now_us + CHECK_PERIOD_US);
    }
    return NULL;
}

Peers *peers_new(const HttpSettings *settings)
{
    g_autofree char *body =
        g_strdup_printf(TIMEOUT_BODY, settings->request_timeout_s, SLOWEST_KIB_PER_S);
    Peers *peers = g_new0(Peers, 1);
    peers->settings = settings;
    peers->timeout_answer =
        g_strdup_printf("HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
                        "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                        strlen(body), body);
    peers->open = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    g_mutex_init(&peers->mutex);
    g_cond_init(&peers->stopping);
    peers->watcher = g_thread_new("deadlines", watch, peers);
    return peers;
}

void peers_free(Peers *peers)
{
    g_mutex_lock(&peers->mutex);
    peers->must_stop = true;
    g_cond_signal(&peers->stopping);
    g_mutex_unlock(&peers->mutex);
    g_thread_join(peers->watcher);

    g_mutex_clear(&peers->mutex);
    g_cond_clear(&peers->stopping);
    g_hash_table_unref(peers->open);
    g_free(peers->timeout_answer);
    g_free(peers);
}

PeerCounts peers_count(Peers *peers)
{
    LOCK_FOR_BLOCK(&peers->mutex);
    return (PeerCounts){g_hash_table_size(peers->open), peers->cut_count};
}

static void read_address(Peer *peer, const struct sockaddr *address)
{
    const struct in6_addr *long_form = &((const struct sockaddr_in6 *)address)->sin6_addr;
    if (address->sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(long_form)) {
        inet_ntop(AF_INET6, long_form, peer->address, sizeof peer->address);
        peer->is_loopback = IN6_IS_ADDR_LOOPBACK(long_form);
        return;
    }
    const guint8 *bytes = address->sa_family == AF_INET6
                              ? (const guint8 *)(long_form + 1) - sizeof(struct in_addr)
                              : (const guint8 *)&((const struct sockaddr_in *)address)->sin_addr;
    inet_ntop(AF_INET, bytes, peer->address, sizeof peer->address);
    peer->is_loopback = bytes[0] == LOOPBACK_NETWORK;
}

static gint64 time_to_carry_us(size_t size_bytes)
{
    return (gint64)size_bytes * G_USEC_PER_SEC / ((gint64)SLOWEST_KIB_PER_S * 1024);
}

static void start_clock(Peer *peer, gint64 extra_us, bool is_answered)
{
    LOCK_FOR_BLOCK(&peer->peers->mutex);
    peer->deadline_us = g_get_monotonic_time() + extra_us +
                        (gint64)peer->peers->settings->request_timeout_s * G_USEC_PER_SEC;
    peer->paused_us = 0;
    peer->is_answered = is_answered;
}

Peer *peers_add(Peers *peers, int socket, const struct sockaddr *address)
{
    Peer *peer = g_new(Peer, 1);
    *peer = (Peer){.peers = peers, .socket = socket};
    read_address(peer, address);
    peer->is_service = peer->is_loopback && socket_peer_is_service(socket);
    start_clock(peer, 0, false);

    LOCK_FOR_BLOCK(&peers->mutex);
    peer->is_over_limit = peers->admitted_count >= (guint)peers->settings->max_connections;
    peers->admitted_count += !peer->is_over_limit;
    g_hash_table_add(peers->open, peer);
    return peer;
}

void peer_remove(Peer *peer)
{
    Peers *peers = peer->peers;
    LOCK_FOR_BLOCK(&peers->mutex);
    peers->admitted_count -= !peer->is_over_limit;
    g_hash_table_remove(peers->open, peer);
}

const char *peer_address(const Peer *peer)
{
    return peer->address;
}

bool peer_is_loopback(const Peer *peer)
{
    return peer->is_loopback;
}

bool peer_is_service(const Peer *peer)
{
    return peer->is_service;
}

bool peer_is_over_limit(const Peer *peer)
{
    return peer->is_over_limit;
}

bool peer_was_cut(Peer *peer)
{
    LOCK_FOR_BLOCK(&peer->peers->mutex);
    return peer->was_cut;
}

void peer_begin_request(Peer *peer)
{
    start_clock(peer, 0, false);
}

bool peer_pause(Peer *peer)
{
    LOCK_FOR_BLOCK(&peer->peers->mutex);
    peer->paused_us = g_get_monotonic_time();
    return !peer->was_cut;
}

void peer_resume_request(Peer *peer, size_t received_bytes)
{
    LOCK_FOR_BLOCK(&peer->peers->mutex);
    peer->deadline_us +=
        g_get_monotonic_time() - peer->paused_us + time_to_carry_us(received_bytes);
    peer->paused_us = 0;
}

void peer_begin_answer(Peer *peer, size_t size_bytes)
{
    start_clock(peer, time_to_carry_us(size_bytes), true);
}

/* The next request's headers may start as late as the idle timeout allows. */
void peer_end_request(Peer *peer)
{
    start_clock(peer, (gint64)IDLE_TIMEOUT_S * G_USEC_PER_SEC, false);
}
