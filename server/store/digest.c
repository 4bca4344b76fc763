#include "digest.h"

#include <nettle/base16.h>
#include <string.h>

enum {
    UUID_BYTES = 16
};

Digest digest_new(void)
{
    Digest digest;
    sha256_init(&digest);
    return digest;
}

void digest_add(Digest *digest, const char *part)
{
    const char *text = part != NULL ? part : "";
    sha256_update(digest, strlen(text) + 1, (const uint8_t *)text);
}

char *digest_finish(Digest *digest)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_digest(digest, sizeof bytes, bytes);
    char *text = g_malloc0(2 * UUID_BYTES + 1);
    base16_encode_update(text, UUID_BYTES, bytes);
    return text;
}

char *digest_of_case(const Case *subject)
{
    Digest digest = digest_new();
    g_autofree char *key = case_key(subject);
    digest_add(&digest, key);
    return digest_finish(&digest);
}
