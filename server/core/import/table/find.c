/* Finds the tables in a text, amid titles, prose and rules. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

#define BOX_FIRST_BYTE '\xE2'

enum {
    SAMPLE_BYTES = 32 * 1024, /* of each end of the text, to choose the separator from */
};

typedef struct {
    Import *import; /* NULL while a separator is being tried */
    char separator;
    GPtrArray *grids;
    GHashTable *grids_by_header;
    Grid *current;
    Section *section; /* of `current`; NULL until a row needs it */
    Titles titles;
    char *row_title;
    const char *ruler; /* the last one in the text so far */
    char *misfit;      /* what was wrong with the first row that nearly fitted a header */

    /* A line without figures is a header only once a row that fits it follows. */
    Record pending;
    char *pending_line;
    GPtrArray *above_pending;
    bool is_pending_ruled;

    size_t row_count; /* with the lines that are passed over */
    size_t cell_count;
} Finder;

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
    return (is_filled(cell) && cell_is_placeholder(cell)) || verdict == CHECK_FAILED ||
           verdict == CHECK_SKIPPED;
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

static void clear_pending(Finder *finder)
{
    g_clear_pointer(&finder->pending.cells, g_ptr_array_unref);
    g_clear_pointer(&finder->pending_line, g_free);
    g_clear_pointer(&finder->above_pending, g_ptr_array_unref);
    finder->is_pending_ruled = false;
}

static void add_title(Finder *finder, const char *line)
{
    if (finder->import != NULL) {
        titles_add(&finder->titles, line);
    }
}

/* A line that turned out to head no rows is a title, or else a row with no figure in it. */
static void drop_pending(Finder *finder)
{
    const GPtrArray *cells = finder->pending.cells;
    if (cells != NULL && finder->import != NULL && finder->current != NULL &&
        cells->len == finder->current->headings->len && !finder->is_pending_ruled &&
        finder->separator != SEPARATOR_SPACE) {
        import_warn(finder->import, finder->pending.line_number, "skipped: it has no figure");
    } else if (cells != NULL) {
        add_title(finder, finder->pending_line);
    }
    clear_pending(finder);
}

static void start_grid(Finder *finder)
{
    GPtrArray *headings = finder->pending.cells;
    if (finder->above_pending != NULL && has_repeated_heading(headings)) {
        add_upper_headings(headings, finder->above_pending);
    }
    g_autofree char *header = text_list_join(headings, "\n");
    Grid *grid = g_hash_table_lookup(finder->grids_by_header, header);
    if (grid == NULL) {
        grid = grid_new(headings, finder->pending.line_number, finder->separator);
        g_ptr_array_add(finder->grids, grid);
        g_hash_table_insert(finder->grids_by_header, g_steal_pointer(&header), grid);
    }
    finder->current = grid;
    finder->section = NULL;
    clear_pending(finder);
}

/* A log's lines may happen to have as many words, or commas, as the line above. */
static bool is_log(const Finder *finder, const GPtrArray *cells)
{
    static Pattern report = {.source = "\\d\\.\\d+ ?(?:[mun]?s|[GM]B/s|[GT]FLOPS)\\b|\\w: +\\d"};
    static Pattern prose = {.source = "(?:^|\\s)(?:the|this|an|is|are|was|with|info|debug|warning|"
                                      "\\w{4,}ing)\\s|\\w\\.\\.\\."};
    static Pattern known = {
        .source =
            "(?<![a-z])(?:op|name|case|config|size|shape|bytes|batch|tokens|[mnk]|time|latency|"
            "before|after|[mun]s|[gt]flops|gb/s)(?![a-z])"};
    const char *line = finder->pending_line;
    bool are_figures = cells->len > 2 && count_cells(cells, cell_is_figure) + 1 >= cells->len;
    return !finder->is_pending_ruled &&
           (pattern_test(&report, line) ||
            (strchr(" g", finder->separator) != NULL && strstr(line, ": ") != NULL) ||
            (finder->separator == SEPARATOR_SPACE &&
             (pattern_test(&prose, line) || !(are_figures || pattern_test(&known, line)))));
}

