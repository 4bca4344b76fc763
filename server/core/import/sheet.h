/* A tool's CSV, read line by line and by heading, so that it can stand amid other output. */
#ifndef CORE_IMPORT_SHEET_H
#define CORE_IMPORT_SHEET_H

#include "adapter.h"

/* Zeroed, it has no header yet. */
typedef struct {
    GPtrArray *keys; /* the headings, through text_letters_and_digits */
    GPtrArray *cells;
    char separator;
    char decimal_mark;
} Sheet;

void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

void sheet_set_header(Sheet *sheet, const char *line);

/* Whether the line is a whole row, which is then the current one. Part of a row gets a warning. */
bool sheet_read_row(Sheet *sheet, const char *line, Import *import);

/* Makes any cells the current row, and takes them over. */
void sheet_set_row(Sheet *sheet, GPtrArray *cells);

/* Of the current row. An empty cell, like a missing column, gives NULL, NAN or PRINTED_NONE. */
const char *sheet_text(const Sheet *sheet, const char *key);
double sheet_count(const Sheet *sheet, const char *key);
Printed sheet_number(const Sheet *sheet, const char *key);
bool sheet_is(const Sheet *sheet, const char *key, const char *word);

#endif
