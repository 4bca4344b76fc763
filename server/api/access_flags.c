#include "access_flags.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <arpa/inet.h>
#include <string.h>

#define USER_HEADER_DEFAULT "X-Forwarded-User"
#define SECRET_VARIABLE "GEMMWATCH_PROXY_SECRET"

enum {
    NOT_GIVEN = -1,
    SECRET_MIN_BYTES = 16,
};

void access_flags_add(AccessFlags *flags, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"private", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &flags->is_public,
         "Ask for a token for reads from this machine too", NULL},
        {"public", 0, 0, G_OPTION_ARG_NONE, &flags->is_public,
         "Let anyone read the public projects, from anywhere", NULL},
        {"trusted-proxy", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->proxy.addresses,
         "Believe this proxy about who is signed in (repeatable)", "ADDRESS"},
        {"user-header", 0, 0, G_OPTION_ARG_STRING, &flags->proxy.user_header,
         "Where it names the user (default " USER_HEADER_DEFAULT ")", "NAME"},
        {"groups-header", 0, 0, G_OPTION_ARG_STRING, &flags->proxy.groups_header,
         "Where it lists the user's groups (default nowhere)", "NAME"},
        {0},
    };
    flags->is_public = NOT_GIVEN;
    g_option_context_add_main_entries(context, entries, NULL);
}

static bool respell_address(char **address, GError **error)
{
    int family = strchr(*address, ':') != NULL ? AF_INET6 : AF_INET;
    struct in6_addr bytes;
    char text[INET6_ADDRSTRLEN];
    if (inet_pton(family, *address, &bytes) != 1) {
        return error_invalid(
            error, "--trusted-proxy takes an IP address, such as 127.0.0.1, not \"%s\"", *address);
    }
    text_replace(address, inet_ntop(family, &bytes, text, sizeof text));
    return true;
}

static bool read_proxy(TrustedProxy *proxy, GError **error)
{
    if (proxy->addresses == NULL) {
        return (proxy->user_header == NULL && proxy->groups_header == NULL) ||
               error_invalid(error, "--user-header and --groups-header need --trusted-proxy");
    }
    for (char **address = proxy->addresses; *address != NULL; address++) {
        if (!respell_address(address, error)) {
            return false;
        }
    }
    g_autofree char *secret = g_strdup(g_getenv(SECRET_VARIABLE));
    if (secret == NULL || strlen(g_strstrip(secret)) < SECRET_MIN_BYTES) {
        return error_invalid(
            error,
            "--trusted-proxy needs a secret of at least %d characters in " SECRET_VARIABLE
            ", which the proxy sends in the header " PROXY_SECRET_HEADER
            "; otherwise anyone on its machine could pass for it",
            SECRET_MIN_BYTES);
    }
    proxy->secret_hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    if (proxy->user_header == NULL) {
        proxy->user_header = g_strdup(USER_HEADER_DEFAULT);
    }
    return true;
}

bool access_flags_read(AccessFlags *flags, Openness *openness, GError **error)
{
    *openness = flags->is_public == NOT_GIVEN ? OPEN_TO_THIS_MACHINE
                : flags->is_public            ? OPEN_TO_ALL
                                              : OPEN_TO_NONE;
    return read_proxy(&flags->proxy, error);
}

void access_flags_clear(AccessFlags *flags)
{
    g_strfreev(flags->proxy.addresses);
    g_free(flags->proxy.secret_hash);
    g_free(flags->proxy.user_header);
    g_free(flags->proxy.groups_header);
}
