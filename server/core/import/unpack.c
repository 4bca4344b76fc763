/* Logs as they are archived, or as a crash leaves them, turned into text. */
#include "source.h"

#include "gemmwatch/gzip.h"

#include <string.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

enum {
    UNPACKED_MAX_MIB = 256,
    BYTES_PER_HOLE_MIN = 64, /* anything more damaged is not text at all */
};

static GString *gunzip(const char *bytes, size_t size_bytes, GPtrArray *warnings, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    GzipOutcome outcome =
        gzip_unpack(bytes, size_bytes, (size_t)UNPACKED_MAX_MIB << 20, gzip_collect, out);
    if (outcome.end == GZIP_STOPPED) {
        error_set(error, ERROR_TOO_LARGE,
                  "this gzip file holds more than %d MiB; unpack it, and pipe it to gemmwatch",
                  UNPACKED_MAX_MIB);
        return NULL;
    }
    const char *last_line_end = memrchr(out->str, '\n', out->len);
    if (outcome.end == GZIP_CUT_OFF && last_line_end != NULL) {
        g_string_truncate(out, (size_t)(last_line_end - out->str) + 1);
        text_list_add(warnings, "the gzip file is cut off; its whole lines were read");
    } else if (outcome.end != GZIP_FINISHED) {
        error_set(error, ERROR_INVALID_INPUT, "this gzip file is damaged or cut off");
        return NULL;
    } else if (outcome.unread_bytes > 0) {
        text_list_add(warnings, "%zu bytes after the gzip data were not read",
                      outcome.unread_bytes);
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
    if (gzip_is_packed(bytes, size_bytes)) {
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
