/* What the table of shapes and the table of cases share. */
#ifndef CORE_REPORT_TABLES_H
#define CORE_REPORT_TABLES_H

#include "writers.h"

typedef struct {
    const char *group;
    const char *title;
    Alignment alignment;
} ColumnHeading;

Table *report_table_with_columns(const ColumnHeading *columns, size_t count);
GPtrArray *report_shapes_of_table(const Comparison *comparison, bool in_shape_table);
void report_add_number(Table *table, double number, int decimals, const char *suffix);

/* What stands in a cell when there is no number for it. */
const char *report_absence(const CompareRow *row, SideKind side);

/* shape_table.c. NULL when no row belongs in it. */
Table *report_shape_table(const Comparison *comparison);

#endif
