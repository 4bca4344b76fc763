#include "gemmwatch/table.h"

#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>
#include <string.h>

enum {
    GAP_COLUMNS = 2,
    FACT_HEADING_COLUMNS = 13,
};

typedef struct {
    char *group;
    char *title;
    Alignment alignment;
    size_t cell_width; /* of the widest cell; 0 hides the column */
} Column;

struct Table {
    GArray *columns;
    GPtrArray *cells;
};

static void column_clear(gpointer data)
{
    Column *column = data;
    g_free(column->group);
    g_free(column->title);
}

Table *table_new(void)
{
    Table *table = g_new0(Table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(table->columns, column_clear);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static Column *column_at(const Table *table, guint position)
{
    return &g_array_index(table->columns, Column, position);
}

void table_add_column(Table *table, const char *group, const char *title, Alignment alignment)
{
    Column column = {g_strdup(group), g_strdup(title), alignment, 0};
    g_array_append_val(table->columns, column);
}

void table_add(Table *table, const char *text)
{
    char *cell = text_printable(text != NULL ? text : "");
    Column *column = column_at(table, table->cells->len % table->columns->len);
    column->cell_width = MAX(column->cell_width, text_width(cell));
    g_ptr_array_add(table->cells, cell);
}

void table_add_printf(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, text);
}

static size_t column_width(const Column *column)
{
    return MAX(column->cell_width, text_width(column->title));
}

static void append_spaces(GString *out, size_t count)
{
    g_string_append_printf(out, "%*s", (int)count, "");
}

static void append_padded(GString *out, const char *text, const Column *column)
{
    size_t padding = column_width(column) - text_width(text);
    append_spaces(out, column->alignment == ALIGN_RIGHT ? padding : 0);
    g_string_append(out, text);
    append_spaces(out, (column->alignment == ALIGN_LEFT ? padding : 0) + GAP_COLUMNS);
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ') {
        g_string_truncate(out, out->len - 1);
    }
    g_string_append_c(out, '\n');
}

/* Each group's name starts over its first column, and a rule runs on to the end of its last. */
static void write_group_line(const Table *table, GString *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *previous_group = NULL;
    size_t start = 0;
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = column_at(table, i);
        if (column->cell_width == 0) {
            continue;
        }
        if (column->group != NULL && g_strcmp0(column->group, previous_group) != 0) {
            append_spaces(line, start > line->len ? start - line->len : 0);
            g_string_append_printf(line, "%s ", column->group);
        }
        start += column_width(column) + GAP_COLUMNS;
        while (column->group != NULL && line->len < start - GAP_COLUMNS) {
            g_string_append_c(line, '-');
        }
        previous_group = column->group;
    }
    if (line->len > 0) {
        g_string_append(out, line->str);
        end_line(out);
    }
}

/* Row -1 is the titles. */
static const char *cell_text(const Table *table, int row, guint column)
{
    return row < 0 ? column_at(table, column)->title
                   : table->cells->pdata[(guint)row * table->columns->len + column];
}

static int row_count(const Table *table)
{
    return (int)(table->cells->len / table->columns->len);
}

void table_write_text(const Table *table, GString *out)
{
    write_group_line(table, out);
    for (int row = -1; row < row_count(table); row++) {
        for (guint i = 0; i < table->columns->len; i++) {
            if (column_at(table, i)->cell_width > 0) {
                append_padded(out, cell_text(table, row, i), column_at(table, i));
            }
        }
        end_line(out);
    }
}

void markdown_append_text(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text);
    for (const char *at = printable; *at != '\0'; at++) {
        bool is_inside_word = at > printable && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]<>|&~$@#", *at) != NULL || (*at == '_' && !is_inside_word)) {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *at);
    }
}

static void write_markdown_rule(const Table *table, GString *out)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (column_at(table, i)->cell_width > 0) {
            g_string_append(out,
                            column_at(table, i)->alignment == ALIGN_RIGHT ? "| --: " : "| --- ");
        }
    }
    g_string_append(out, "|\n");
}

void table_write_markdown(const Table *table, GString *out)
{
    for (int row = -1; row < row_count(table); row++) {
        for (guint i = 0; i < table->columns->len; i++) {
            const Column *column = column_at(table, i);
            if (column->cell_width == 0) {
                continue;
            }
            g_string_append(out, "| ");
            if (row < 0 && column->group != NULL) {
                g_string_append_printf(out, "%s: ", column->group);
            }
            markdown_append_text(out, cell_text(table, row, i));
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
        if (row < 0) {
            write_markdown_rule(table, out);
        }
    }
}

Table *table_with_titles(const char *first, ...)
{
    Table *table = table_new();
    va_list arguments;
    va_start(arguments, first);
    for (const char *title = first; title != NULL; title = va_arg(arguments, const char *)) {
        bool is_right = title[0] == '>';
        table_add_column(table, NULL, title + is_right, is_right ? ALIGN_RIGHT : ALIGN_LEFT);
    }
    va_end(arguments);
    return table;
}

void table_add_number(Table *table, double number, int decimals, const char *suffix)
{
    g_autofree char *text =
        isnan(number) ? NULL : g_strdup_printf("%.*f%s", decimals, number, suffix);
    table_add(table, text);
}

void table_add_seconds(Table *table, double time_s)
{
    g_autofree char *time = isnan(time_s) ? NULL : unit_format_seconds(time_s);
    table_add(table, time);
}

void table_add_percent(Table *table, double fraction)
{
    table_add_number(table, 100 * fraction, 1, "%");
}

void table_add_change(Table *table, double fraction)
{
    g_autofree char *percent = isnan(fraction) ? NULL : g_strdup_printf("%+.1f%%", 100 * fraction);
    table_add(table, percent);
}

void table_write_fact(GString *out, const char *heading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(text);
    g_string_append_printf(out, "%-*s%s\n", FACT_HEADING_COLUMNS, heading != NULL ? heading : "",
                           printable);
}