static void note_misfit(Finder *finder, const GPtrArray *cells, const Lines *lines)
{
    const GPtrArray *pending = finder->pending.cells;
    if (pending != NULL && finder->misfit == NULL && pending->len > 2 && cells->len > 2 &&
        !is_log(finder, cells) && pending->len != cells->len) {
        finder->misfit = g_strdup_printf(
            "line %zu has %u cells, and the headings on line %zu are %u; put commas, tabs or | "
            "between the columns",
            lines->number, cells->len, finder->pending.line_number, pending->len);
    }
    if (finder->separator == SEPARATOR_SPACE) {
        drop_pending(finder);
    }
    bool is_prose = count_cells(cells, cell_is_figure) == 1 &&
                    finder->separator == SEPARATOR_SPACE &&
                    (finder->current == NULL || !cell_is_figure(cells->pdata[cells->len - 1]));
    if (is_prose || finder->import == NULL) {
        add_title(finder, lines->line->str);
    } else if (finder->current != NULL) {
        finder->current->misfit_count += count_cells(cells, cell_is_figure) > 1;
        import_warn(finder->import, lines->number, "skipped: it has %u columns, and the header %u",
                    cells->len, finder->current->headings->len);
    } else {
        import_warn(finder->import, lines->number, "skipped: no header above fits it");
    }
}

/* A printed DataFrame has no heading over its index. */
static void add_index_heading(GPtrArray *headings, GPtrArray *cells, const Finder *finder)
{
    bool is_indexed = g_str_equal(cells->pdata[0], "0") ||
                      (finder->pending_line[0] == ' ' &&
                       text_to_integer(cells->pdata[0], 0, G_MAXINT32, &(int64_t){0}) &&
                       finder->separator == SEPARATOR_GAP && finder->pending_line[2] == ' ');
    if (finder->separator == SEPARATOR_SPACE) {
        split_join_headings(headings, cells->len - is_indexed);
    }
    bool is_wrapped = g_str_equal(headings->pdata[headings->len - 1], "\\");
    if (is_indexed && headings->len + 1 == cells->len + is_wrapped) {
        g_ptr_array_insert(headings, 0, g_strdup(""));
    }
    if (is_wrapped && headings->len == cells->len + 1) {
        g_ptr_array_add(cells, g_strdup("\\"));
    }
}

static bool fits_pending(Finder *finder, GPtrArray *cells)
{
    GPtrArray *headings = finder->pending.cells;
    if (headings == NULL || is_log(finder, cells)) {
        return false;
    }
    if (finder->separator == SEPARATOR_SPACE || finder->separator == SEPARATOR_GAP) {
        add_index_heading(headings, cells, finder);
    }
    return fit_row(cells, headings, finder->separator);
}

static void add_row(Finder *finder, GPtrArray *cells, const Lines *lines)
{
    if (fits_pending(finder, cells)) {
        start_grid(finder);
    } else if (finder->current == NULL || finder->is_pending_ruled ||
               !fit_row(cells, finder->current->headings, finder->separator)) {
        note_misfit(finder, cells, lines);
        return;
    }
    drop_pending(finder);
    if (finder->section == NULL) {
        finder->section = section_new(&finder->titles, finder->row_title);
        g_ptr_array_add(finder->current->sections, finder->section);
        g_clear_pointer(&finder->row_title, g_free);
    }
    grid_add_row(finder->current, (GridRow){lines->number, finder->section}, (char **)cells->pdata);
    finder->cell_count += cells->len;
}

static void set_pending(Finder *finder, GPtrArray *cells, const Lines *lines, bool is_ruled)
{
    GPtrArray *pending = finder->pending.cells;
    g_autoptr(GPtrArray) above =
        pending != NULL && pending->len == cells->len ? g_ptr_array_ref(pending) : NULL;
    bool is_second_row = finder->is_pending_ruled && !is_ruled;
    if (above != NULL && has_repeated_heading(cells)) {
        clear_pending(finder);
    }
    drop_pending(finder);
    if (finder->row_title != NULL) {
        add_title(finder, finder->row_title);
        g_clear_pointer(&finder->row_title, g_free);
    }
    finder->above_pending = g_steal_pointer(&above);
    finder->pending = (Record){lines->number, g_ptr_array_ref(cells)};
    finder->pending_line = g_strdup(lines->line->str);
    finder->is_pending_ruled = is_ruled || is_second_row;
}

