#include "socket_owner.h"

#include <netinet/in.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* People's accounts lie between these. The last ones are nobody's and systemd's dynamic users'. */
enum {
    FIRST_PERSON = 1000,
    FIRST_DYNAMIC_USER = 61184,
    NOBODY = 65534,
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in short_form;
    struct sockaddr_in6 long_form;
} Address;

static void copy_end(const Address *address, __be32 *bytes, __be16 *port)
{
    if (address->any.sa_family == AF_INET6) {
        memcpy(bytes, &address->long_form.sin6_addr, sizeof address->long_form.sin6_addr);
        *port = address->long_form.sin6_port;
    } else {
        bytes[0] = address->short_form.sin_addr.s_addr;
        *port = address->short_form.sin_port;
    }
}

/* It asks about the socket whose own address is our peer's, as `ss` would. */
static bool find_owner(int connection, uid_t *owner)
{
    Address ours = {0};
    Address theirs = {0};
    if (getsockname(connection, &ours.any, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(connection, &theirs.any, &(socklen_t){sizeof theirs}) != 0) {
        return false;
    }
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {
        .header = {.nlmsg_len = sizeof question,
                   .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                   .nlmsg_flags = NLM_F_REQUEST},
        .body = {.sdiag_family = (__u8)theirs.any.sa_family,
                 .sdiag_protocol = IPPROTO_TCP,
                 .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    copy_end(&theirs, question.body.id.idiag_src, &question.body.id.idiag_sport);
    copy_end(&ours, question.body.id.idiag_dst, &question.body.id.idiag_dport);

    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0) {
        return false;
    }
    bool is_found = send(kernel, &question, sizeof question, 0) > 0 &&
                    recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                    answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    *owner = answer.body.idiag_uid;
    return is_found;
}

bool socket_peer_is_service(int connection)
{
    uid_t owner = 0;
    return find_owner(connection, &owner) && owner != 0 && owner != geteuid() &&
           (owner < FIRST_PERSON || (owner >= FIRST_DYNAMIC_USER && owner <= NOBODY));
}
