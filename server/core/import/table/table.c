/* CSV, TSV, Markdown, and text pasted from a page or a spreadsheet, with headings of any kind. */
#include "table.h"

#include "../log.h"

#include <string.h>

static Column *column_at(const Table *table, guint position)
{
    return &g_array_index(table->columns, Column, position);
}

static bool has_column(const Table *table, Role role, const char *name)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (column_at(table, i)->role == role &&
            (name == NULL || g_str_equal(column_at(table, i)->name, name))) {
            return true;
        }
    }
    return false;
}

static bool has_side(const Table *table, const char *name)
{
    return has_column(table, ROLE_PARAM, name) || import_setting(table->import, name) != NULL;
}

/* Any figure that only one mark explains shows it; else semicolons and commas suggest theirs. */
static char find_decimal_mark(const Table *table)
{
    const char *setting = import_setting(table->import, SETTING_DECIMAL);
    if (setting != NULL) {
        return g_str_equal(setting, "comma") ? ',' : '.';
    }
    bool has_point = false;
    for (guint row = 0; row < table->grid->rows->len; row++) {
        for (guint i = 0; i < table->columns->len; i++) {
            CellFigure figure;
            if (column_at(table, i)->role != ROLE_FIGURE ||
                !cell_figure(grid_cell(table->grid, row, i), &figure)) {
                continue;
            }
            if (delimited_decimal_mark(figure.number) != 0) {
                return delimited_decimal_mark(figure.number);
            }
            has_point = has_point || strchr(figure.number, '.') != NULL;
        }
    }
    return table->grid->separator == ';' && !has_point ? ',' : 0;
}

static bool identifies(Role role)
{
    return role != ROLE_IGNORED && role != ROLE_ROW_NUMBER && role != ROLE_DESCRIPTION &&
           role != ROLE_CHECK && role != ROLE_FIGURE;
}

/*
 * A merged cell is saved as its first row. Later in a row, an empty cell may instead be a parameter
 * that does not apply, as it is in a program's CSV.
 */
static void fill_row_from_above(const Table *table, guint row)
{
    const Record *record = &g_array_index(table->grid->rows, Record, row);
    bool is_leading = true;
    for (guint i = 0; i < table->columns->len; i++) {
        const char *above = grid_cell(table->grid, row - 1, i);
        if (!identifies(column_at(table, i)->role)) {
            continue;
        }
        is_leading = is_leading && grid_cell(table->grid, row, i)[0] == '\0';
        if (grid_cell(table->grid, row, i)[0] != '\0' || above[0] == '\0' ||
            (!is_leading && table->grid->separator != '|')) {
            continue;
        }
        text_replace((char **)&record->cells->pdata[i], above);
        if (!is_leading) {
            import_warn(table->import, record->line_number, "the empty \"%s\" was read as above",
                        column_at(table, i)->heading);
        }
    }
}

static bool has_rows_alike(const Table *table)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint row = 0; row < table->grid->rows->len; row++) {
        if (row_is_total(table, row)) {
            continue;
        }
        GString *key = g_string_new(NULL);
        for (guint i = 0; i < table->columns->len; i++) {
            if (identifies(column_at(table, i)->role)) {
                g_string_append_printf(key, "%s\n", grid_cell(table->grid, row, i));
            }
        }
        if (!g_hash_table_add(seen, g_string_free(key, FALSE))) {
            return true;
        }
    }
    return false;
}

/* A median or a minimum is the time itself, unless the table has a plain one too. */
static void promote_statistic(const Table *table)
{
    const char *chosen = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = column_at(table, i);
        if (column->role == ROLE_FIGURE && column->statistic == NULL) {
            return;
        }
        if (column->role == ROLE_FIGURE &&
            (chosen == NULL || g_str_equal(column->statistic, "median"))) {
            chosen = column->statistic;
        }
    }
    g_autofree char *promoted = g_strdup(chosen);
    for (guint i = 0; i < table->columns->len; i++) {
        if (g_strcmp0(column_at(table, i)->statistic, promoted) == 0) {
            g_clear_pointer(&column_at(table, i)->statistic, g_free);
        }
    }
}

typedef struct {
    Import *import;
    GHashTable *first_grids; /* a case under a config on a device, to the Grid that first had it */
    GHashTable *grids;       /* each Result, to its Grid */
    GHashTable *used_settings;
    bool needs_captions; /* tables under different captions have a case in common */
} Reading;

static void note_result(Reading *reading, const Grid *grid, const Run *run, Result *result)
{
    g_autofree char *subject = case_key(&result->subject);
    char *key =
        g_strdup_printf("%p%s%s", (const void *)run, subject, result->config ? result->config : "");
    const Grid *first = g_hash_table_lookup(reading->first_grids, key);
    if (first != NULL && !g_str_equal(first->caption, grid->caption)) {
        reading->needs_captions = true;
    } else if (first != NULL && result->samples->len > 0) {
        import_warn(reading->import, reading->import->line_number,
                    "it repeats a case of a row above");
    }
    g_hash_table_insert(reading->first_grids, key, (Grid *)(first != NULL ? first : grid));
    g_hash_table_insert(reading->grids, result, (Grid *)grid);
}

