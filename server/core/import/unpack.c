/* Logs as they are archived, or as a crash leaves them, turned into text. */
#include "source.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

enum {
    UNPACKED_MAX_MIB = 256,
    CHUNK_BYTES = 65536,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    BYTES_PER_HOLE_MIN = 64, /* anything more damaged is not text at all */
};

static bool is_gzip(const void *bytes, size_t size_bytes)
{
    return size_bytes >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0;
}

/* Gives Z_OK if it stopped at the limit. Files that were appended to have several members. */
static int inflate_members(z_stream *stream, GString *out)
{
    int status = Z_OK;
    while (status == Z_OK && out->len <= (size_t)UNPACKED_MAX_MIB << 20) {
        unsigned char chunk[CHUNK_BYTES];
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        status = inflate(stream, Z_NO_FLUSH);
        g_string_append_len(out, (char *)chunk, (gssize)(sizeof chunk - stream->avail_out));
        if (status == Z_STREAM_END && is_gzip(stream->next_in, stream->avail_in)) {
            status = inflateReset(stream);
        }
    }
    return status;
}

static GString *gunzip(const char *bytes, size_t size_bytes, GPtrArray *warnings, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = MIN(size_bytes, G_MAXUINT)};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    status = status == Z_OK ? inflate_members(&stream, out) : status;
    inflateEnd(&stream);
    if (status == Z_OK) {
        error_set(error, ERROR_TOO_LARGE,
                  "this gzip file holds more than %d MiB; unpack it, and pipe it to gemmwatch",
                  UNPACKED_MAX_MIB);
        return NULL;
    }
    const char *last_line_end = memrchr(out->str, '\n', out->len);
    if (status == Z_BUF_ERROR && last_line_end != NULL) {
        g_string_truncate(out, (size_t)(last_line_end - out->str) + 1);
        text_list_add(warnings, "the gzip file is cut off; its whole lines were read");
    } else if (status != Z_STREAM_END) {
        error_set(error, ERROR_INVALID_INPUT, "this gzip file is damaged or cut off");
        return NULL;
    } else if (stream.avail_in > 0) {
        text_list_add(warnings, "%u bytes after the gzip data were not read", stream.avail_in);
    }
    return g_steal_pointer(&out);
}

/* A hole within a line leaves a mark, so that a figure that it cut short no longer reads as one. */
static GString *mend_holes(const char *bytes, size_t size_bytes, GPtrArray *warnings)
{
    g_autoptr(GString) out = g_string_sized_new(size_bytes);
    const char *end = bytes + size_bytes;
    const char *hole = NULL;
    size_t hole_count = 0;
    size_t first_line_number = 1;
    for (const char *at = bytes; at < end; at = hole) {
        bool is_whole = g_utf8_validate_len(at, (size_t)(end - at), &hole);
        g_string_append_len(out, at, hole - at);
        if (is_whole) {
            break;
        }
        first_line_number += hole_count == 0 ? lines_count_ends(at, hole) : 0;
        if (++hole_count > size_bytes / BYTES_PER_HOLE_MIN) {
            return NULL;
        }
        if (out->len > 0 && out->str[out->len - 1] != '\n') {
            g_string_append(out, REPLACEMENT_CHARACTER);
        }
        do {
            hole++;
        } while (hole < end && *hole == '\0');
    }
    text_list_add(warnings,
                  "line %zu: NUL or other bytes that are not text were left out (%zu place%s in "
                  "all); results may be missing there",
                  first_line_number, hole_count, text_plural(hole_count));
    return g_steal_pointer(&out);
}

char *source_unpack(const char *bytes, size_t size_bytes, GPtrArray *warnings, GError **error)
{
    g_autoptr(GString) unpacked = NULL;
    if (is_gzip(bytes, size_bytes)) {
        unpacked = gunzip(bytes, size_bytes, warnings, error);
        if (unpacked == NULL) {
            return NULL;
        }
        bytes = unpacked->str;
        size_bytes = unpacked->len;
    }
    g_autoptr(GError) refusal = NULL;
    char *text = text_decode(bytes, size_bytes, warnings, &refusal);
    if (text != NULL) {
        return text;
    }
    g_autoptr(GString) mended = mend_holes(bytes, size_bytes, warnings);
    if (mended == NULL) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    return text_decode(mended->str, mended->len, warnings, error);
}
