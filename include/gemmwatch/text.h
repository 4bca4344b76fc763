/* Strings: numbers and times as text, text from outside, and text for a terminal. */
#ifndef GEMMWATCH_TEXT_H
#define GEMMWATCH_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Beyond this a double, and so JSON as most programs read it, no longer holds every integer. */
#define EXACT_INTEGER_MAX 9007199254740991.0

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    NUMBER_TEXT_BYTES = 32
};

/* Writes the shortest text that reads back as exactly `number`, and returns `buffer`. */
const char *text_from_number(double number, char buffer[NUMBER_TEXT_BYTES]);

/* The whole of `text` must be a finite decimal number. */
bool text_to_number(const char *text, double *number);
bool text_to_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *integer);

/* ISO 8601 with a zone, to microseconds since 1970, and back in UTC. */
bool text_to_time(const char *text, int64_t *time_us, GError **error);
char *text_from_time(int64_t time_us);

/* Zeroed, it is UTF-8 with no way to choose another. */
typedef struct {
    const char *name;   /* as iconv knows it; NULL for UTF-8 */
    const char *option; /* how the user names another, for messages: "--encoding NAME" */
} Encoding;

/* Turns a file's bytes into tidy UTF-8. It refuses NUL, and whatever is not in that encoding. */
char *text_decode(const char *bytes, size_t size_bytes, Encoding encoding, GError **error);

/* Whether these are the first bytes of a tar archive, which text_decode refuses. */
bool text_is_tar(const char *bytes, size_t size_bytes);

/* Leaves UTF-8 with "\n" line ends, and with no colour codes or byte order marks. */
void text_tidy(char *text);

/* Columns that `text` takes in a terminal, where a Chinese character takes two. */
size_t text_width(const char *text);

/* A copy with control characters turned into spaces, so that it cannot drive a terminal. */
char *text_printable(const char *text);

/* A printable copy, cut short, for quoting what a user sent in an error message. */
char *text_excerpt(const char *text);

/* Lower case, with nothing else: "Forward Time (ms)" is "forwardtimems". */
char *text_letters_and_digits(const char *text);

/* Frees `*owner` and stores a copy of `text`, which may be NULL. */
void text_replace(char **owner, const char *text);

/* Appends a formatted string to an array that owns its strings. A NULL array discards it. */
void text_list_add(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
void text_list_add_once(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool text_list_contains(const GPtrArray *list, const char *text);
void text_list_sort(GPtrArray *list); /* by bytes */
char *text_list_join(const GPtrArray *list, const char *separator);

/* "s" unless `count` is one. */
const char *text_plural(size_t count);

/* The same as g_string_append_len, which GLib makes inline only from 2.76. */
static inline void text_append(GString *out, const char *text, size_t size_bytes)
{
    if (out->len + size_bytes >= out->allocated_len) {
        g_string_append_len(out, text, (gssize)size_bytes);
        return;
    }
    *(char *)mempcpy(out->str + out->len, text, size_bytes) = '\0';
    out->len += size_bytes;
}

/* For short names in inner loops, where calling strcmp costs more than comparing. */
static inline bool text_equal(const char *left, const char *right)
{
    while (*left == *right && *left != '\0') {
        left++;
        right++;
    }
    return *left == *right;
}

/* Likewise in place of g_strv_contains. */
static inline bool text_is_among(const char *const *names, const char *text)
{
    while (*names != NULL && !text_equal(*names, text)) {
        names++;
    }
    return *names != NULL;
}

#endif
