/* The hashes that stored things are found by. Changing one would orphan what is stored. */
#ifndef SERVER_STORE_DIGEST_H
#define SERVER_STORE_DIGEST_H

#include "gemmwatch/case.h"

#include <nettle/sha2.h>

/* SHA-256. Nettle's uses the processor's instructions for it, and GLib's does not. */
typedef struct sha256_ctx Digest;

Digest digest_new(void);

/* Each part ends with a NUL, so that no two lists of parts run together. NULL is like "". */
void digest_add(Digest *digest, const char *part);

/* The first 16 bytes in hex, which PostgreSQL reads as a uuid. */
char *digest_finish(Digest *digest);

/* The same bytes as they are, which is a uuid's binary form. */
typedef struct {
    guint8 bytes[16];
} Hash;

Hash digest_of_case(const Case *subject);

/* As a part that is its hex digits. */
void digest_add_hash(Digest *digest, const Hash *hash);

#endif