/* One cell alone heads the rows below it if it is drawn as a row, and else the next table. */
static void read_title(Finder *finder, const GPtrArray *cells, const Lines *lines)
{
    static Pattern footnote = {
        .source = "^\\W*(?:note\\W+)?(?:all )?(?:times?|timings|values|numbers|results|units?)\\b"};
    g_autofree char *title = g_strstrip(text_list_join(cells, " "));
    const GPtrArray *headings = finder->current != NULL ? finder->current->headings : NULL;
    headings = finder->pending.cells != NULL ? finder->pending.cells : headings;
    if (headings != NULL && cells->len > 1 &&
        (cells->len == headings->len || finder->separator == '|')) {
        if (finder->import != NULL && finder->pending.cells == NULL &&
            !g_str_has_suffix(title, ":")) {
            import_warn(finder->import, lines->number,
                        "skipped: it has no figure, and may be a title");
        }
        text_replace(&finder->row_title, title);
        finder->section = NULL;
        return;
    }
    if (finder->section != NULL && finder->section->unit == NULL && !g_str_has_suffix(title, ":") &&
        pattern_test(&footnote, title)) {
        finder->section->unit = title_unit(title);
    }
    if (!finder->is_pending_ruled && finder->separator != ',') {
        drop_pending(finder);
    }
    add_title(finder, g_str_has_prefix(lines->line->str, "**") ? lines->line->str : title);
}

static bool names_measurement(const char *cell)
{
    g_auto(Heading) heading = heading_read(cell);
    return heading.unit != NULL || (heading.names_measurement && heading.rest == NULL);
}

/* Straight below a row, a line with no word that a header would have is a row too. */
static bool is_odd_row(const Finder *finder, const GPtrArray *cells, size_t line_number)
{
    const Grid *grid = finder->current;
    bool is_like_header = finder->separator == SEPARATOR_GAP && text_list_contains(cells, "...");
    for (guint i = 0; i < cells->len; i++) {
        g_auto(Heading) heading = heading_read(cells->pdata[i]);
        is_like_header =
            is_like_header || heading.unit != NULL || heading.names_measurement ||
            heading_names_alternative(i > 0 ? cells->pdata[i] : "") ||
            (!is_empty(cells, i) && text_list_contains(grid->headings, cells->pdata[i]));
    }
    return !is_like_header && finder->separator != SEPARATOR_SPACE &&
           grid_row(grid, grid->rows->len - 1)->line_number + 1 == line_number;
}

/* A row may lack its figures: it failed, or its cells were left empty. */
static bool is_row(const Finder *finder, const GPtrArray *cells, size_t line_number)
{
    for (guint i = cells->len; i-- > 0;) {
        if (cell_is_figure(cells->pdata[i])) {
            return true;
        }
    }
    const GPtrArray *headings = finder->current != NULL ? finder->current->headings : NULL;
    headings = finder->pending.cells != NULL ? finder->pending.cells : headings;
    if (headings == NULL || cells->len != headings->len) {
        return false;
    }
    bool is_like_header = count_cells(cells, is_filled) >= count_cells(headings, is_filled);
    if (finder->is_pending_ruled && count_cells(cells, names_measurement) == 0 &&
        !has_repeated_heading(cells) && !has_repeated_heading(headings)) {
        return true;
    }
    guint stand_in_count = count_cells(cells, stands_for_figure);
    return stand_in_count > (is_like_header ? count_cells(headings, stands_for_figure) : 0) ||
           (finder->pending.cells == NULL &&
            (!is_like_header || is_odd_row(finder, cells, line_number)));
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
    if (unit_count == 0 || unit_count + count_cells(cells, cell_is_placeholder) < cells->len) {
        return false;
    }
    for (guint i = 0; i < cells->len; i++) {
        g_autofree char *unit = heading_unit(headings->pdata[i]);
        if (is_unit(cells->pdata[i]) && unit == NULL) {
            g_autofree char *heading = headings->pdata[i];
            headings->pdata[i] = g_strdup_printf("%s_%s", heading, (const char *)cells->pdata[i]);
        }
    }
    return true;
}

