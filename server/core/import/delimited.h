/* CSV and its relatives, as programs write them and as spreadsheets save them again. */
#ifndef CORE_IMPORT_DELIMITED_H
#define CORE_IMPORT_DELIMITED_H

#include "scan.h"

typedef struct {
    size_t line_number;
    GPtrArray *cells; /* char *, trimmed */
} Record;

/* The comma, semicolon or tab that `header_line` uses most. */
char delimited_separator(const char *header_line);

/* Every record that has a cell with something in it. `text` starts on `first_line_number`. */
GArray *delimited_read(const char *text, char separator, size_t first_line_number, GError **error);

/*
 * A number with a decimal point or comma, and perhaps grouped digits. A lone comma is read as a
 * decimal one, so check the result against another figure.
 */
bool delimited_number(const char *cell, Printed *number);

/* The same from the first line that matches `header`; what stands above it need not be CSV. */
GArray *delimited_read_from(const char *text, Pattern *header, const char *headings_in_words,
                            GError **error);

/* The cells of one line, or NULL if its quotes are out of place. */
GPtrArray *delimited_split(const char *line, char separator);

/* '.' or ',' where the cell is a number that only one decimal mark explains, else 0. */
char delimited_decimal_mark(const char *cell);

/* Whether the cell is like 1,234 or 1.234, whose value depends on the decimal mark. */
bool delimited_is_ambiguous(const char *cell);

/* A number in a file whose decimal mark is known. */
bool delimited_number_with(const char *cell, char decimal_mark, Printed *number);

/* A whole number, so that "4,096" and "4.096" can only be 4096. */
bool delimited_count(const char *cell, double *count);

#endif
