#include "digest.h"

#include <string.h>

enum {
    UUID_HEX_DIGITS = 32
};

GChecksum *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

void digest_add(GChecksum *digest, const char *part)
{
    const char *text = part != NULL ? part : "";
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

char *digest_finish(GChecksum *digest)
{
    return g_strndup(g_checksum_get_string(digest), UUID_HEX_DIGITS);
}
