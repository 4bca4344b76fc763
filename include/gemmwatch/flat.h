/* Results as a flat table: a row for each, and a column for each parameter, env name and tag. */
#ifndef GEMMWATCH_FLAT_H
#define GEMMWATCH_FLAT_H

#include "gemmwatch/device.h"
#include "gemmwatch/run.h"

typedef enum {
    FLAT_CSV,
    FLAT_JSON_LINES,
} FlatFormat;

typedef struct FlatTable FlatTable;

FlatTable *flat_new(FlatFormat format);
void flat_free(FlatTable *table);

/* CSV names its columns first, so it must be shown every kind of row before its header. */
bool flat_add_columns(FlatTable *table, const Run *run, const Result *result, GError **error);
void flat_write_header(const FlatTable *table, GString *out);

/* Fails, and writes nothing, if the header lacks one of its columns. `profile` may be NULL. */
bool flat_write_row(FlatTable *table, const Run *run, const Result *result, const Device *profile,
                    GString *out, GError **error);

/*
 * Ends a table that broke off with a line that opens a quote and never closes it, so that readers
 * of CSV and JSON refuse the file. Within a quoted cell, the quote is open already.
 */
void flat_write_break(GString *out, bool is_in_quotes, const char *reason);

#endif
