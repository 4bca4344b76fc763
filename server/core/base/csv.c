#include "gemmwatch/csv.h"

#include "gemmwatch/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/*
 * A spreadsheet would run a cell that starts with one of these as a formula. The apostrophe that
 * stops it is dropped on import, so text that starts with one needs another.
 */
bool csv_needs_guard(const char *text)
{
    return text != NULL && text[0] != '\0' && strchr("=+-@\t\r\n' ", text[0]) != NULL;
}

void csv_add_cell(GString *out, const char *text, bool is_guarded)
{
    size_t start = out->len;
    if (is_guarded) {
        g_string_append_c(out, '\'');
    }
    if (text != NULL) {
        text_append(out, text, strlen(text));
    }
    if (text != NULL && strpbrk(out->str + start, ",\"\r\n") != NULL) {
        g_autofree char *cell = g_strdup(out->str + start);
        size_t quoted_bytes = csv_write(NULL, 0, cell, strlen(cell));
        g_string_set_size(out, start + quoted_bytes);
        csv_write(out->str + start, quoted_bytes, cell, strlen(cell));
    }
    text_append(out, ",", 1);
}

void csv_add_text(GString *out, const char *text)
{
    csv_add_cell(out, text, csv_needs_guard(text));
}

void csv_add_number(GString *out, double number)
{
    char text[NUMBER_TEXT_BYTES];
    if (isfinite(number)) {
        text_from_number(number, text);
        text_append(out, text, strlen(text));
    }
    text_append(out, ",", 1);
}

void csv_end_line(GString *out)
{
    out->str[out->len - 1] = '\n';
}
