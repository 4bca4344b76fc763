/* The columns by which a comparison's rows are sorted. */
#ifndef CORE_ANALYSIS_ROW_COLUMNS_H
#define CORE_ANALYSIS_ROW_COLUMNS_H

#include "gemmwatch/figure.h"

/* It has `number` or `text`, which give NAN or NULL for an empty cell. */
typedef struct {
    const char *name;
    double (*number)(const CompareRow *row, SideKind side);
    char *(*text)(const CompareRow *row, SideKind side);
    SideKind side;
    Pass pass; /* the row of the same shape that is read, or PASS_NONE for the row itself */
} RowColumn;

extern const RowColumn row_columns[]; /* ends with a NULL name */

#endif
