/* Writing CSV. Each cell is followed by a comma, and the end of the line replaces the last. */
#ifndef GEMMWATCH_CSV_H
#define GEMMWATCH_CSV_H

#include <glib.h>
#include <stdbool.h>

/* NULL gives an empty cell, here and below. An apostrophe in front marks the cell as text. */
void csv_add_cell(GString *out, const char *text, bool is_guarded);

/* Guarded if a spreadsheet would take it for a formula. */
void csv_add_text(GString *out, const char *text);

/* Empty unless it is finite. */
void csv_add_number(GString *out, double number);
void csv_end_line(GString *out);

bool csv_needs_guard(const char *text);

#endif
