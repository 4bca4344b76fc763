/* The ranks find each other over TCP. Rank 0 listens only until all have come. */
#include "launcher.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "handshake.h"
#include "rank_keys.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#define HANDSHAKE_TIMEOUT_S 10.0
#define UNLIKE_US                                                                                  \
    "of another launch, or has another key; ranks that share no home need the "                    \
    "same " RANK_KEY_VARIABLE

enum {
    RETRY_MS = 100,
    CONNECT_TIMEOUT_S = 5,
    STRANGERS_MAX = 1024,
    ACCEPTED_AT_ONCE_MAX = 64, /* a flood must not push a rank out before it has been heard */
    REFUSALS_MAX = 300,        /* half a minute's, so that a missing key is soon reported */
};

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static AddressList *resolve(const char *host, int port, int family, GError **error)
{
    char service[NUMBER_TEXT_BYTES];
    AddressList hints = {.ai_family = family, .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE};
    AddressList *found = NULL;
    int status = getaddrinfo(host, text_from_number(port, service), &hints, &found);
    if (status != 0) {
        error_set(error, ERROR_UNAVAILABLE, "%s", gai_strerror(status));
    }
    return status == 0 ? found : NULL;
}

static void enable(int socket, int level, int option)
{
    int enabled = 1;
    setsockopt(socket, level, option, &enabled, sizeof enabled);
}

static Channel *link_over(int socket)
{
    enable(socket, IPPROTO_TCP, TCP_NODELAY);
    enable(socket, SOL_SOCKET, SO_KEEPALIVE);
    return channel_new(socket, socket);
}

/* A node's own name often resolves to loopback on that node, so a name means every interface. */
static int listen_for_ranks(const Launch *launch, GError **error)
{
    bool is_exact =
        g_hostname_is_ip_address(launch->host) || g_str_equal(launch->host, "localhost");
    g_autoptr(AddressList) address = resolve(is_exact ? launch->host : NULL, launch->port,
                                             is_exact ? AF_UNSPEC : AF_INET, error);
    if (address == NULL) {
        return -1;
    }
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    enable(listener, SOL_SOCKET, SO_REUSEADDR);
    if (bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "could not listen: %s", g_strerror(errno));
        close(listener);
        return -1;
    }
    return listener;
}

static bool may_wait(const Launch *launch, gint64 deadline_us)
{
    return g_get_monotonic_time() < deadline_us &&
           (launch->is_stopped == NULL || !launch->is_stopped(launch->stop_data));
}

/* What rank 0 knows while it waits. It never waits for any one connection. */
typedef struct {
    Launch *launch;
    const GPtrArray *keys;
    int listener;
    GPtrArray *callers; /* Caller *, the oldest first */
    GPtrArray *nodes;   /* char *, for each rank; NULL until it has come */
    bool has_refused;
} Meeting;

