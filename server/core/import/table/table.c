/* CSV, TSV, Markdown, and text pasted from a page or a spreadsheet, with headings of any kind. */
#include "table.h"

#include "../log.h"

#include <string.h>

/* Any figure that only one mark explains shows it; else semicolons and commas suggest theirs. */
static char find_decimal_mark(const Mapping *mapping)
{
    const char *setting = import_setting(mapping->import, SETTING_DECIMAL);
    if (setting != NULL) {
        return g_str_equal(setting, "comma") ? ',' : '.';
    }
    bool has_point = false;
    for (guint row = 0; row < mapping->grid->rows->len; row++) {
        for (guint i = 0; i < mapping->columns->len; i++) {
            CellFigure figure;
            Role role = mapping_column(mapping, i)->role;
            if ((role != ROLE_VALUE && role != ROLE_IGNORE) ||
                !cell_figure(grid_cell(mapping->grid, row, i), &figure) ||
                (role == ROLE_IGNORE && figure.unit[0] == '\0')) {
                continue;
            }
            if (delimited_decimal_mark(figure.number) != 0) {
                return delimited_decimal_mark(figure.number);
            }
            has_point = has_point || strchr(figure.number, '.') != NULL;
        }
    }
    return mapping->grid->separator == ';' && !has_point ? ',' : 0;
}

/* A header may fit a few rows by chance, and pandas leaves out or wraps what a terminal cannot
 * hold. */
static bool check_whole(const Grid *grid, GError **error)
{
    if (grid->misfit_count > grid->rows->len) {
        return error_invalid(
            error,
            "most lines of figures below the headings on line %zu do not have one cell for each",
            grid->line_number);
    }
    return (!text_list_contains(grid->headings, "...") &&
            !text_list_contains(grid->headings, "\\")) ||
           error_invalid(
               error,
               "line %zu: this printed table has columns left out or wrapped; print it with "
               "to_string(), or save it with to_csv()",
               grid->line_number);
}

/* A profiler's report has other tables beside that of its kernels. */
static void keep_tool_alone(GPtrArray *mappings, Import *import)
{
    bool is_alone = false;
    for (guint i = 0; i < mappings->len; i++) {
        is_alone =
            is_alone || json_member(((Mapping *)mappings->pdata[i])->built_in, "alone") != NULL;
    }
    for (guint i = mappings->len; is_alone && i-- > 0;) {
        const Mapping *mapping = mappings->pdata[i];
        if (mapping->built_in == NULL) {
            import_warn(import, mapping->grid->line_number,
                        "skipped: this table is not of kernels");
            g_ptr_array_remove_index(mappings, i);
        }
    }
}

static GPtrArray *start_mappings(const GPtrArray *grids, Import *import, GError **error)
{
    g_autoptr(GPtrArray) mappings = g_ptr_array_new_with_free_func((GDestroyNotify)mapping_free);
    const char *format = import->options->format;
    const char *found_format = NULL;
    for (guint i = 0; i < grids->len; i++) {
        Grid *grid = grids->pdata[i];
        if (!check_whole(grid, error)) {
            return NULL;
        }
        rows_remove_derived(grid, import);
        if (grid->rows->len == 0) {
            continue;
        }
        Mapping *mapping = mapping_new(grid, import);
        g_ptr_array_add(mappings, mapping);
        const cJSON *built_in = built_in_find(mapping, format, &found_format);
        if (built_in != NULL) {
            built_in_apply(mapping, built_in);
            import_explain_format(import, found_format);
        }
    }
    if (format != NULL && found_format == NULL && !g_str_equal(format, table_adapter.name)) {
        error_set(error, ERROR_INVALID_INPUT, "no table in it has the headings that %s writes",
                  format);
        return NULL;
    }
    keep_tool_alone(mappings, import);
    return g_steal_pointer(&mappings);
}

static bool read_row(const Mapping *mapping, RowReader *reader, guint row, Repeats *repeats,
                     GError **error)
{
    g_autoptr(Result) subject = row_subject(reader, row);
    if (subject == NULL) {
        return true;
    }
    Run *run = row_run(reader, row, error);
    guint first = run != NULL ? run->results->len : 0;
    Import *import = mapping->import;
    size_t warning_count = import->warning_count;
    if (run == NULL || !figures_read(mapping, row, &subject, run->results, error)) {
        return false;
    }
    if (run->results->len == first && import->warning_count == warning_count) {
        import_warn(import, import->line_number, "skipped: it has no figure");
    }
    for (guint i = first; i < run->results->len; i++) {
        if (!repeats_note(repeats, mapping, row, run, run->results->pdata[i], error)) {
            return false;
        }
    }
    import->result_count += run->results->len - first;
    return import_check_room(import, error);
}

static bool apply(Mapping *mapping, Repeats *repeats, GError **error)
{
    Import *import = mapping->import;
    if (!mapping_has(mapping, ROLE_VALUE)) {
        g_autofree char *option =
            import_option(import->options, SETTING_COLUMN_PREFIX "HEADING", "UNIT");
        import_warn(import, mapping->grid->line_number,
                    "skipped: no column of this table holds measurements; name one with %s",
                    option);
        return true;
    }
    for (Role role = 0; role < ROLE_UNKNOWN; role++) {
        mapping->absent_roles |= mapping_has(mapping, role) ? 0 : 1U << role;
    }
    mapping->decimal_mark = find_decimal_mark(mapping);
    g_autoptr(RowReader) reader = row_reader_new(mapping);
    for (guint row = 0; row < mapping->grid->rows->len; row++) {
        import->line_number = grid_row(mapping->grid, row)->line_number;
        if (!read_row(mapping, reader, row, repeats, error)) {
            return error_prefix(error, "line %zu: ", import->line_number);
        }
    }
    return true;
}

