/* gzip, for bodies and answers. */
#ifndef SERVER_HTTP_GZIP_H
#define SERVER_HTTP_GZIP_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    GZIP_WHOLE,
    GZIP_DAMAGED,
    GZIP_TOO_LARGE,
} GzipOutcome;

typedef void GzipReader(void *data, const char *bytes, size_t size_bytes);

bool gzip_is_packed(const GString *bytes);

/* Hands the content to `reader` in pieces, and stops once that is over `max_bytes`. */
GzipOutcome gzip_unpack(const GString *packed, size_t max_bytes, GzipReader *reader, void *data);

/* `level` is zlib's: 1 is the quickest, and 9 the smallest. */
GString *gzip_pack(const char *bytes, size_t size_bytes, int level);

#endif
