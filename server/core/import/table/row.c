/* The case that a row of a table is of. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

enum {
    DIGEST_CHARACTERS = 16,
    REMEMBERED_MAX = 4096, /* of a column's distinct cells */
};

struct RowReader {
    const Mapping *mapping;
    const char *op; /* of the row above, on which the meaning of its parameters depends */
    const char *op_cell;
    GPtrArray *meanings; /* for each column, a table from its cells to the Result that each gives */
    Run *run;
    guint run_row;
};

RowReader *row_reader_new(const Mapping *mapping)
{
    RowReader *reader = g_new0(RowReader, 1);
    reader->mapping = mapping;
    reader->meanings = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    while (reader->meanings->len < mapping->columns->len) {
        g_ptr_array_add(reader->meanings,
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)result_free));
    }
    return reader;
}

void row_reader_free(RowReader *reader)
{
    name_free(reader->op);
    g_ptr_array_unref(reader->meanings);
    g_free(reader);
}

/* Sizes of buffers count in powers of two, however they are spelled. */
static bool read_bytes(const char *cell, double *size_bytes)
{
    static Pattern size = {.source = "^([\\d.,' ]+?)\\s*([KMG]?)(?:i?B)?$"};
    g_auto(GStrv) parts = pattern_groups(&size, cell);
    if (parts == NULL || parts[2][0] == '\0') {
        return parts != NULL && delimited_count(parts[1], size_bytes);
    }
    Printed number = {0};
    bool is_read = delimited_number(parts[1], &number);
    *size_bytes = ldexp(number.value,
                        10 * (1 + (int)strcspn("KMG", (char[]){g_ascii_toupper(parts[2][0]), 0})));
    return is_read && *size_bytes == floor(*size_bytes);
}

/* The name that a known op has for this column. */
static const char *param_name(const Case *subject, const char *name, const char *cell)
{
    static Pattern batch = {.source = "^(?:b|batch(?:_?(?:size|count))?)$"};
    static Pattern layout = {.source = "^[rc][rc]$"};
    static Pattern bytes = {.source = "^(?:(?:message|msg|data)_?)?size(?:_b|_bytes)?$"};
    if (case_is_gemm(subject) && pattern_test(&batch, name)) {
        return g_str_equal(subject->op, "gemm") ? "batch" : "groups";
    }

    /* Whether "TN" is of row- or of column-major operands cannot be told. */
    if (case_is_gemm(subject) && g_str_equal(name, "layout") && !pattern_test(&layout, cell)) {
        return "transpose";
    }
    return case_is_collective(subject) && pattern_test(&bytes, name) ? "bytes" : name;
}

/* A spreadsheet groups the digits of a size, but "128,256" under "shape" is two sizes. */
static bool is_grouped_count(const Mapping *mapping, const char *name, const char *cell)
{
    static Pattern grouped = {.source = "^[1-9]\\d{0,2}(?:[,. '\u202f]\\d{3})+$"};
    static Pattern list = {.source = "shape|dims|grid|block|tile|kernel|stride"};
    char mark = mapping->decimal_mark == ',' ? ',' : '.';
    return strpbrk(cell, ",. '\xE2") != NULL && strchr(cell, mark) == NULL &&
           pattern_test(&grouped, cell) && !pattern_test(&list, name);
}

static bool set_param(const Mapping *mapping, Case *subject, const char *column_name,
                      const char *cell)
{
    static const char *const counts[] = {"m", "n", "k", "batch", "groups", "ranks", NULL};
    static Pattern size_with_unit = {.source = "^(?:(?:message|msg|data)_?)?size_([kmg]i?b)$"};
    g_autofree char *size_unit =
        case_is_collective(subject) ? pattern_find(&size_with_unit, column_name) : NULL;
    g_autofree char *size = NULL;
    if (size_unit != NULL) {
        column_name = "bytes";
        cell = size = g_strconcat(cell, size_unit, NULL);
    }
    static Pattern zeros = {.source = "(?<=\\d)\\.0+$"};
    bool is_float = mapping->decimal_mark == '.' && g_str_has_suffix(cell, ".000");
    g_autofree char *whole = is_float ? pattern_replace(&zeros, cell, "") : NULL;
    cell = whole != NULL ? whole : cell;
    const char *name = param_name(subject, column_name, cell);
    bool is_known =
        (case_is_gemm(subject) || case_is_collective(subject)) && case_knows_param(subject, name);
    double count = 0;
    Printed number = {0};
    if (is_known && (g_str_equal(name, "bytes") || g_strv_contains(counts, name))) {
        bool is_read = g_str_equal(name, "bytes") ? read_bytes(cell, &count)
                                                  : delimited_count(cell, &count) && count >= 1;
        fields_set_number(&subject->params, name, count);
        return is_read;
    }
    bool is_plain_fraction =
        delimited_decimal_mark(cell) == (mapping->decimal_mark == ',' ? ',' : '.') &&
        delimited_number(cell, &number);
    if (is_grouped_count(mapping, name, cell) && delimited_count(cell, &count)) {
        fields_set_number(&subject->params, name, count);
    } else if (is_plain_fraction && strstr(name, "version") == NULL) {
        fields_set_number(&subject->params, name, number.value);
    } else if (g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "false") == 0) {
        /* Python writes True, and a spreadsheet saves it as TRUE. */
        fields_set_bool(&subject->params, name, g_ascii_tolower(cell[0]) == 't');
    } else if (g_str_equal(name, "dtype") && g_ascii_isalpha(cell[0]) &&
               strchr(cell, ',') == NULL) {
        g_autofree char *dtype = dtype_canonical(cell);
        fields_set_text(&subject->params, name, dtype[0] != '\0' ? dtype : cell);
    } else {
        /* "[8, 64]" and "[8,64]" are one shape. */
        static Pattern list_gap = {.source = "(?<=\\d,)\\s+"};
        g_autofree char *compact = pattern_replace(&list_gap, cell, "");
        fields_set_typed(&subject->params, name, compact);
    }
    return true;
}

