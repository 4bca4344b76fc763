/* Finds the tables in a text, amid titles, prose and rules. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

enum {
    SAMPLE_BYTES = 32 * 1024, /* of each end of the text, to choose the separator from */
    COLUMNS_MAX = 1024,
};

typedef struct {
    Import *import; /* NULL while a separator is being tried */
    char separator;
    GPtrArray *grids;
    Grid *current;
    char *caption;

    /* A line without figures is a header only once a row that fits it follows. */
    Record pending;
    GPtrArray *above_pending;
    bool is_pending_ruled;
} Finder;

static void record_clear(gpointer data)
{
    g_clear_pointer(&((Record *)data)->cells, g_ptr_array_unref);
}

static void grid_free(gpointer data)
{
    Grid *grid = data;
    g_free(grid->caption);
    g_ptr_array_unref(grid->headings);
    g_array_unref(grid->rows);
    g_free(grid);
}

const char *grid_cell(const Grid *grid, guint row, guint column)
{
    return g_array_index(grid->rows, Record, row).cells->pdata[column];
}

static bool is_empty(const GPtrArray *cells, guint position)
{
    return position >= cells->len || *(const char *)cells->pdata[position] == '\0';
}

static guint used_width(const GPtrArray *cells)
{
    guint width = cells->len;
    while (width > 0 && is_empty(cells, width - 1)) {
        width--;
    }
    return width;
}

static bool is_filled(const char *cell)
{
    return cell[0] != '\0';
}

static bool stands_for_figure(const char *cell)
{
    Check verdict = cell_verdict(cell);
    return cell_is_placeholder(cell) || verdict == CHECK_FAILED || verdict == CHECK_SKIPPED;
}

static guint count_cells(const GPtrArray *cells, bool (*counts)(const char *cell))
{
    guint count = 0;
    for (guint i = 0; i < cells->len; i++) {
        count += counts(cells->pdata[i]);
    }
    return count;
}

/* Markdown's outer pipes are optional, line by line. */
static bool fit_row(GPtrArray *cells, const GPtrArray *headings, char separator)
{
    if (separator == '|' && is_empty(headings, 0) && !is_empty(cells, 0) &&
        used_width(cells) + 1 == used_width(headings)) {
        g_ptr_array_insert(cells, 0, g_strdup(""));
    } else if (separator == '|' && !is_empty(headings, 0) && is_empty(cells, 0) &&
               used_width(cells) == used_width(headings) + 1) {
        g_ptr_array_remove_index(cells, 0);
    }
    if (used_width(cells) > headings->len || cells->len < used_width(headings)) {
        return false;
    }
    while (cells->len < headings->len) {
        g_ptr_array_add(cells, g_strdup(""));
    }
    return true;
}

