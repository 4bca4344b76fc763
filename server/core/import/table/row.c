/* The case that a row of a table is of. */
#include "table.h"

#include <string.h>

#define UNNAMED_OP "benchmark"

const char *row_cell(const Table *table, guint row, Role role)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const char *cell = grid_cell(table->grid, row, i);
        if (g_array_index(table->columns, Column, i).role == role && cell[0] != '\0') {
            return cell;
        }
    }
    return NULL;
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
    if (case_family(subject) == OP_GEMM && pattern_test(&batch, name)) {
        return g_str_equal(subject->op, "gemm") ? "batch" : "groups";
    }

    /* Whether "TN" is of row- or of column-major operands cannot be told. */
    if (case_family(subject) == OP_GEMM && g_str_equal(name, "layout") &&
        !pattern_test(&layout, cell)) {
        return "transpose";
    }
    return case_family(subject) == OP_COLLECTIVE && pattern_test(&bytes, name) ? "bytes" : name;
}

static bool set_param(const Table *table, Case *subject, const char *column_name, const char *cell)
{
    static const char *const counts[] = {"m", "n", "k", "batch", "groups", "ranks", NULL};
    static Pattern size_with_unit = {.source = "^(?:(?:message|msg|data)_?)?size_([kmg]i?b)$"};
    g_autofree char *size_unit =
        case_family(subject) == OP_COLLECTIVE ? pattern_find(&size_with_unit, column_name) : NULL;
    g_autofree char *size = NULL;
    if (size_unit != NULL) {
        column_name = "bytes";
        cell = size = g_strconcat(cell, size_unit, NULL);
    }
    const char *name = param_name(subject, column_name, cell);
    bool is_known = case_family(subject) != OP_OTHER && case_knows_param(subject, name);
    double count = 0;
    Printed number = {0};
    if (is_known && (g_str_equal(name, "bytes") || g_strv_contains(counts, name))) {
        bool is_read = g_str_equal(name, "bytes") ? read_bytes(cell, &count)
                                                  : delimited_count(cell, &count) && count >= 1;
        fields_set_number(&subject->params, name, count);
        return is_read;
    }
    bool is_plain_fraction =
        delimited_decimal_mark(cell) == (table->decimal_mark == ',' ? ',' : '.') &&
        delimited_number(cell, &number);
    if (is_plain_fraction && strstr(name, "version") == NULL && !g_str_has_suffix(cell, "0")) {
        fields_set_number(&subject->params, name, number.value);
    } else {
        /* "[8, 64]" and "[8,64]" are one shape. */
        static Pattern list_gap = {.source = "(?<=\\d,)\\s+"};
        g_autofree char *compact = pattern_replace(&list_gap, cell, "");
        fields_set_typed(&subject->params, name, compact);
    }
    return true;
}

static bool set_shape(Case *subject, const char *cell)
{
    GemmShape shape = {0};
    bool is_read = cell_shape(cell, true, &shape);
    fields_set_number(&subject->params, "m", (double)shape.m);
    fields_set_number(&subject->params, "n", (double)shape.n);
    fields_set_number(&subject->params, "k", (double)shape.k);
    return is_read;
}

/* A name is the op unless something else is; then it only labels a GEMM, and identifies any other.
 */
static const char *row_op(const Table *table, guint row, const char **naming_cell)
{
    const char *op = row_cell(table, row, ROLE_OP);
    op = op != NULL ? op : import_setting(table->import, "op");
    if (op == NULL && !table->is_gemm) {
        op = *naming_cell = row_cell(table, row, ROLE_LABEL);
    }
    if (op != NULL || !table->is_gemm) {
        return op != NULL ? op_canonical(op) : UNNAMED_OP;
    }
    for (guint i = 0; i < table->columns->len; i++) {
        if (g_str_equal(g_array_index(table->columns, Column, i).name, "groups")) {
            return "grouped_gemm";
        }
    }
    return import_setting(table->import, "groups") != NULL ? "grouped_gemm" : "gemm";
}

static bool read_cell(const Table *table, const Column *column, const char *cell, Result *result)
{
    Case *subject = &result->subject;
    switch (column->role) {
    case ROLE_SHAPE:
        return set_shape(subject, cell);
    case ROLE_CONFIG:
        text_replace(&result->config, cell);
        return true;
    case ROLE_METRIC:
        text_replace(&subject->metric, cell);
        return true;
    case ROLE_LABEL:
        if (column->is_set || g_str_equal(column->name, "label") ||
            case_family(subject) != OP_OTHER) {
            label_merge(&result->label, cell);
            return true;
        }
        return set_param(table, subject, column->name, cell);
    case ROLE_DESCRIPTION:
        if (!table->describes_cases) {
            fields_set_text(&result->tags, column->name, cell);
        }
        return !table->describes_cases || set_param(table, subject, column->name, cell);
    case ROLE_CHECK:
        if (cell_check(cell) == CHECK_UNCHECKED && !cell_is_placeholder(cell)) {
            g_autofree char *excerpt = text_excerpt(cell);
            import_warn(table->import, table->import->line_number,
                        "%s \"%s\" is no known verdict, so the row is unchecked", column->heading,
                        excerpt);
        }
        return true;
    case ROLE_ROW_NUMBER:
        return !table->describes_cases || set_param(table, subject, column->name, cell);
    default:
        return column->role != ROLE_PARAM || set_param(table, subject, column->name, cell);
    }
}

bool row_is_total(const Table *table, guint row)
{
    static Pattern total = {.source = "^(?:total|average|avg|overall|geo(?:metric)?.?mean|"
                                      "平均|总计|合计)\\W*$"};
    for (guint i = 0; i < table->columns->len; i++) {
        const char *cell = grid_cell(table->grid, row, i);
        if (cell[0] != '\0') {
            return pattern_test(&total, cell);
        }
    }
    return false;
}

Result *row_subject(const Table *table, guint row)
{
    Import *import = table->import;
    if (row_is_total(table, row)) {
        import_warn(import, import->line_number, "skipped: it sums up other rows");
        return NULL;
    }
    const char *naming_cell = NULL;
    g_autoptr(Result) result = result_new(case_new(row_op(table, row, &naming_cell)));
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = &g_array_index(table->columns, Column, i);
        const char *cell = grid_cell(table->grid, row, i);
        bool is_side = table->is_gemm && column->role == ROLE_PARAM && strlen(column->name) == 1 &&
                       strchr("mnk", column->name[0]) != NULL;
        if ((cell[0] != '\0' || is_side) && cell != naming_cell &&
            !read_cell(table, column, cell, result)) {
            g_autofree char *excerpt = text_excerpt(cell);
            import_warn(import, import->line_number, "skipped: %s \"%s\" is not a size",
                        column->heading, excerpt);
            return NULL;
        }
    }
    return g_steal_pointer(&result);
}
