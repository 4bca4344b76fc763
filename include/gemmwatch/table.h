/* Columns of text, lined up for a terminal or written as Markdown. Cells may hold anything. */
#ifndef GEMMWATCH_TABLE_H
#define GEMMWATCH_TABLE_H

#include <glib.h>

typedef struct Table Table;

typedef enum {
    ALIGN_LEFT,
    ALIGN_RIGHT,
} Alignment;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* `group` heads neighbouring columns that share it, and may be NULL. */
void table_add_column(Table *table, const char *group, const char *title, Alignment alignment);

/* Columns in no group. A title that starts with ">" is aligned right, and shown without it. */
Table *table_with_titles(const char *first, ...) G_GNUC_NULL_TERMINATED;

/* Cells fill a row from the left, then start the next. A column of empty cells is not written. */
void table_add(Table *table, const char *text);
void table_add_printf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A number with its suffix, a time, or a fraction as a percentage; an empty cell for NAN. */
void table_add_number(Table *table, double number, int decimals, const char *suffix);
void table_add_seconds(Table *table, double time_s);
void table_add_percent(Table *table, double fraction);
void table_add_change(Table *table, double fraction); /* with its sign */

void table_write_text(const Table *table, GString *out);
void table_write_markdown(const Table *table, GString *out);

/* One line, with the text in a column beside its heading. A NULL heading continues the last. */
void table_write_fact(GString *out, const char *heading, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Appends text so that Markdown shows it as it is. */
void markdown_append_text(GString *out, const char *text);

#endif
