#include "gemmwatch/proof.h"

#include <netdb.h>

#define MAPPED_IPV4_PREFIX "::ffff:"

char *proof_of_text(const char *secret, const char *text, size_t size_bytes)
{
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
                                   (const guchar *)text, size_bytes);
}

/* A server that listens on [::] sees an IPv4 address with a prefix that its client does not. */
static void append_end(GString *text, const struct sockaddr_storage *end)
{
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((const struct sockaddr *)end, sizeof *end, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    size_t skipped = g_str_has_prefix(host, MAPPED_IPV4_PREFIX) ? strlen(MAPPED_IPV4_PREFIX) : 0;
    g_string_append_printf(text, "%s %s\n", host + skipped, port);
}

/* Machines and containers may share a home, and so a token, and each has a 127.0.0.1 of its own. */
static void append_network(GString *text)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_autofree char *network = g_file_read_link("/proc/self/ns/net", NULL);
    g_string_append_printf(text, "%s %s\n", boot != NULL ? boot : g_get_host_name(),
                           network != NULL ? network : "");
}

char *proof_for_connection(const char *secret, const char *challenge, const ConnectionEnds *ends)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_network(text);
    append_end(text, &ends->client);
    append_end(text, &ends->server);
    g_string_append(text, challenge);
    return proof_of_text(secret, text->str, text->len);
}

bool proof_matches(const char *given, const char *expected)
{
    if (given == NULL || strlen(given) != strlen(expected)) {
        return false;
    }
    unsigned difference = 0;
    for (size_t i = 0; expected[i] != '\0'; i++) {
        difference |= (unsigned char)given[i] ^ (unsigned char)expected[i];
    }
    return difference == 0;
}
