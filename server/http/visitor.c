/* Where a request really comes from: this machine, a trusted proxy's user, or anywhere. */
#include "exchange.h"

#include <string.h>

#define LOOPBACK_HOST                                                                              \
    "^(([\\w-]+\\.)*localhost\\.?|127(\\.\\d+){1,3}|0\\.0\\.0\\.0|\\[::1?\\])(:\\d+)?$"

bool exchange_is_forwarded(const Exchange *exchange)
{
    static const char *const names[] = {
        "Forwarded",         "Via",
        "X-Forwarded-For",   "X-Forwarded-Host",
        "X-Forwarded-Proto", "X-Forwarded-User",
        "X-Real-IP",         "CF-Connecting-IP",
        "True-Client-IP",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (exchange_header(exchange, names[i]) != NULL) {
            return true;
        }
    }
    return false;
}

/* Another name is a proxy's, or that of a site which has pointed its own name at 127.0.0.1. */
static bool names_loopback(const char *host)
{
    static GRegex *regex;
    if (g_once_init_enter(&regex)) {
        g_once_init_leave(&regex,
                          g_regex_new(LOOPBACK_HOST, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    }
    return host != NULL && g_regex_match(regex, host, 0, NULL);
}

/*
 * A proxy need not announce itself. By default nginx adds no header and rewrites Host, but it
 * speaks HTTP/1.0; and like one that only relays bytes, it runs under a service's account.
 */
static bool is_local(const Exchange *exchange)
{
    return peer_is_loopback(exchange->peer) && !exchange_is_forwarded(exchange) &&
           !exchange->is_http_1_0 &&
           names_loopback(exchange_header(exchange, MHD_HTTP_HEADER_HOST)) &&
           !peer_is_service(exchange->peer);
}

/* The address alone would not do, since every user of the proxy's machine has it. */
static bool is_from_proxy(const Exchange *exchange, const TrustedProxy *proxy)
{
    const char *secret = exchange_header(exchange, PROXY_SECRET_HEADER);
    if (secret == NULL ||
        !g_strv_contains((const char *const *)proxy->addresses, peer_address(exchange->peer))) {
        return false;
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return g_str_equal(hash, proxy->secret_hash);
}

typedef struct {
    const char *name;
    const char *value;
    int count;
} HeaderSearch;

static enum MHD_Result note_header(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                   const char *name, G_GNUC_UNUSED size_t name_bytes,
                                   const char *value, size_t value_bytes)
{
    HeaderSearch *search = data;
    if (g_ascii_strcasecmp(name, search->name) == 0) {
        search->count++;
        search->value =
            value_bytes > 0 && g_utf8_validate_len(value, value_bytes, NULL) ? value : NULL;
    }
    return MHD_YES;
}

/* Of two, one may be the client's own, which the proxy failed to drop. */
static const char *only_header(const Exchange *exchange, const char *name)
{
    HeaderSearch search = {.name = name};
    if (name != NULL) {
        MHD_get_connection_values_n(exchange->connection, MHD_HEADER_KIND, note_header, &search);
    }
    return search.count == 1 ? search.value : NULL;
}

void exchange_identify(const Exchange *exchange, Visitor *visitor)
{
    const TrustedProxy *proxy = &exchange->site->settings->proxy;
    if (proxy->addresses == NULL) {
        visitor->is_local = is_local(exchange);
    } else if (is_from_proxy(exchange, proxy)) {
        visitor->user = only_header(exchange, proxy->user_header);
        visitor->groups = only_header(exchange, proxy->groups_header);
    }
}