static bool has_repeated_heading(const GPtrArray *headings)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < headings->len; i++) {
        if (!is_empty(headings, i) && !heading_is_derived(headings->pdata[i]) &&
            !g_hash_table_add(seen, headings->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* In a header of two rows, an upper cell spans the empty ones after it. */
static void add_upper_headings(GPtrArray *headings, const GPtrArray *upper)
{
    const char *span = "";
    for (guint i = 0; i < headings->len; i++) {
        span = is_empty(upper, i) ? span : upper->pdata[i];
        g_autofree char *lower = headings->pdata[i];
        bool is_outside = lower[0] == '\0' && is_empty(upper, i);
        headings->pdata[i] = g_strstrip(g_strconcat(is_outside ? "" : span, " ", lower, NULL));
    }
}

static void drop_pending(Finder *finder)
{
    record_clear(&finder->pending);
    g_clear_pointer(&finder->above_pending, g_ptr_array_unref);
    finder->is_pending_ruled = false;
}

static void start_grid(Finder *finder)
{
    Grid *grid = g_new0(Grid, 1);
    *grid = (Grid){.line_number = finder->pending.line_number,
                   .caption = g_strdup(finder->caption != NULL ? finder->caption : ""),
                   .separator = finder->separator,
                   .headings = g_steal_pointer(&finder->pending.cells),
                   .rows = g_array_new(FALSE, FALSE, sizeof(Record))};
    g_array_set_clear_func(grid->rows, record_clear);
    if (finder->above_pending != NULL && has_repeated_heading(grid->headings)) {
        add_upper_headings(grid->headings, finder->above_pending);
    }
    g_ptr_array_add(finder->grids, grid);
    finder->current = grid;
}

static void warn_of_misfit(const Finder *finder, const GPtrArray *cells, size_t line_number)
{
    if (finder->import == NULL) {
        return;
    }
    if (finder->current != NULL) {
        import_warn(finder->import, line_number, "skipped: it has %u columns, and the header %u",
                    cells->len, finder->current->headings->len);
    } else if (finder->separator != SEPARATOR_SPACE || count_cells(cells, cell_is_figure) > 1) {
        import_warn(finder->import, line_number, "skipped: no header above fits it");
    }
}

/* Spaces also part the words of a log, which may happen to be as many as in the line above. */
static bool is_log(const GPtrArray *headings, const GPtrArray *cells)
{
    static Pattern prose = {.source = "^(?:the|this|an|is|are|was|with)$|\\.\\.\\.$"};
    static Pattern assignment = {.source = "^\\w+=[^,]+$"};
    static Pattern known = {.source = "^(?:op|name|case|config|time|latency|before|after)\\b"};
    bool has_assignment = false;
    bool has_known_heading = false;
    for (guint i = 0; i < MIN(headings->len, cells->len); i++) {
        const char *heading = headings->pdata[i];
        if (pattern_test(&prose, heading)) {
            return true;
        }
        has_assignment = has_assignment || pattern_test(&assignment, cells->pdata[i]);
        has_known_heading =
            has_known_heading || heading_has_unit(heading) || pattern_test(&known, heading);
    }
    return has_assignment && !has_known_heading;
}

static void add_row(Finder *finder, GPtrArray *cells, size_t line_number)
{
    GPtrArray *pending = finder->pending.cells;
    if (pending != NULL && finder->separator == SEPARATOR_SPACE) {
        split_join_headings(pending, cells->len);
        pending = is_log(pending, cells) ? NULL : pending;
    }
    if (pending != NULL && fit_row(cells, pending, finder->separator)) {
        start_grid(finder);
    } else if (finder->current == NULL || finder->is_pending_ruled ||
               !fit_row(cells, finder->current->headings, finder->separator)) {
        warn_of_misfit(finder, cells, line_number);
        return;
    }
    drop_pending(finder);
    Record row = {line_number, g_ptr_array_ref(cells)};
    g_array_append_val(finder->current->rows, row);
}

static void set_pending(Finder *finder, GPtrArray *cells, size_t line_number, bool is_ruled)
{
    g_autoptr(GPtrArray) above = g_steal_pointer(&finder->pending.cells);
    bool is_second_row = finder->is_pending_ruled && !is_ruled;
    drop_pending(finder);
    if (above != NULL && above->len == cells->len) {
        finder->above_pending = g_steal_pointer(&above);
    } else if (above != NULL) {
        g_free(finder->caption);
        finder->caption = text_list_join(above, " ");
    }
    finder->pending = (Record){line_number, g_ptr_array_ref(cells)};
    finder->is_pending_ruled = is_ruled || is_second_row;
}

/* A row may lack its figures: it failed, or its cells were left empty. */
static bool is_row(const Finder *finder, const GPtrArray *cells)
{
    if (count_cells(cells, cell_is_figure) > 0) {
        return true;
    }
    const GPtrArray *headings = finder->current != NULL ? finder->current->headings : NULL;
    headings = finder->pending.cells != NULL ? finder->pending.cells : headings;
    if (headings == NULL || cells->len != headings->len) {
        return false;
    }
    bool is_like_header = count_cells(cells, is_filled) >= count_cells(headings, is_filled);
    guint stand_in_count = count_cells(cells, stands_for_figure);
    return stand_in_count > (is_like_header ? count_cells(headings, stands_for_figure) : 0) ||
           (!is_like_header && finder->pending.cells == NULL);
}

static bool is_unit(const char *cell)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(cell), "()[]", ' '));
    return unit_find(bare) != NULL;
}