static void meeting_clear(Meeting *meeting)
{
    close(meeting->listener);
    g_ptr_array_unref(meeting->callers);
    g_ptr_array_unref(meeting->nodes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Meeting, meeting_clear)

/* The oldest caller makes room for the newest. If it was a rank, it calls again. */
static void accept_callers(Meeting *meeting)
{
    for (int i = 0; i < ACCEPTED_AT_ONCE_MAX; i++) {
        int socket = accept4(meeting->listener, NULL, NULL, SOCK_CLOEXEC);
        bool is_full = meeting->callers->len > (guint)meeting->launch->rank_count + STRANGERS_MAX ||
                       (socket < 0 && errno == EMFILE);
        if (is_full && meeting->callers->len > 0) {
            g_ptr_array_remove_index(meeting->callers, 0);
        }
        if (socket < 0) {
            return;
        }
        g_ptr_array_add(meeting->callers, caller_new(link_over(socket)));
    }
}

static bool has_hung_up(const Channel *link)
{
    return poll(&(struct pollfd){.fd = link->read_fd, .events = POLLRDHUP}, 1, 0) > 0;
}

/* A rank that tired of waiting for its welcome comes a second time. */
static void admit(Meeting *meeting, Caller *caller)
{
    Channel **link = (Channel **)&meeting->launch->links->pdata[caller->rank - 1];
    if (*link == NULL || has_hung_up(*link)) {
        g_clear_pointer(link, channel_free);
        *link = caller_welcome(caller);
        text_replace((char **)&meeting->nodes->pdata[caller->rank], caller->node);
    }
}

static void hear_callers(Meeting *meeting)
{
    guint count = meeting->callers->len;
    g_autofree struct pollfd *polled = g_new(struct pollfd, count + 1);
    for (guint i = 0; i < count; i++) {
        const Caller *caller = meeting->callers->pdata[i];
        polled[i] = (struct pollfd){.fd = caller->link->read_fd, .events = POLLIN};
    }
    polled[count] = (struct pollfd){.fd = meeting->listener, .events = POLLIN};
    poll(polled, count + 1, RETRY_MS);
    for (guint i = count; i-- > 0;) {
        Caller *caller = meeting->callers->pdata[i];
        HandshakeState state = polled[i].revents != 0
                                   ? caller_hear(caller, meeting->launch, meeting->keys)
                                   : HANDSHAKE_WAITING;
        meeting->has_refused |= state == HANDSHAKE_REFUSED;
        if (state == HANDSHAKE_DONE) {
            admit(meeting, caller);
        }
        if (state != HANDSHAKE_WAITING) {
            g_ptr_array_remove_index(meeting->callers, i);
        }
    }
    if (polled[count].revents != 0) {
        accept_callers(meeting);
    }
}

static bool gather_ranks(Launch *launch, const GPtrArray *keys, gint64 deadline_us, GError **error)
{
    allow_many_descriptors();
    int listener = listen_for_ranks(launch, error);
    if (listener < 0) {
        return false;
    }
    g_auto(Meeting) meeting = {
        .launch = launch,
        .keys = keys,
        .listener = listener,
        .callers = g_ptr_array_new_with_free_func((GDestroyNotify)caller_free),
        .nodes = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(meeting.nodes, g_strdup(g_get_host_name()));
    g_ptr_array_set_size(meeting.nodes, launch->rank_count);
    g_ptr_array_set_size(launch->links, launch->rank_count - 1);
    guint missing = 0;
    while (g_ptr_array_find(meeting.nodes, NULL, &missing)) {
        if (!may_wait(launch, deadline_us)) {
            return error_fail(error, ERROR_UNAVAILABLE, "rank %u of %d did not come%s", missing,
                              launch->rank_count,
                              meeting.has_refused ? ", and a caller was " UNLIKE_US : "");
        }
        hear_callers(&meeting);
    }
    for (guint i = 0; i < meeting.nodes->len; i++) {
        text_list_add_once(launch->nodes, "%s", (const char *)meeting.nodes->pdata[i]);
    }
    return true;
}

static HandshakeState call(Launch *launch, const GPtrArray *keys, const AddressList *address,
                           gint64 deadline_us)
{
    int connection = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(connection, address->ai_addr, address->ai_addrlen) != 0) {
        close(connection);
        return HANDSHAKE_STRANGER;
    }
    g_autoptr(Channel) link = link_over(connection);
    gint64 patience_us = deadline_after(HANDSHAKE_TIMEOUT_S);
    HandshakeState state = handshake_with_rank_0(link, launch, keys, MIN(deadline_us, patience_us));
    if (state == HANDSHAKE_DONE) {
        g_ptr_array_add(launch->links, g_steal_pointer(&link));
    }
    return state;
}

static bool join_rank_0(Launch *launch, const GPtrArray *keys, gint64 deadline_us, GError **error)
{
    g_autoptr(AddressList) addresses = resolve(launch->host, launch->port, AF_UNSPEC, error);
    if (addresses == NULL) {
        return false;
    }
    int refusal_count = 0;
    while (may_wait(launch, deadline_us) && refusal_count < REFUSALS_MAX) {
        for (const AddressList *address = addresses; address != NULL; address = address->ai_next) {
            HandshakeState state = call(launch, keys, address, deadline_us);
            if (state == HANDSHAKE_DONE) {
                return true;
            }
            refusal_count += state == HANDSHAKE_REFUSED;
        }
        g_usleep((gulong)RETRY_MS * 1000);
    }
    return error_fail(error, ERROR_UNAVAILABLE, "%s",
                      refusal_count > 0 ? "what listens there is " UNLIKE_US
                                        : "rank 0 did not answer");
}

bool launch_meet(Launch *launch, double timeout_s, GError **error)
{
    if (launch->host == NULL) {
        return error_invalid(error,
                             "this launcher does not say where rank 0 is; name its node with "
                             "--rendezvous HOST");
    }
    g_autoptr(GPtrArray) keys = launch->key != NULL ? g_ptr_array_new() : rank_keys_find(error);
    if (keys == NULL) {
        return false;
    }
    if (launch->key != NULL) {
        g_ptr_array_add(keys, (char *)launch->key);
    }
    gint64 deadline_us = deadline_after(timeout_s);
    return (launch->rank == 0 ? gather_ranks(launch, keys, deadline_us, error)
                              : join_rank_0(launch, keys, deadline_us, error)) ||
           error_prefix(error, "the ranks could not meet at %s, port %d (see --rendezvous): ",
                        launch->host, launch->port);
}