static bool read_row(const Table *table, guint row, Reading *reading, GError **error)
{
    g_autoptr(Result) subject = row_subject(table, row);
    if (subject == NULL) {
        return true;
    }
    g_autoptr(Run) header = run_new();
    header->device = g_strdup(row_cell(table, row, ROLE_DEVICE));
    Run *run = import_run_like(table->import, header);
    guint first = run->results->len;
    if (!figures_read(table, row, subject, run->results, error)) {
        return false;
    }
    for (guint i = first; i < run->results->len; i++) {
        note_result(reading, table->grid, run, run->results->pdata[i]);
    }
    return run->results->len <= RUN_RESULTS_MAX ||
           error_invalid(error, "a run holds at most %d results; split the file", RUN_RESULTS_MAX);
}

static bool read_grid(const Grid *grid, Reading *reading, GError **error)
{
    Import *import = reading->import;
    g_autoptr(GArray) columns = columns_read(grid, import, reading->used_settings);
    g_autofree char *caption_unit = heading_caption_unit(grid->caption);
    Table table = {.grid = grid,
                   .columns = columns,
                   .import = import,
                   .unit = import->options->unit != NULL ? import->options->unit : caption_unit};
    if (!has_column(&table, ROLE_FIGURE, NULL)) {
        import_warn(import, grid->line_number,
                    "skipped: no column of this table holds measurements; name one with --set "
                    "column.HEADING=UNIT");
        return true;
    }
    for (guint row = 1; row < grid->rows->len; row++) {
        if (!row_is_total(&table, row)) {
            fill_row_from_above(&table, row);
        }
    }
    promote_statistic(&table);
    table.decimal_mark = find_decimal_mark(&table);
    table.is_gemm = has_column(&table, ROLE_SHAPE, NULL) ||
                    (has_side(&table, "m") && has_side(&table, "n") && has_side(&table, "k"));
    table.describes_cases = has_rows_alike(&table);
    for (guint row = 0; row < grid->rows->len; row++) {
        import->line_number = g_array_index(grid->rows, Record, row).line_number;
        if (!read_row(&table, row, reading, error)) {
            return error_prefix(error, "line %zu: ", import->line_number);
        }
    }
    return true;
}

static void add_captions(const Reading *reading)
{
    GHashTableIter iterator;
    gpointer result = NULL;
    gpointer grid = NULL;
    g_hash_table_iter_init(&iterator, reading->grids);
    while (g_hash_table_iter_next(&iterator, &result, &grid)) {
        const char *caption = ((Grid *)grid)->caption;
        g_autofree char *excerpt = text_excerpt(caption + strspn(caption, "#- "));
        fields_set_text(&((Result *)result)->subject.params, "table", excerpt);
    }
    text_list_add(
        reading->import->warnings,
        "the tables have cases in common, so the line above each became the parameter \"table\"");
}

static bool check_settings_used(const Reading *reading, GError **error)
{
    const Fields *settings = &reading->import->options->settings;
    for (size_t i = 0; i < settings->count; i++) {
        const char *name = settings->items[i].name;
        if (g_str_has_prefix(name, SETTING_COLUMN_PREFIX) &&
            !g_hash_table_contains(reading->used_settings, name)) {
            return error_invalid(error, "%s: no table has a column of that heading or number",
                                 name);
        }
    }
    return true;
}

/* "[768] 0.5" may be a row, so labels are removed only from a text that starts with one. */
static char *cleaned_if_log(const char *text)
{
    return log_starts_unclean(text) ? log_clean(text) : NULL;
}

static bool has_table(const char *text)
{
    g_autofree char *cleaned = cleaned_if_log(text);
    return grid_find_separator(cleaned != NULL ? cleaned : text) != 0;
}

static bool parse_tables(const char *text, Import *import, GError **error)
{
    g_autofree char *cleaned = cleaned_if_log(text);
    text = cleaned != NULL ? cleaned : text;
    char separator = grid_find_separator(text);
    if (separator == 0) {
        return error_invalid(error, "no line of headings is followed by a row with as many cells");
    }
    g_autoptr(GPtrArray) grids = grids_read(text, separator, import);
    g_autoptr(GHashTable) first_grids =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) result_grids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) used_settings = g_hash_table_new(g_str_hash, g_str_equal);
    Reading reading = {.import = import,
                       .used_settings = used_settings,
                       .first_grids = first_grids,
                       .grids = result_grids};
    for (guint i = 0; i < grids->len; i++) {
        if (!read_grid(grids->pdata[i], &reading, error)) {
            return false;
        }
    }
    if (reading.needs_captions) {
        add_captions(&reading);
    }
    return check_settings_used(&reading, error);
}

/* Nearly anything is a table, so this is tried last, and on the text as it is. */
const Adapter table_adapter = {
    .name = "table",
    .detect = has_table,
    .parse = parse_tables,
    .is_verbatim = true,
};
