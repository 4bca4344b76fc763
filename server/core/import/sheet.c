#include "sheet.h"

#include "delimited.h"

#include <string.h>

void sheet_clear(Sheet *sheet)
{
    g_clear_pointer(&sheet->keys, g_ptr_array_unref);
    g_clear_pointer(&sheet->cells, g_ptr_array_unref);
}

static bool ends_empty(const GPtrArray *cells)
{
    return cells->len > 0 && *(const char *)cells->pdata[cells->len - 1] == '\0';
}

void sheet_set_header(Sheet *sheet, const char *line)
{
    sheet_clear(sheet);
    sheet->separator = delimited_separator(line);
    sheet->keys = delimited_split(line, sheet->separator);
    while (sheet->keys != NULL && ends_empty(sheet->keys)) {
        g_ptr_array_remove_index(sheet->keys, sheet->keys->len - 1);
    }
    for (guint i = 0; sheet->keys != NULL && i < sheet->keys->len; i++) {
        g_autofree char *heading = sheet->keys->pdata[i];
        sheet->keys->pdata[i] = text_letters_and_digits(heading);
    }
}

void sheet_set_row(Sheet *sheet, GPtrArray *cells)
{
    g_clear_pointer(&sheet->cells, g_ptr_array_unref);
    sheet->cells = cells;
    sheet->decimal_mark = 0;
    for (guint i = 0; i < cells->len && sheet->decimal_mark != '.'; i++) {
        char mark = delimited_decimal_mark(cells->pdata[i]);
        if (mark != 0) {
            sheet->decimal_mark = mark;
        }
    }
}

bool sheet_read_row(Sheet *sheet, const char *line, Import *import)
{
    const char *separator = sheet->keys != NULL ? strchr(line, sheet->separator) : NULL;
    if (separator == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) cells = delimited_split(line, sheet->separator);
    if (cells == NULL) {
        import_warn(import, import->line_number, "skipped: a double quote is out of place");
        return false;
    }
    while (cells->len > sheet->keys->len && ends_empty(cells)) {
        g_ptr_array_remove_index(cells, cells->len - 1);
    }
    if (cells->len == sheet->keys->len) {
        sheet_set_row(sheet, g_steal_pointer(&cells));
        return true;
    }
    bool is_prose = separator[1] == ' ' && cells->len < sheet->keys->len / 2;
    if (cells->len > 0 && !is_prose) {
        import_warn(import, import->line_number, "skipped: it has %u columns, and the header %u",
                    cells->len, sheet->keys->len);
    }
    return false;
}

const char *sheet_text(const Sheet *sheet, const char *key)
{
    guint position = 0;
    if (!g_ptr_array_find_with_equal_func(sheet->keys, key, g_str_equal, &position) ||
        position >= sheet->cells->len) {
        return NULL;
    }
    const char *text = sheet->cells->pdata[position];
    return text[0] != '\0' ? text : NULL;
}

double sheet_count(const Sheet *sheet, const char *key)
{
    const char *text = sheet_text(sheet, key);
    double count = NAN;
    return text != NULL && delimited_count(text, &count) ? count : NAN;
}

Printed sheet_number(const Sheet *sheet, const char *key)
{
    const char *text = sheet_text(sheet, key);
    if (text == NULL) {
        return PRINTED_NONE;
    }
    /* Tools group no digits, so a mark is a decimal one unless the row shows the other to be. */
    char mark = strchr(text, ',') != NULL ? ',' : '.';
    if (mark == ',' && sheet->separator != ';' &&
        (sheet->decimal_mark == '.' || (sheet->separator == ',' && sheet->decimal_mark == 0))) {
        mark = '.';
    } else if (mark == '.' && sheet->separator != ',' && sheet->decimal_mark == ',') {
        mark = ',';
    }
    Printed number = {0};
    return delimited_number_with(text, mark, &number) ? number : PRINTED_NONE;
}

bool sheet_is(const Sheet *sheet, const char *key, const char *word)
{
    const char *text = sheet_text(sheet, key);
    return text != NULL && g_ascii_strcasecmp(text, word) == 0;
}
