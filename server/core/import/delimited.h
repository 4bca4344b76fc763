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

/* A whole number, so that "4,096" and "4.096" can only be 4096. */
bool delimited_count(const char *cell, double *count);

#endif