static bool set_shape(const Mapping *mapping, Case *subject, const char *cell, const char *order)
{
    g_auto(Fields) sides = {0};
    bool is_read = cell_shape(cell, order != NULL ? order : "mnk", &sides);
    for (size_t i = 0; is_read && i < sides.count; i++) {
        is_read = set_param(mapping, subject, sides.items[i]->name, sides.items[i]->text);
    }
    return is_read;
}

static bool set_params(Case *subject, const char *cell)
{
    g_autoptr(cJSON) object = json_parse(cell, strlen(cell), NULL);
    if (!cJSON_IsObject(object) || cJSON_GetArraySize(object) > FIELDS_MAX) {
        return false;
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        if (!cJSON_IsNull(member)) {
            fields_set_json(&subject->params, member->string, member);
        }
    }
    return true;
}

static bool set_elements(Case *subject, const char *cell)
{
    const char *stated = fields_text(&subject->params, "dtype");
    g_autofree char *dtype = stated != NULL ? dtype_canonical(stated) : NULL;
    double count = 0;
    bool is_read = delimited_count(cell, &count) && dtype_size_bytes(dtype) > 0;
    fields_set_number(&subject->params, "bytes", count * (double)dtype_size_bytes(dtype));
    return is_read;
}

static bool set_calls(const Mapping *mapping, Result *result, const char *cell)
{
    Printed calls = PRINTED_NONE;
    delimited_number_with(cell, mapping->decimal_mark == ',' ? ',' : '.', &calls);
    result->calls = calls.value;
    return result_calls_are_valid(result->calls);
}

