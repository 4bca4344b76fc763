/* The flags that say who may read with no token, and which proxy signs people in. */
#ifndef SERVER_API_ACCESS_FLAGS_H
#define SERVER_API_ACCESS_FLAGS_H

#include "api.h"

typedef struct {
    gboolean
        is_public; /* by the last of --public and --private, so that an image's can be undone */
    TrustedProxy proxy;
} AccessFlags;

void access_flags_add(AccessFlags *flags, GOptionContext *context);

/* After parsing: checks them, and completes `flags->proxy`. */
bool access_flags_read(AccessFlags *flags, Openness *openness, GError **error);
void access_flags_clear(AccessFlags *flags);

#endif
