#include "gemmwatch/gzip.h"

#include "gemmwatch/error.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

enum {
    PIECE_BYTES = 65536,
    WINDOW_BITS = 16 + MAX_WBITS, /* the 16 asks for gzip's header */
    MEMORY_LEVEL = 8,
};

void gzip_collect(void *data, const char *bytes, size_t size_bytes)
{
    g_string_append_len(data, bytes, (gssize)size_bytes);
}

bool gzip_is_packed(const void *bytes, size_t size_bytes)
{
    return size_bytes >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0;
}

static GzipEnd end_of(int status)
{
    switch (status) {
    case Z_STREAM_END:
        return GZIP_FINISHED;
    case Z_OK:
        return GZIP_STOPPED;
    case Z_BUF_ERROR:
        return GZIP_CUT_OFF;
    default:
        return GZIP_DAMAGED;
    }
}

static bool has_input(z_stream *stream, const ByteSource *rest)
{
    if (stream->avail_in == 0 && rest != NULL) {
        const char *bytes = NULL;
        stream->avail_in = (uInt)rest->next(rest->data, &bytes);
        stream->next_in = (const Bytef *)bytes;
    }
    return stream->avail_in > 0;
}

/* A piece may end between the two bytes that start a member. */
static bool has_next_member(z_stream *stream, const ByteSource *rest)
{
    return has_input(stream, rest) &&
           (gzip_is_packed(stream->next_in, stream->avail_in) ||
            (rest != NULL && stream->avail_in == 1 && stream->next_in[0] == 0x1F));
}

GzipOutcome gzip_unpack(const char *packed, size_t size_bytes, size_t max_bytes, GzipReader *reader,
                        void *data)
{
    return gzip_unpack_stream(packed, size_bytes, NULL, max_bytes, reader, data);
}

GzipOutcome gzip_unpack_stream(const char *packed, size_t size_bytes, const ByteSource *rest,
                               size_t max_bytes, GzipReader *reader, void *data)
{
    z_stream stream = {.next_in = (const Bytef *)packed, .avail_in = MIN(size_bytes, G_MAXUINT)};
    size_t total_bytes = 0;
    int status = inflateInit2(&stream, WINDOW_BITS);
    while (status == Z_OK && total_bytes <= max_bytes) {
        char piece[PIECE_BYTES];
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        has_input(&stream, rest);
        status = inflate(&stream, Z_NO_FLUSH);
        reader(data, piece, sizeof piece - stream.avail_out);
        total_bytes += sizeof piece - stream.avail_out;

        /* A file that was appended to has several members. */
        if (status == Z_STREAM_END && has_next_member(&stream, rest)) {
            status = inflateReset(&stream);
        }
    }
    inflateEnd(&stream);
    return (GzipOutcome){end_of(status), stream.avail_in};
}

bool gzip_check_whole(GzipOutcome outcome, GError **error)
{
    if (outcome.end != GZIP_FINISHED) {
        return error_invalid(error, "this gzip file is %s; copy or pack it again",
                             outcome.end == GZIP_CUT_OFF ? "cut off" : "damaged");
    }
    return outcome.unread_bytes == 0 ||
           error_invalid(error,
                         "this gzip file is damaged or cut off: its last %zu bytes are not gzip",
                         outcome.unread_bytes);
}

GString *gzip_pack(const char *bytes, size_t size_bytes, int level)
{
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)size_bytes};
    if (deflateInit2(&stream, level, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
        g_error("zlib could not start");
    }
    stream.avail_out = (uInt)deflateBound(&stream, size_bytes);
    GString *packed = g_string_sized_new(stream.avail_out);
    stream.next_out = (Bytef *)packed->str;
    deflate(&stream, Z_FINISH);
    g_string_set_size(packed, stream.total_out);
    deflateEnd(&stream);
    return packed;
}
