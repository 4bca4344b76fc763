/* Rows that are a total, a mean or a ratio of other rows. */
#include "table.h"

#include "gemmwatch/units.h"

enum {
    NAMING_CELLS_MAX = 5
};

/* Under "Speed-up", a table with no column of ratios and no unit holds nothing else. */
static bool is_of_ratios(const Grid *grid, const Section *section)
{
    static Pattern ratios = {
        .source = "^\\W*(?:speed.?ups?|slowdown|ratios?|improvements?|加速比?|提升)(?![a-z_])"};
    if (!pattern_test(&ratios, section_title(section, 0))) {
        return false;
    }
    for (guint i = 0; section->row_title == NULL && i < grid->headings->len; i++) {
        g_autofree char *unit = heading_unit(grid->headings->pdata[i]);
        CellFigure figure;
        if (unit != NULL || heading_is_derived(grid->headings->pdata[i]) ||
            (cell_figure(grid_cell(grid, 0, i), &figure) && unit_find(figure.unit) != NULL)) {
            return false;
        }
    }
    return true;
}

/* `ordinary` gathers the cells that were found to name no such row, wherever they stand. */
static bool names_derived_row(const Grid *grid, guint row, GHashTable *ordinary)
{
    static Pattern summary = {
        .source = "^\\W*(?:total|average|avg|overall|geo(?:metric)?.?mean|平均|总计|合计)\\W*$"};
    static Pattern comparison = {
        .source = "^\\W*(?:(?:.* )?(?:speed.?up|slowdown|improvement)\\b.*|ratio|gain|"
                  "(?:diff|change|delta)\\W*%|加速比?|提升|"
                  "(?:old|new|before|after) ?/ ?(?:old|new|before|after))\\W*$"};
    bool is_first = true;
    for (guint i = 0; i + 1 < MIN(grid->headings->len, NAMING_CELLS_MAX); i++) {
        const char *cell = grid_cell(grid, row, i);
        if (cell[0] == '\0' || g_ascii_isdigit(cell[0])) {
            continue;
        }
        if (!g_hash_table_contains(ordinary, cell)) {
            bool is_summary = pattern_test(&summary, cell);
            if ((is_first && i < 2 && is_summary) || pattern_test(&comparison, cell)) {
                return true;
            }
            if (!is_summary) {
                g_hash_table_add(ordinary, (char *)cell);
            }
        }
        is_first = false;
    }
    return false;
}

void rows_remove_derived(Grid *grid, Import *import)
{
    g_autoptr(GHashTable) ordinary = g_hash_table_new(NULL, NULL);
    g_autofree bool *is_derived = g_new(bool, grid->rows->len);
    bool has_ratios = false;
    for (guint row = 0; row < grid->rows->len; row++) {
        const Section *section = grid_row(grid, row)->section;
        if (row == 0 || section != grid_row(grid, row - 1)->section) {
            has_ratios = section->titles->len > 0 && is_of_ratios(grid, section);
        }
        is_derived[row] = has_ratios || names_derived_row(grid, row, ordinary);
        if (is_derived[row]) {
            import_warn(import, grid_row(grid, row)->line_number,
                        "skipped: it sums up or compares other rows");
        }
    }
    grid_remove_rows(grid, is_derived);
}
