/* A table's cells, by column, with each distinct text kept once. */
#include "grid.h"

enum {
    TEXTS_FIRST_BYTES = 1024
};

Grid *grid_new(GPtrArray *headings, size_t line_number, char separator)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.line_number = line_number,
                   .separator = separator,
                   .headings = g_ptr_array_ref(headings),
                   .columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                   .texts = g_string_chunk_new(TEXTS_FIRST_BYTES),
                   .rows = g_array_new(FALSE, FALSE, sizeof(GridRow)),
                   .sections = g_ptr_array_new_with_free_func((GDestroyNotify)section_free)};
    for (guint i = 0; i < headings->len; i++) {
        g_ptr_array_add(grid->columns, g_ptr_array_new());
    }
    return grid;
}

void grid_free(Grid *grid)
{
    g_ptr_array_unref(grid->sections);
    g_ptr_array_unref(grid->headings);
    g_ptr_array_unref(grid->columns);
    g_string_chunk_free(grid->texts);
    g_array_unref(grid->rows);
    g_free(grid);
}

void grid_add_row(Grid *grid, GridRow row, char *const *cells)
{
    for (guint i = 0; i < grid->columns->len; i++) {
        GPtrArray *column = grid->columns->pdata[i];
        char *above = column->len > 0 ? column->pdata[column->len - 1] : NULL;
        g_ptr_array_add(column, above != NULL && g_str_equal(above, cells[i])
                                    ? above
                                    : g_string_chunk_insert_const(grid->texts, cells[i]));
    }
    g_array_append_val(grid->rows, row);
}

void grid_add_column(Grid *grid, const char *heading)
{
    GPtrArray *column = g_ptr_array_new();
    char *empty = g_string_chunk_insert_const(grid->texts, "");
    while (column->len < grid->rows->len) {
        g_ptr_array_add(column, empty);
    }
    g_ptr_array_add(grid->columns, column);
    g_ptr_array_add(grid->headings, g_strdup(heading));
}

void grid_set_cell(const Grid *grid, guint row, guint column, const char *text)
{
    ((GPtrArray *)grid->columns->pdata[column])->pdata[row] =
        g_string_chunk_insert_const(grid->texts, text);
}

void grid_remove_rows(Grid *grid, const bool *is_removed)
{
    guint kept_count = 0;
    for (guint row = 0; row < grid->rows->len; row++) {
        for (guint i = 0; kept_count < row && i < grid->columns->len; i++) {
            GPtrArray *column = grid->columns->pdata[i];
            column->pdata[kept_count] = column->pdata[row];
        }
        *grid_row(grid, kept_count) = *grid_row(grid, row);
        kept_count += !is_removed[row];
    }
    g_array_set_size(grid->rows, kept_count);
    for (guint i = 0; i < grid->columns->len; i++) {
        g_ptr_array_set_size(grid->columns->pdata[i], (gint)kept_count);
    }
}

/* Markdown's outer pipes, and a spreadsheet's margins, leave columns with nothing in them. */
void grid_remove_blank_columns(Grid *grid)
{
    for (guint column = grid->headings->len; column-- > 0;) {
        bool is_blank = *(const char *)grid->headings->pdata[column] == '\0';
        for (guint row = 0; is_blank && row < grid->rows->len; row++) {
            is_blank = *grid_cell(grid, row, column) == '\0';
        }
        if (is_blank) {
            g_ptr_array_remove_index(grid->columns, column);
            g_ptr_array_remove_index(grid->headings, column);
        }
    }
}