static bool is_rule(const char *line)
{
    static Pattern box = {.source = "^[\\s\u2500-\u257f]+$"};
    const char *end = line + strspn(line, "-=+:| \t");
    if (*end == BOX_FIRST_BYTE && strchr(end, '\n') == NULL) {
        return pattern_test(&box, line);
    }
    return (*end == '\0' || *end == '\n') && strcspn(line, "-=") < (size_t)(end - line);
}

/* Markdown's rule comes only under a header; a box's, which has corners, under any row. */
static bool is_header_rule(const char *line)
{
    return is_rule(line) && line[strcspn(line, "|\n")] == '|' && line[strspn(line, " ")] != '+';
}

/* Only a ruler shows where a cell is empty, or has gaps within it. */
static GPtrArray *find_cells(Finder *finder, const Lines *lines)
{
    const char *next = lines->rest + strspn(lines->rest, "\n");
    bool is_header = finder->separator == SEPARATOR_GAP && split_is_ruler(next);
    finder->ruler = is_header ? next : finder->ruler;
    g_autoptr(GPtrArray) cells =
        finder->ruler != NULL ? split_under_ruler(lines->line->str, finder->ruler) : NULL;
    if (cells != NULL && count_cells(cells, is_filled) > 1 &&
        (is_header ||
         count_cells(cells, cell_is_figure) + count_cells(cells, stands_for_figure) > 0)) {
        return g_steal_pointer(&cells);
    }
    return split_line(lines->line->str, finder->separator);
}

/* Nearly every line of a program's CSV is one, and needs none of the questions below. */
static bool read_plain_row(Finder *finder, const Lines *lines)
{
    char *cells[GRID_COLUMNS_MAX + 1];
    if (finder->section == NULL || finder->pending.cells != NULL ||
        lines->line->len > LINE_MAX_BYTES || is_header_rule(lines->rest) ||
        !split_plain_row(lines->line->str, finder->separator, finder->current->headings->len,
                         cells)) {
        return false;
    }
    grid_add_row(finder->current, (GridRow){lines->number, finder->section}, cells);
    finder->cell_count += finder->current->headings->len;
    return true;
}

static void read_line(Finder *finder, Lines *lines)
{
    static Pattern markdown_heading = {.source = "^#{1,6} [^|,;\\t]*$"};
    if (strchr(",;\t", finder->separator) != NULL) {
        if (read_plain_row(finder, lines)) {
            return;
        }
        lines_join_quoted(lines);
    }
    lines_narrow(lines);
    const char *line = lines->line->str;
    if (line[strspn(line, " \t")] == '\0' || is_rule(line) || g_str_has_prefix(line, "```")) {
        return;
    }
    g_autoptr(GPtrArray) cells =
        lines->line->len <= LINE_MAX_BYTES ? find_cells(finder, lines) : NULL;
    if (cells == NULL || cells->len > GRID_COLUMNS_MAX) {
        if (cells != NULL && finder->misfit == NULL) {
            finder->misfit =
                g_strdup_printf("line %zu has more than %d cells", lines->number, GRID_COLUMNS_MAX);
        }
        if (finder->import != NULL && finder->current != NULL) {
            import_warn(finder->import, lines->number,
                        "skipped: it is too long, or a double quote is out of place");
        }
        return;
    }
    guint filled_count = count_cells(cells, is_filled);
    if (filled_count == 0 || add_units(finder, cells)) {
        return;
    }
    bool is_ruled = is_header_rule(lines->rest);
    bool is_title = (filled_count == 1 && count_cells(cells, cell_is_figure) == 0) ||
                    (line[0] == '#' && line[1] == '#' && pattern_test(&markdown_heading, line));
    if (is_title && !is_ruled) {
        read_title(finder, cells, lines);
    } else if (is_ruled || !is_row(finder, cells, lines->number)) {
        set_pending(finder, cells, lines, is_ruled);
    } else {
        add_row(finder, cells, lines);
    }
}

