/* The ranks find each other over TCP. Rank 0 listens only until all have come. */
#include "launcher.h"

#include "gemmwatch/case.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#define HELLO_TIMEOUT_S 10.0

enum {
    RETRY_MS = 100,
    CONNECT_TIMEOUT_S = 5,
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

/* Anything but a rank of this launch that has yet to come is turned away. */
static void admit(Launch *launch, int socket, char **nodes)
{
    g_autoptr(Channel) link = link_over(socket);
    g_autoptr(cJSON) hello = channel_receive(link, deadline_after(HELLO_TIMEOUT_S));
    int64_t rank = 0;
    if (g_strcmp0(cJSON_GetStringValue(json_member(hello, "job")), launch->job) == 0 &&
        cJSON_GetNumberValue(json_member(hello, "rank_count")) == launch->rank_count &&
        json_read_integer(hello, "rank", 1, launch->rank_count - 1, &rank, NULL) && rank > 0 &&
        nodes[rank] == NULL && json_read_text(hello, "node", NAME_MAX_BYTES, &nodes[rank], NULL) &&
        nodes[rank] != NULL) {
        launch->links->pdata[rank - 1] = g_steal_pointer(&link);
    }
}

/* One for each rank, which on a large job is past the usual soft limit. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool gather_ranks(Launch *launch, gint64 deadline_us, GError **error)
{
    allow_many_descriptors();
    struct pollfd listener = {.fd = listen_for_ranks(launch, error), .events = POLLIN};
    if (listener.fd < 0) {
        return false;
    }
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(nodes, g_strdup(g_get_host_name()));
    g_ptr_array_set_size(nodes, launch->rank_count);
    g_ptr_array_set_size(launch->links, launch->rank_count - 1);
    guint missing = 0;
    while (g_ptr_array_find(nodes, NULL, &missing) && g_get_monotonic_time() < deadline_us) {
        int socket =
            poll(&listener, 1, RETRY_MS) > 0 ? accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (socket >= 0) {
            admit(launch, socket, (char **)nodes->pdata);
        }
    }
    close(listener.fd);
    if (g_ptr_array_find(nodes, NULL, &missing)) {
        return error_fail(error, ERROR_UNAVAILABLE, "rank %u of %d did not come", missing,
                          launch->rank_count);
    }
    for (guint i = 0; i < nodes->len; i++) {
        text_list_add_once(launch->nodes, "%s", (const char *)nodes->pdata[i]);
    }
    return true;
}

static int connect_to_any(const AddressList *addresses)
{
    for (const AddressList *address = addresses; address != NULL; address = address->ai_next) {
        int connection = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
        if (connect(connection, address->ai_addr, address->ai_addrlen) == 0) {
            return connection;
        }
        close(connection);
    }
    return -1;
}

static bool join_rank_0(Launch *launch, gint64 deadline_us, GError **error)
{
    g_autoptr(AddressList) addresses = resolve(launch->host, launch->port, AF_UNSPEC, error);
    if (addresses == NULL) {
        return false;
    }
    int socket = -1;
    while ((socket = connect_to_any(addresses)) < 0) {
        if (g_get_monotonic_time() > deadline_us) {
            return error_fail(error, ERROR_UNAVAILABLE, "rank 0 did not answer");
        }
        g_usleep((gulong)RETRY_MS * 1000);
    }
    g_ptr_array_add(launch->links, link_over(socket));
    g_autoptr(cJSON) hello = cJSON_CreateObject();
    cJSON_AddStringToObject(hello, "job", launch->job);
    cJSON_AddStringToObject(hello, "node", g_get_host_name());
    json_add_number(hello, "rank", launch->rank);
    json_add_number(hello, "rank_count", launch->rank_count);
    channel_send(launch->links->pdata[0], hello);
    return true;
}

bool launch_meet(Launch *launch, double timeout_s, GError **error)
{
    if (launch->host == NULL) {
        return error_invalid(error,
                             "this launcher does not say where rank 0 is; name its node with "
                             "--rendezvous HOST");
    }
    gint64 deadline_us = deadline_after(timeout_s);
    return (launch->rank == 0 ? gather_ranks(launch, deadline_us, error)
                              : join_rank_0(launch, deadline_us, error)) ||
           error_prefix(error, "the ranks could not meet at %s, port %d (see --rendezvous): ",
                        launch->host, launch->port);
}
