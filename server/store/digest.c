#include "digest.h"

#include <nettle/base16.h>
#include <string.h>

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

static Hash finish(Digest *digest)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_digest(digest, sizeof bytes, bytes);
    Hash hash;
    memcpy(&hash, bytes, sizeof hash);
    return hash;
}

char *digest_finish(Digest *digest)
{
    Hash hash = finish(digest);
    char *text = g_malloc0(2 * sizeof hash + 1);
    base16_encode_update(text, sizeof hash, hash.bytes);
    return text;
}

Hash digest_of_case(const Case *subject)
{
    Digest digest = digest_new();
    g_autofree char *key = case_key(subject);
    digest_add(&digest, key);
    return finish(&digest);
}

void digest_add_hash(Digest *digest, const Hash *hash)
{
    char text[2 * sizeof *hash + 1] = "";
    base16_encode_update(text, sizeof *hash, hash->bytes);
    digest_add(digest, text);
}