/* Names of C++ templates can be longer than any limit, and differ only at their ends. */
static char *shortened(const char *name)
{
    if (strlen(name) <= LONG_NAME_MAX_BYTES) {
        return g_strdup(name);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    const char *end = g_utf8_find_prev_char(name, name + LONG_NAME_MAX_BYTES / 2);
    return g_strdup_printf("%.*s…%.*s", (int)(end - name), name, DIGEST_CHARACTERS, digest);
}

static char *row_op(const Mapping *mapping, guint row)
{
    const char *op = mapping_cell(mapping, row, ROLE_OP);
    op = op != NULL ? op : import_setting(mapping->import, "op");
    if (op != NULL || !mapping_is_gemm(mapping)) {
        return shortened(op != NULL ? op_canonical(op) : UNNAMED_OP);
    }
    return g_strdup(mapping_has_param(mapping, "groups") ? "grouped_gemm" : "gemm");
}

/* A number means nothing without its column's name. */
static void add_to_config(Result *result, const Column *column, const char *cell)
{
    char digits[NUMBER_TEXT_BYTES];
    double number = 0;
    cell = g_str_has_suffix(cell, ".0") && text_to_number(cell, &number)
               ? text_from_number(number, digits)
               : cell;
    const char *earlier = result->config;
    bool is_number = cell_is_figure(cell) || cell_check(cell) != CHECK_UNCHECKED;
    g_autofree char *joined =
        g_strconcat(earlier != NULL ? earlier : "", earlier != NULL ? " " : "",
                    is_number ? column_name(column) : "", is_number ? "=" : "", cell, NULL);
    name_take(&result->config, shortened(joined));
}

/* "@x_name" is whatever the row's cell of that column says. */
static const char *param_column_name(const Mapping *mapping, guint row, const Column *column)
{
    const char *name = column_name(column);
    for (guint i = 0; name[0] == '@' && i < mapping->columns->len; i++) {
        if (g_str_equal(mapping_column(mapping, i)->key, name + 1)) {
            return grid_cell(mapping->grid, row, i);
        }
    }
    return name;
}

static bool read_cell(const Mapping *mapping, guint row, const Column *column, const char *cell,
                      Result *result)
{
    Case *subject = &result->subject;
    switch (column->role) {
    case ROLE_PARAM:
        return set_param(mapping, subject, param_column_name(mapping, row, column), cell);
    case ROLE_PARAMS:
        return set_params(subject, cell);
    case ROLE_SHAPE:
        return set_shape(mapping, subject, cell, column->name);
    case ROLE_CONFIG:
        add_to_config(result, column, cell);
        return true;
    case ROLE_METRIC:
        name_replace(&subject->metric, cell);
        return true;
    case ROLE_LABEL:
        label_merge(&result->label, cell);
        return true;
    case ROLE_CALLS:
        return set_calls(mapping, result, cell);
    case ROLE_TAG:
        if (!cell_is_placeholder(cell)) {
            fields_set_text(&result->tags, column_name(column), cell);
        }
        return true;
    default:
        return true;
    }
}

static void warn_unread(const Mapping *mapping, const Column *column, const char *cell)
{
    g_autofree char *excerpt = text_excerpt(cell);
    const char *number = column->role == ROLE_CALLS ? "a count above zero" : "a size";
    import_warn(mapping->import, mapping->import->line_number, "skipped: %s \"%s\" is not %s",
                column->heading, excerpt, column->role == ROLE_PARAMS ? "a JSON object" : number);
}

static void use_op_of(RowReader *reader, guint row)
{
    const char *cell = mapping_cell(reader->mapping, row, ROLE_OP);
    if (reader->op != NULL && cell == reader->op_cell) {
        return;
    }
    reader->op_cell = cell;
    name_take(&reader->op, row_op(reader->mapping, row));
    for (guint i = 0; i < reader->meanings->len; i++) {
        g_hash_table_remove_all(reader->meanings->pdata[i]);
    }
}

/* The same as read_cell, for a cell whose meaning does not depend on the rest of its row. */
static bool recall_cell(RowReader *reader, guint row, guint position, Result *result)
{
    const Column *column = mapping_column(reader->mapping, position);
    const char *cell = grid_cell(reader->mapping->grid, row, position);
    GHashTable *meanings = reader->meanings->pdata[position];
    bool stands_alone = (column->role == ROLE_PARAM && column_name(column)[0] != '@') ||
                        column->role == ROLE_SHAPE ||
                        (column->role == ROLE_CONFIG && result->config == NULL);
    Result *meaning = stands_alone ? g_hash_table_lookup(meanings, cell) : NULL;
    if (meaning == NULL) {
        if (!stands_alone || g_hash_table_size(meanings) == REMEMBERED_MAX) {
            return read_cell(reader->mapping, row, column, cell, result);
        }
        g_autoptr(Result) read = result_new(case_new(reader->op));
        if (!read_cell(reader->mapping, row, column, cell, read)) {
            return false;
        }
        meaning = read;
        g_hash_table_insert(meanings, (char *)cell, g_steal_pointer(&read));
    }
    for (size_t i = 0; i < meaning->subject.params.count; i++) {
        fields_set(&result->subject.params, meaning->subject.params.items[i]);
    }
    if (meaning->config != NULL) {
        name_replace(&result->config, meaning->config);
    }
    return true;
}

Result *row_subject(RowReader *reader, guint row)
{
    const Mapping *mapping = reader->mapping;
    use_op_of(reader, row);
    g_autoptr(Result) result = result_new(case_new(reader->op));
    for (guint i = 0; i < mapping->columns->len; i++) {
        const Column *column = mapping_column(mapping, i);
        const char *cell = grid_cell(mapping->grid, row, i);
        bool is_needed =
            column->role == ROLE_SHAPE || column->role == ROLE_CALLS ||
            (cell[0] == '\0' && mapping->built_in == NULL && mapping_is_side(mapping, column));
        if ((cell[0] != '\0' || is_needed) && !recall_cell(reader, row, i, result)) {
            warn_unread(mapping, column, cell);
            return NULL;
        }
    }
    const char *elements = mapping_cell(mapping, row, ROLE_ELEMENTS);
    if (elements != NULL && !set_elements(&result->subject, elements)) {
        warn_unread(mapping, mapping_column(mapping, mapping_first(mapping, ROLE_ELEMENTS)),
                    elements);
        return NULL;
    }
    return g_steal_pointer(&result);
}

static bool are_of_one_run(const Mapping *mapping, guint row, guint other_row)
{
    for (guint i = 0; i < mapping->columns->len; i++) {
        Role role = mapping_column(mapping, i)->role;
        if ((role == ROLE_ENV || role == ROLE_RUN) &&
            grid_cell(mapping->grid, row, i) != grid_cell(mapping->grid, other_row, i)) {
            return false;
        }
    }
    return true;
}

Run *row_run(RowReader *reader, guint row, GError **error)
{
    const Mapping *mapping = reader->mapping;
    if (reader->run != NULL && are_of_one_run(mapping, row, reader->run_row)) {
        return reader->run;
    }
    g_autoptr(Run) header = import_header(import_setting(mapping->import, "impl"));
    for (guint i = 0; i < mapping->columns->len; i++) {
        const Column *column = mapping_column(mapping, i);
        const char *cell = grid_cell(mapping->grid, row, i);
        if (cell[0] != '\0' && column->role == ROLE_ENV) {
            fields_set_text(&header->env, column_name(column), cell);
        } else if (cell[0] != '\0' && column->role == ROLE_RUN &&
                   !run_set(header, column_name(column), cell, error)) {
            return NULL;
        }
    }
    reader->run = import_run_like(mapping->import, header);
    reader->run_row = row;
    return reader->run;
}
