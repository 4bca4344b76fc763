/* Files that the build copies into a program, so that it needs nothing beside it. */
#ifndef GEMMWATCH_EMBEDDED_H
#define GEMMWATCH_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *name; /* relative to the directory that was embedded */
    const char *data; /* followed by a NUL that size_bytes does not count */
    size_t size_bytes;
} EmbeddedFile;

/* Tables come from deploy/embed.sh, sorted by name and ending with a NULL name. */
const EmbeddedFile *embedded_find(const EmbeddedFile *table, const char *name);

#endif
