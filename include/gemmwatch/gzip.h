/* gzip in memory, for archived logs, requests' bodies and answers. */
#ifndef GEMMWATCH_GZIP_H
#define GEMMWATCH_GZIP_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    GZIP_FINISHED,
    GZIP_STOPPED, /* past the limit, with more to come */
    GZIP_CUT_OFF,
    GZIP_DAMAGED,
} GzipEnd;

typedef struct {
    GzipEnd end;
    size_t unread_bytes; /* once it has finished, what follows the gzip data */
} GzipOutcome;

typedef void GzipReader(void *data, const char *bytes, size_t size_bytes);

/* Bytes that come in pieces. `next` gives 0 at their end, and a piece lasts until it is called. */
typedef struct {
    size_t (*next)(void *data, const char **bytes);
    void *data;
} ByteSource;

/* Appends to the GString in `data`. */
GzipReader gzip_collect;

bool gzip_is_packed(const void *bytes, size_t size_bytes);

/* Hands the content to `reader` in pieces, the last of which may take it past `max_bytes`. */
GzipOutcome gzip_unpack(const char *packed, size_t size_bytes, size_t max_bytes, GzipReader *reader,
                        void *data);

/* The same for a file that goes on in `rest`, unless that is NULL. */
GzipOutcome gzip_unpack_stream(const char *packed, size_t size_bytes, const ByteSource *rest,
                               size_t max_bytes, GzipReader *reader, void *data);

/* Refuses all but a whole file with nothing after it, since the rest could hold anything. */
bool gzip_check_whole(GzipOutcome outcome, GError **error);

/* `level` is zlib's: 1 is the quickest, and 9 the smallest. */
GString *gzip_pack(const char *bytes, size_t size_bytes, int level);

#endif
