/* Files as editors, Windows and terminals leave them, turned into plain UTF-8. */
#include "gemmwatch/text.h"

#include "gemmwatch/error.h"

#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

static bool starts_with(const char *bytes, size_t size_bytes, const char *signature)
{
    return size_bytes >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0;
}

/* Without a byte-order mark, UTF-16 shows itself by the zero half of each ASCII character. */
static const char *utf16_encoding(const char *bytes, size_t size_bytes)
{
    if (size_bytes < 4) {
        return NULL;
    }
    if (starts_with(bytes, size_bytes, "\xFF\xFE") || (bytes[0] && !bytes[1] && !bytes[3])) {
        return "UTF-16LE";
    }
    if (starts_with(bytes, size_bytes, "\xFE\xFF") || (!bytes[0] && bytes[1] && !bytes[2])) {
        return "UTF-16BE";
    }
    return NULL;
}

static size_t line_number_at(const char *bytes, const char *position)
{
    size_t line = 1;
    for (const char *at = bytes; at < position; at++) {
        line += *at == '\n';
    }
    return line;
}

static char *to_utf8(const char *bytes, size_t size_bytes, GPtrArray *warnings, GError **error)
{
    const char *utf16 = utf16_encoding(bytes, size_bytes);
    const char *invalid = NULL;
    if (utf16 == NULL && g_utf8_validate_len(bytes, size_bytes, &invalid)) {
        return g_strndup(bytes, size_bytes);
    }

    gsize written_bytes = 0;
    g_autofree char *text = g_convert(bytes, (gssize)size_bytes, "UTF-8", utf16 ? utf16 : "GBK",
                                      NULL, &written_bytes, NULL);
    if (utf16 == NULL && *invalid == '\0') {
        error_set(error, ERROR_INVALID_INPUT, "line %zu has a NUL byte, which text never does",
                  line_number_at(bytes, invalid));
        return NULL;
    }
    if (text == NULL || strlen(text) != written_bytes) {
        error_set(error, ERROR_INVALID_INPUT,
                  "line %zu is not text in UTF-8, UTF-16 or GBK; save the file as UTF-8",
                  utf16 ? 1 : line_number_at(bytes, invalid));
        return NULL;
    }
    if (utf16 == NULL) {
        text_list_add(warnings,
                      "line %zu is not UTF-8, so the file was read as GBK; if names look wrong, "
                      "save it as UTF-8",
                      line_number_at(bytes, invalid));
    }
    return g_steal_pointer(&text);
}

static const char *skip_escape_sequence(const char *escape)
{
    const char *end = escape + 2 + strspn(escape + 2, "0123456789;?");
    return g_ascii_isalpha(*end) ? end + 1 : end;
}

static void tidy_in_place(char *text)
{
    char *out = text;
    const char *at = text;
    while (*at != '\0') {
        size_t plain_bytes = strcspn(at, "\x1b\r\xEF\xC2");
        if (plain_bytes > 0) {
            memmove(out, at, plain_bytes);
            out += plain_bytes;
            at += plain_bytes;
        } else if (at[0] == '\x1b' && at[1] == '[') {
            at = skip_escape_sequence(at);
        } else if (at[0] == '\r') {
            at += strspn(at, "\r");
            at += *at == '\n';
            *out++ = '\n';
        } else if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
            /* Not only at the start: files get concatenated. */
            at += strlen(BYTE_ORDER_MARK);
        } else if (strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
            *out++ = ' ';
            at += strlen(NO_BREAK_SPACE);
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
}

char *text_decode(const char *bytes, size_t size_bytes, GPtrArray *warnings, GError **error)
{
    if (starts_with(bytes, size_bytes, "\x1F\x8B") ||
        starts_with(bytes, size_bytes, "PK\x03\x04")) {
        error_set(error, ERROR_INVALID_INPUT,
                  "this is a compressed file or a workbook; unpack it, or save it as CSV");
        return NULL;
    }
    char *text = to_utf8(size_bytes > 0 ? bytes : "", size_bytes, warnings, error);
    if (text != NULL) {
        tidy_in_place(text);
    }
    return text;
}
