/* Tables that people make: found by grid.c, understood by columns.c, then read row by row. */
#ifndef CORE_IMPORT_TABLE_H
#define CORE_IMPORT_TABLE_H

#include "../adapter.h"
#include "../delimited.h"

enum {
    CELL_WORD_BYTES = 48
};

/* cell.c */

/* "12.5 ms ± 0.1" is the number "12.5" and the unit "ms". */
typedef struct {
    char number[CELL_WORD_BYTES];
    char unit[CELL_WORD_BYTES];
    Check check; /* of "12.5 (failed)" */
} CellFigure;

bool cell_figure(const char *cell, CellFigure *figure);
bool cell_is_figure(const char *cell);

/* Failed for OOM and the like, skipped for "unsupported", passed for "ok"; else unchecked. */
Check cell_verdict(const char *cell);

/* The same in a column of checks, where true and false are verdicts too. */
Check cell_check(const char *cell);

/* N/A, NaN, a dash: a figure's place with none in it. */
bool cell_is_placeholder(const char *cell);

/* "M=64, N=64, K=64", or with `is_named_above` also "64x64x64" and "(64, 64, 64)". */
bool cell_shape(const char *cell, bool is_named_above, GemmShape *shape);

/* split.c */

/* Besides characters, a separator is one of these. */
enum {
    SEPARATOR_GAP = 'g', /* two spaces or more */
    SEPARATOR_SPACE = ' ',
};

/* The line's cells without Markdown's emphasis, or NULL if its quotes are out of place. */
GPtrArray *split_line(const char *line, char separator);

/* Where spaces separate, joins the words of headings such as "Speed up" until there are `width`. */
void split_join_headings(GPtrArray *headings, guint width);

/* grid.c */

typedef struct {
    size_t line_number;
    char *caption; /* the last line above it that is not part of a table, or "" */
    char separator;
    GPtrArray *headings;
    GArray *rows; /* Record, each with a cell for every heading */
} Grid;

/* 0 if no separator makes a table of the text. */
char grid_find_separator(const char *text);
GPtrArray *grids_read(const char *text, char separator, Import *import);
const char *grid_cell(const Grid *grid, guint row, guint column);

/* columns.c */

typedef enum {
    ROLE_UNKNOWN,
    ROLE_IGNORED,
    ROLE_ROW_NUMBER,
    ROLE_PARAM,
    ROLE_DESCRIPTION, /* a tag, or a parameter where rows would otherwise be alike */
    ROLE_SHAPE,
    ROLE_OP,
    ROLE_LABEL,
    ROLE_CONFIG,
    ROLE_METRIC,
    ROLE_UNIT,
    ROLE_CHECK,
    ROLE_DEVICE,
    ROLE_FIGURE,
} Role;

typedef struct {
    Role role;
    bool is_set; /* by the user */
    const char *heading;
    char *name; /* as a parameter */

    /* What a column of figures says of them in its heading; NULL where it does not. */
    char *unit;
    char *dtype;
    char *config;
    char *statistic;
    const char *pass;
} Column;

/* A Column for each heading. The names of the settings that it follows go into `used_settings`. */
GArray *columns_read(const Grid *grid, Import *import, GHashTable *used_settings);

/* row.c */

/* A table whose columns are understood. */
typedef struct {
    const Grid *grid;
    GArray *columns; /* Column */
    Import *import;
    const char *unit;     /* for figures that have none of their own, or NULL */
    char decimal_mark;    /* 0 where the table does not show it */
    bool is_gemm;         /* it has M, N and K */
    bool describes_cases; /* row numbers and descriptions are parameters */
} Table;

/* What the row is of, as a result with no figures; NULL, with a warning, for a total or the like.
 */
Result *row_subject(const Table *table, guint row);

bool row_is_total(const Table *table, guint row);

/* The row's cell in the first column of that role, or NULL. */
const char *row_cell(const Table *table, guint row, Role role);

/* figures.c: adds a result to `results` for each measurement in the row. */
bool figures_read(const Table *table, guint row, const Result *subject, GPtrArray *results,
                  GError **error);

/* heading.c */

/* "Input Shape" is input_shape. */
char *heading_name(const char *heading);

/* Fills in the unit, dtype, config, statistic and pass. True if it speaks of a measurement. */
bool heading_describe(Column *column);
bool heading_has_unit(const char *heading);
bool heading_is_derived(const char *heading);

/* The unit in a line such as "Times in ms", or NULL. */
char *heading_caption_unit(const char *caption);

#endif