static bool is_too_large(const Finder *finder)
{
    return finder->row_count > IMPORT_ROWS_MAX || finder->cell_count > GRID_CELLS_MAX;
}

/* NULL if there are too many rows or cells. */
static GPtrArray *find_grids(const char *text, char separator, Import *import, char **misfit)
{
    g_autoptr(GHashTable) by_header = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {.import = import,
                     .separator = separator,
                     .grids = g_ptr_array_new_with_free_func((GDestroyNotify)grid_free),
                     .grids_by_header = by_header};
    g_auto(Lines) lines = lines_of(text);
    while (!is_too_large(&finder) && lines_next(&lines)) {
        finder.row_count += lines.line->len > 0;
        read_line(&finder, &lines);
    }
    drop_pending(&finder);
    titles_clear(&finder.titles);
    g_free(finder.row_title);
    if (misfit != NULL) {
        *misfit = g_steal_pointer(&finder.misfit);
    }
    g_free(finder.misfit);
    if (is_too_large(&finder)) {
        g_clear_pointer(&finder.grids, g_ptr_array_unref);
    }
    return finder.grids;
}

GPtrArray *grids_read(const char *text, char separator, Import *import, GError **error)
{
    GPtrArray *grids = find_grids(text, separator, import, NULL);
    if (grids == NULL) {
        error_set(error, ERROR_INVALID_INPUT,
                  "it has more than %d rows or %d cells, and a run holds at most %d results; split "
                  "the file",
                  IMPORT_ROWS_MAX, GRID_CELLS_MAX, RUN_RESULTS_MAX);
    }
    for (guint i = 0; grids != NULL && i < grids->len; i++) {
        grid_remove_blank_columns(grids->pdata[i]);
    }
    return grids;
}

static guint count_rows(const char *text, char separator)
{
    g_autoptr(GPtrArray) grids = find_grids(text, separator, NULL, NULL);
    guint count = 0;
    for (guint i = 0; i < grids->len; i++) {
        count += ((const Grid *)grids->pdata[i])->rows->len;
    }
    return count;
}

bool table_is_delimited(const char *text)
{
    size_t line_count = lines_count_ends(text, text + strlen(text));
    for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
        if (count_rows(text, *separator) > line_count - line_count / 20) {
            return true;
        }
    }
    return false;
}

/* Prose has spaces and commas too, so the rows that those find count for less. */
char grid_find_separator(const char *text)
{
    static const struct {
        char separator;
        guint weight;
    } candidates[] = {{'|', 8}, {'\t', 8},          {';', 4},
                      {',', 3}, {SEPARATOR_GAP, 1}, {SEPARATOR_SPACE, 1}};
    g_autofree char *sample = lines_at_ends(text, SAMPLE_BYTES);
    size_t line_count = lines_count_ends(sample, sample + strlen(sample));
    char best = 0;
    guint best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        /* One that could not win with a row on every line is not tried. */
        guint weight = candidates[i].weight;
        bool may_win = (line_count + 1) * weight > best_score;
        guint score = may_win ? count_rows(sample, candidates[i].separator) * weight : 0;
        if (score > best_score) {
            best = candidates[i].separator;
            best_score = score;
        }
    }
    return best;
}

char *grid_find_misfit(const char *text)
{
    g_autofree char *sample = g_strndup(text, SAMPLE_BYTES);
    g_autofree char *valid = g_utf8_make_valid(sample, -1);
    char *misfit = NULL;
    for (const char *separator = "|\t;,g"; misfit == NULL && *separator != '\0'; separator++) {
        g_ptr_array_unref(find_grids(valid, *separator, NULL, &misfit));
    }
    return misfit;
}
