/* The tables in a text as cells, before anything is known of what their columns mean. */
#ifndef CORE_IMPORT_TABLE_GRID_H
#define CORE_IMPORT_TABLE_GRID_H

#include "../adapter.h"
#include "../delimited.h"

/* cell.c */

enum {
    CELL_WORD_BYTES = 48
};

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

/* The same in a column of checks, where true and false, and 1 and 0, are verdicts too. */
Check cell_check(const char *cell);

/* Empty, N/A, NaN, a dash: a place with nothing in it. */
bool cell_is_placeholder(const char *cell);

/*
 * Sets m, n, k and perhaps b from "M=64, N=64, K=64" or "MKN=(64x64x64)", or from "64x64x64" and
 * "(64, 64, 64)" where `order`, which may be NULL, names the sides.
 */
bool cell_shape(const char *cell, const char *order, Fields *sides);

/* Whether the letters are m, n, k and perhaps b, each once. */
bool cell_is_side_order(const char *letters);

/* split.c */

/* Besides characters, a separator is one of these. */
enum {
    SEPARATOR_GAP = 'g', /* two spaces or more */
    SEPARATOR_SPACE = ' ',
};

/* The line's cells without Markdown's emphasis, or NULL if its quotes are out of place. */
GPtrArray *split_line(const char *line, char separator);

/*
 * Splits a line in place into exactly `width` cells, if it has that many, a whole number among
 * them, and nothing that split_line would have to undo. Otherwise it changes nothing.
 */
bool split_plain_row(char *line, char separator, guint width, char **cells);

/* Whether the line is runs of dashes, one under each heading. */
bool split_is_ruler(const char *line);

/* The cells under a ruler's runs, or NULL if the line has something between them. */
GPtrArray *split_under_ruler(const char *line, const char *ruler);

/* Where spaces separate, joins the words of headings such as "Speed up" until there are `width`. */
void split_join_headings(GPtrArray *headings, guint width);

/* titles.c */

enum {
    SECTION_TITLES_MAX = 12 /* seven headings, four other lines and a row */
};

/* Rows that stand together under the same titles. */
typedef struct {
    GPtrArray *titles;     /* Markdown's headings and then other lines, the nearest last */
    const char *row_title; /* the last of them, if it is a row of the table */
    char *unit;            /* that they state, or NULL */
} Section;

/* Zeroed, it is at the top of a text. */
typedef struct {
    GPtrArray *lines;
    bool has_table_below; /* so the next line replaces the plain ones */
} Titles;

void titles_add(Titles *titles, const char *line);
void titles_clear(Titles *titles);

/* `row_title` is a row that heads the rows below it, or NULL. */
Section *section_new(Titles *titles, const char *row_title);
void section_free(Section *section);

/* The title `depth` places above the nearest, or "". */
const char *section_title(const Section *section, guint depth);

bool units_are_alike(const char *name, const char *other_name);

/* The one unit that a line such as "Times in ms" states, or NULL. */
char *title_unit(const char *title);

/* grid.c */

enum {
    GRID_COLUMNS_MAX = 1024,
    GRID_CELLS_MAX = 50000000,
};

typedef struct {
    size_t line_number;
    const Section *section;
} GridRow;

/* Every row under one header, however often that repeats. Equal cells are the same pointer. */
typedef struct {
    size_t line_number;
    char separator;
    GPtrArray *headings;
    GPtrArray *columns; /* for each heading, a GPtrArray of its cells */
    GStringChunk *texts;
    GArray *rows; /* GridRow */
    GPtrArray *sections;
    guint misfit_count; /* lines of figures below it that have another number of cells */
} Grid;

Grid *grid_new(GPtrArray *headings, size_t line_number, char separator);
void grid_free(Grid *grid);

/* It copies a cell for each heading. */
void grid_add_row(Grid *grid, GridRow row, char *const *cells);
void grid_add_column(Grid *grid, const char *heading);
void grid_set_cell(const Grid *grid, guint row, guint column, const char *text);
void grid_remove_rows(Grid *grid, const bool *is_removed);
void grid_remove_blank_columns(Grid *grid);

static inline GridRow *grid_row(const Grid *grid, guint row)
{
    return &g_array_index(grid->rows, GridRow, row);
}

static inline const char *grid_cell(const Grid *grid, guint row, guint column)
{
    return ((const GPtrArray *)grid->columns->pdata[column])->pdata[row];
}

/* find.c */

/* 0 if no separator makes a table of the text. */
char grid_find_separator(const char *text);

/* Why not, if a row came close to fitting a header; else NULL. */
char *grid_find_misfit(const char *text);

GPtrArray *grids_read(const char *text, char separator, Import *import, GError **error);

#endif
