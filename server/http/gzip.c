#include "gzip.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

enum {
    PIECE_BYTES = 32768,
    WINDOW_BITS = 16 + MAX_WBITS, /* the 16 asks for gzip's header */
    MEMORY_LEVEL = 8,
};

bool gzip_is_packed(const GString *bytes)
{
    return bytes->len >= 2 && memcmp(bytes->str, "\x1F\x8B", 2) == 0;
}

GzipOutcome gzip_unpack(const GString *packed, size_t max_bytes, GzipReader *reader, void *data)
{
    z_stream stream = {.next_in = (const Bytef *)packed->str, .avail_in = (uInt)packed->len};
    size_t total_bytes = 0;
    int status = inflateInit2(&stream, WINDOW_BITS);
    while (status == Z_OK && total_bytes <= max_bytes) {
        char piece[PIECE_BYTES];
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        reader(data, piece, sizeof piece - stream.avail_out);
        total_bytes += sizeof piece - stream.avail_out;

        /* A file that was appended to has several members. */
        if (status == Z_STREAM_END && stream.avail_in > 0) {
            status = inflateReset(&stream);
        }
    }
    inflateEnd(&stream);
    if (total_bytes > max_bytes) {
        return GZIP_TOO_LARGE;
    }
    return status == Z_STREAM_END ? GZIP_WHOLE : GZIP_DAMAGED;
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