/* A built-in mapping's settings are for its own table alone. */
static void use_options_of(Mapping *mapping, const ImportOptions *given, ImportOptions *own)
{
    fields_clear(&own->settings);
    *own = *given;
    own->settings = fields_copy(&given->settings);
    mapping_add_settings(mapping != NULL ? mapping->built_in : NULL, own);
}

static bool read_mappings(const GPtrArray *mappings, const ImportOptions *given, ImportOptions *own,
                          Import *import, GError **error)
{
    if (!mappings_apply_options(mappings, &given->settings, error)) {
        return false;
    }
    for (guint i = 0; i < mappings->len; i++) {
        use_options_of(mappings->pdata[i], given, own);
        mapping_propose(mappings->pdata[i]);
    }
    if (given->explanation != NULL) {
        mappings_explain(mappings, given->explanation);
    }
    if (!mappings_check_certain(mappings, import, error)) {
        return false;
    }
    g_autoptr(Repeats) repeats = repeats_new(import, mappings);
    for (guint i = 0; i < mappings->len; i++) {
        use_options_of(mappings->pdata[i], given, own);
        if (!apply(mappings->pdata[i], repeats, error)) {
            return false;
        }
    }
    repeats_tell_sections_apart(repeats);
    if (given->explanation != NULL) {
        cJSON_AddItemToObject(given->explanation, "mapping", mappings_to_json(mappings, given));
    }
    return true;
}

static bool read_grids(const GPtrArray *grids, Import *import, GError **error)
{
    const ImportOptions *options = import->options;
    g_autoptr(cJSON) saved = NULL;
    g_autoptr(GPtrArray) mappings = start_mappings(grids, import, error);
    if (mappings == NULL ||
        (options->find_mapping != NULL &&
         !options->find_mapping(options->mapping_data, &saved, error)) ||
        (saved != NULL &&
         !(import_mapping_check(saved, error) && mappings_apply_saved(mappings, saved, error)))) {
        return false;
    }
    ImportOptions given = *options;
    ImportOptions own = {0};
    given.settings = fields_copy(&options->settings);
    mapping_add_settings(saved, &given);
    use_options_of(NULL, &given, &own);
    import->options = &own;
    bool is_read = settings_check(&given.settings, error) &&
                   read_mappings(mappings, &given, &own, import, error);
    import->options = options;
    fields_clear(&own.settings);
    fields_clear(&given.settings);
    return is_read;
}

/* "[768] 0.5" may be a row, so labels are removed only from a text that starts with one. */
static char *cleaned_if_log(const char *text)
{
    return log_starts_unclean(text) ? log_clean(text) : NULL;
}

static bool has_table(const char *text)
{
    g_autofree char *cleaned = cleaned_if_log(text);
    text = cleaned != NULL ? cleaned : text;
    if (grid_find_separator(text) != 0) {
        return true;
    }
    g_autofree char *misfit = grid_find_misfit(text);
    return misfit != NULL;
}

/* A program that dies below its header leaves a table that looks whole. */
static void add_crash(const char *text, const GPtrArray *grids, Import *import)
{
    if (import->runs->len == 0 || !log_tells_of_crash(text)) {
        return;
    }
    g_autoptr(GHashTable) row_lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < grids->len; i++) {
        const Grid *grid = grids->pdata[i];
        for (guint row = 0; row < grid->rows->len; row++) {
            g_hash_table_add(row_lines, GSIZE_TO_POINTER(grid_row(grid, row)->line_number));
        }
    }
    g_auto(Lines) lines = lines_of(text);
    while (lines_next(&lines)) {
        if (lines.number > ((const Grid *)grids->pdata[0])->line_number &&
            log_tells_of_crash(lines.line->str) &&
            !g_hash_table_contains(row_lines, GSIZE_TO_POINTER(lines.number))) {
            Run *run = import->runs->pdata[import->runs->len - 1];
            const char *op = import_setting(import, "op");
            import_set_check(import_add_result(run, case_new(op != NULL ? op : UNNAMED_OP)),
                             CHECK_FAILED, lines.line->str);
            return;
        }
    }
}

static bool parse_tables(const char *text, Import *import, GError **error)
{
    g_autofree char *cleaned = cleaned_if_log(text);
    text = cleaned != NULL ? cleaned : text;
    char separator = grid_find_separator(text);
    if (separator == 0) {
        g_autofree char *misfit = grid_find_misfit(text);
        return error_invalid(error, "%s",
                             misfit != NULL
                                 ? misfit
                                 : "no line of headings is followed by a row with as many cells");
    }
    g_autoptr(GPtrArray) grids = grids_read(text, separator, import, error);
    if (grids == NULL || !read_grids(grids, import, error)) {
        return false;
    }
    add_crash(text, grids, import);
    return true;
}

/* Nearly anything is a table, so this is tried last, and on the text as it is. */
const Adapter table_adapter = {
    .name = "table",
    .detect = has_table,
    .parse = parse_tables,
    .is_verbatim = true,
};
