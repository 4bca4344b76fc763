/* The hashes that stored things are found by. Changing one would orphan what is stored. */
#ifndef SERVER_STORE_DIGEST_H
#define SERVER_STORE_DIGEST_H

#include <glib.h>

GChecksum *digest_new(void);

/* Each part ends with a NUL, so that no two lists of parts run together. NULL is like "". */
void digest_add(GChecksum *digest, const char *part);

/* The first 16 bytes in hex, which PostgreSQL reads as a uuid. */
char *digest_finish(GChecksum *digest);

#endif
