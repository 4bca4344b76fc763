#include "gemmwatch/text.h"

#include "gemmwatch/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    EXCERPT_CHARACTERS = 60
};

bool text_to_number(const char *text, double *number)
{
    /* strtod alone would also take "nan", "0x10" and leading spaces. */
    if (text[0] == '\0' || text[strspn(text, "0123456789+-.eE")] != '\0') {
        return false;
    }
    char *end = NULL;
    double parsed = g_ascii_strtod(text, &end);
    if (*end != '\0' || !isfinite(parsed)) {
        return false;
    }
    *number = parsed;
    return true;
}

bool text_to_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *integer)
{
    gint64 parsed = 0;
    if (!g_ascii_string_to_signed(text, 10, minimum, maximum, &parsed, NULL)) {
        return false;
    }
    *integer = parsed;
    return true;
}

bool text_to_time(const char *text, int64_t *time_us, GError **error)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    g_autoptr(GDateTime) utc = time == NULL ? NULL : g_date_time_to_utc(time);
    if (utc == NULL) {
        g_autofree char *excerpt = text_excerpt(text);
        return error_invalid(error,
                             "\"%s\" is not an ISO 8601 time with a zone; write it like "
                             "2026-03-01T12:00:00Z or 2026-03-01T20:00:00+08:00",
                             excerpt);
    }
    *time_us = g_date_time_to_unix(utc) * G_USEC_PER_SEC + g_date_time_get_microsecond(utc);
    return true;
}

char *text_from_time(int64_t time_us)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, time_us);
    bool has_fraction = g_date_time_get_microsecond(time) != 0;
    g_autofree char *rest =
        g_date_time_format(time, has_fraction ? "%m-%dT%H:%M:%S.%fZ" : "%m-%dT%H:%M:%SZ");
    return g_strdup_printf("%04d-%s", g_date_time_get_year(time), rest);
}

size_t text_width(const char *text)
{
    size_t columns = 0;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character < 0x80) {
            columns++;
        } else if (!g_unichar_iszerowidth(character)) {
            columns += g_unichar_iswide(character) ? 2 : 1;
        }
    }
    return columns;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(printable, g_unichar_iscntrl(character) ? ' ' : character);
    }
    return g_string_free(printable, FALSE);
}

char *text_excerpt(const char *text)
{
    g_autofree char *start = g_strndup(text, (size_t)EXCERPT_CHARACTERS * 5);
    g_autofree char *printable = text_printable(start);
    if (g_utf8_strlen(printable, -1) <= EXCERPT_CHARACTERS) {
        return g_steal_pointer(&printable);
    }
    *g_utf8_offset_to_pointer(printable, EXCERPT_CHARACTERS) = '\0';
    return g_strconcat(printable, "...", NULL);
}

char *text_letters_and_digits(const char *text)
{
    GString *key = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++) {
        if (g_ascii_isalnum(*at)) {
            g_string_append_c(key, g_ascii_tolower(*at));
        }
    }
    return g_string_free(key, FALSE);
}

void text_replace(char **owner, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*owner);
    *owner = copy;
}

void text_list_add(GPtrArray *list, const char *format, ...)
{
    if (list == NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void text_list_add_once(GPtrArray *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!text_list_contains(list, text)) {
        text_list_add(list, "%s", text);
    }
}

bool text_list_contains(const GPtrArray *list, const char *text)
{
    for (guint i = 0; list != NULL && i < list->len; i++) {
        if (g_str_equal(list->pdata[i], text)) {
            return true;
        }
    }
    return false;
}

static int alphabetically(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void text_list_sort(GPtrArray *list)
{
    g_ptr_array_sort(list, alphabetically);
}

char *text_list_join(const GPtrArray *list, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        g_string_append(joined, i > 0 ? separator : "");
        g_string_append(joined, list->pdata[i]);
    }
    return g_string_free(joined, FALSE);
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