/* A row of nothing but units belongs to the headings above it. */
static bool add_units(Finder *finder, const GPtrArray *cells)
{
    GPtrArray *headings = finder->pending.cells;
    guint unit_count =
        headings != NULL && headings->len == cells->len ? count_cells(cells, is_unit) : 0;
    if (unit_count == 0 ||
        unit_count + count_cells(cells, cell_is_placeholder) < count_cells(cells, is_filled)) {
        return false;
    }
    for (guint i = 0; i < cells->len; i++) {
        if (is_unit(cells->pdata[i]) && !heading_has_unit(headings->pdata[i])) {
            g_autofree char *heading = headings->pdata[i];
            headings->pdata[i] = g_strdup_printf("%s_%s", heading, (const char *)cells->pdata[i]);
        }
    }
    return true;
}

static bool is_rule(const char *line)
{
    const char *end = line + strspn(line, "-=+:| \t");
    return (*end == '\0' || *end == '\n') && memchr(line, '-', (size_t)(end - line)) != NULL;
}

/* Markdown's rule comes only under a header; a box's, which has corners, under any row. */
static bool is_header_rule(const char *line)
{
    size_t length = strcspn(line, "\n");
    return is_rule(line) && memchr(line, '|', length) != NULL && line[strspn(line, " ")] != '+';
}

static void read_line(Finder *finder, Lines *lines)
{
    size_t line_number = lines->number;
    if (strchr(",;\t", finder->separator) != NULL) {
        lines_join_quoted(lines);
    }
    lines_narrow(lines);
    const char *line = lines->line->str;
    if (line[strspn(line, " \t")] == '\0' || is_rule(line)) {
        return;
    }
    g_autoptr(GPtrArray) cells =
        lines->line->len <= LINE_MAX_BYTES ? split_line(line, finder->separator) : NULL;
    if (cells == NULL || cells->len > COLUMNS_MAX) {
        if (finder->import != NULL && finder->current != NULL) {
            import_warn(finder->import, line_number,
                        "skipped: it is too long, or a double quote is out of place");
        }
        return;
    }
    if (add_units(finder, cells)) {
        return;
    }
    guint filled_count = count_cells(cells, is_filled);
    bool is_ruled = is_header_rule(lines->rest);
    if (filled_count < 2 && count_cells(cells, cell_is_figure) == 0 && !is_ruled) {
        if (filled_count == 1) {
            g_free(finder->caption);
            finder->caption = g_strstrip(text_list_join(cells, " "));
        }
    } else if (is_ruled || !is_row(finder, cells)) {
        set_pending(finder, cells, line_number, is_ruled);
    } else {
        add_row(finder, cells, line_number);
    }
}

GPtrArray *grids_read(const char *text, char separator, Import *import)
{
    Finder finder = {.import = import,
                     .separator = separator,
                     .grids = g_ptr_array_new_with_free_func(grid_free)};
    g_auto(Lines) lines = lines_of(text);
    while (lines_next(&lines)) {
        read_line(&finder, &lines);
    }
    drop_pending(&finder);
    g_free(finder.caption);
    return finder.grids;
}

static char *sample_of(const char *text)
{
    size_t size_bytes = strlen(text);
    if (size_bytes <= (size_t)2 * SAMPLE_BYTES) {
        return g_strdup(text);
    }
    const char *head_end = memrchr(text, '\n', SAMPLE_BYTES);
    g_autofree char *head = g_strndup(text, head_end != NULL ? (size_t)(head_end - text) : 0);
    return g_strconcat(head, strchrnul(text + size_bytes - SAMPLE_BYTES, '\n'), NULL);
}

/* Prose has spaces and commas too, so the rows that those find count for less. */
char grid_find_separator(const char *text)
{
    static const struct {
        char separator;
        guint weight;
    } candidates[] = {{'|', 8}, {'\t', 8},          {';', 4},
                      {',', 3}, {SEPARATOR_GAP, 1}, {SEPARATOR_SPACE, 1}};
    g_autofree char *sample = sample_of(text);
    char best = 0;
    guint best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autoptr(GPtrArray) grids = grids_read(sample, candidates[i].separator, NULL);
        guint score = 0;
        for (guint j = 0; j < grids->len; j++) {
            score += ((const Grid *)grids->pdata[j])->rows->len * candidates[i].weight;
        }
        if (score > best_score) {
            best = candidates[i].separator;
            best_score = score;
        }
    }
    return best;
}
