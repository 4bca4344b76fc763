/* Which columns say what a row is of, so that distinct rows are distinct cases. */
#include "table.h"

#include <string.h>

/*
 * A merged cell is saved as its first row. Later in a row, an empty cell may instead be a parameter
 * that does not apply, which a GEMM's side cannot be.
 */
static void fill_from_above(const Mapping *mapping, guint row, bool may_be_merged)
{
    bool is_leading = true;
    for (guint i = 0; i < mapping->columns->len; i++) {
        const Column *column = mapping_column(mapping, i);
        if (!column_identifies(column) && column->role != ROLE_LABEL) {
            continue;
        }
        bool is_empty = grid_cell(mapping->grid, row, i)[0] == '\0';
        is_leading = is_leading && is_empty;
        bool is_needed = column->role != ROLE_PARAM || may_be_merged;
        if ((is_leading && is_needed) || (is_empty && mapping_is_side(mapping, column))) {
            grid_set_cell(mapping->grid, row, i, grid_cell(mapping->grid, row - 1, i));
        }
    }
}

static guint64 mix(guint64 hash, const void *pointer)
{
    hash = (hash ^ (uintptr_t)pointer) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

/* By a hash of 64 bits, which two of a million rows share once in 30 million files. */
static guint count_distinct_rows(const Mapping *mapping)
{
    const Grid *grid = mapping->grid;
    g_autofree guint64 *hashes = g_new(guint64, grid->rows->len);
    for (guint row = 0; row < grid->rows->len; row++) {
        hashes[row] = mix(0, grid_row(grid, row)->section);
    }
    for (guint i = 0; i < mapping->columns->len; i++) {
        bool identifies = column_identifies(mapping_column(mapping, i));
        for (guint row = 0; identifies && row < grid->rows->len; row++) {
            hashes[row] = mix(hashes[row], grid_cell(grid, row, i));
        }
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint row = 0; row < grid->rows->len; row++) {
        g_hash_table_add(seen, &hashes[row]);
    }
    return g_hash_table_size(seen);
}

static bool tells_rows_apart(const Mapping *mapping, Column *column)
{
    Role role = column->role;
    column->role = ROLE_IGNORE;
    guint without = count_distinct_rows(mapping);
    column->role = ROLE_PARAM;
    bool does = without < mapping->grid->rows->len && count_distinct_rows(mapping) > without;
    column->role = role;
    return does;
}

static bool has_op(const Mapping *mapping)
{
    return mapping_has(mapping, ROLE_OP) || import_setting(mapping->import, "op") != NULL;
}

static bool has_known_problem(const Mapping *mapping)
{
    return mapping_is_gemm(mapping) || mapping_is_collective(mapping);
}

static bool has_config_columns(const Mapping *mapping)
{
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (mapping_column(mapping, i)->role == ROLE_VALUE &&
            mapping_column(mapping, i)->config != NULL) {
            return true;
        }
    }
    return false;
}

/* A name only labels a problem that its sizes define. Two models may share such a problem. */
static void settle_name(const Mapping *mapping, Column *column)
{
    if (g_str_equal(column->key, "label")) {
        column->role = !has_known_problem(mapping) && tells_rows_apart(mapping, column)
                           ? ROLE_PARAM
                           : ROLE_LABEL;
    } else if (!has_known_problem(mapping)) {
        column->role = has_op(mapping) ? ROLE_PARAM : ROLE_OP;
    } else if (!g_str_equal(column->key, "model") && tells_rows_apart(mapping, column)) {
        column->role = ROLE_PARAM;
    }
}

static void settle_vague_config(const Mapping *mapping, Column *column, const Evidence *evidence)
{
    static const char *const config_or_param[] = {"config", "param", NULL};
    if (evidence->cells.alternatives == evidence->cells.filled && evidence->cells.repeats) {
        return;
    }
    bool has_sizes = mapping_has(mapping, ROLE_PARAM) || has_known_problem(mapping);
    if (!has_sizes) {
        column->role = has_op(mapping) || column->key[0] != 'k' ? ROLE_PARAM : ROLE_OP;
    } else if (has_config_columns(mapping) && !has_known_problem(mapping)) {
        column->role = ROLE_PARAM;
    } else if (!has_known_problem(mapping) && tells_rows_apart(mapping, column)) {
        column_doubt(column,
                     "it may name ways to compute one case, which compete, or different cases",
                     config_or_param);
    }
}

static void settle_column(const Mapping *mapping, guint position, const Evidence *evidence)
{
    static Pattern machine = {.source = "platform|arch|gfx|cu_num"};
    Column *column = mapping_column(mapping, position);
    bool is_unnamed = g_str_has_prefix(column->key, "column_");
    if (column->role == ROLE_LABEL) {
        settle_name(mapping, column);
    } else if (column->role == ROLE_OP && mapping_first(mapping, ROLE_OP) < position) {
        column->role = ROLE_PARAM;
    } else if (column->role == ROLE_ENV && evidence->cells.filled > 1) {
        column->role = pattern_test(&machine, column->key) ? ROLE_PARAM : ROLE_CONFIG;
    } else if (column->role == ROLE_PARAM && is_unnamed && position == 0) {
        text_replace(&column->name, "case");
    }
}

/* Beside "before" and "after", the tuner's choice for one of them is only a remark. */
static void settle_config(const Mapping *mapping, Column *column, const Evidence *evidence)
{
    if (evidence->hint == HINT_VAGUE) {
        settle_vague_config(mapping, column, evidence);
    } else if (!has_op(mapping) && !mapping_has(mapping, ROLE_PARAM) &&
               !has_known_problem(mapping) &&
               evidence->cells.alternatives < evidence->cells.filled &&
               tells_rows_apart(mapping, column)) {
        column->role = ROLE_PARAM;
    }
    if (column->role == ROLE_CONFIG && evidence->hint != HINT_NONE && has_config_columns(mapping) &&
        !tells_rows_apart(mapping, column)) {
        column->role = ROLE_TAG;
    }
}

static void promote_spare(const Mapping *mapping, guint position, const Evidence *evidence)
{
    static const char *const param_or_not[] = {"param", "UNIT", "ignore", NULL};
    Column *column = mapping_column(mapping, position);
    bool is_late = position > mapping_first(mapping, ROLE_VALUE);
    bool is_count = column->role == ROLE_IGNORE && !heading_is_derived(column->heading);
    if ((column->role == ROLE_IGNORE && is_late && !is_count) ||
        !tells_rows_apart(mapping, column)) {
        return;
    }
    column->role = ROLE_PARAM;
    if (is_late && evidence->is_numeric && !evidence->cells.repeats &&
        (is_count || evidence->cells.round < evidence->cells.figures)) {
        column_doubt(column, "it is all that tells some rows apart, but may be a measurement",
                     param_or_not);
    }
}

/* Two columns under one name would overwrite each other. */
static void keep_names_apart(const Mapping *mapping)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < mapping->columns->len; i++) {
        Column *column = mapping_column(mapping, i);
        if (column->role != ROLE_PARAM) {
            continue;
        }
        if (g_hash_table_contains(names, column_name(column)) && !column->is_settled) {
            g_free(column->name);
            column->name = g_strdup_printf("%s_%u", column->key, i + 1);
        }
        g_hash_table_add(names, (char *)column_name(column));
    }
}

void identity_propose(Mapping *mapping, const Evidence *evidence)
{
    /* A program leaves out of its CSV what does not apply, and its rows differ all the same. */
    bool may_be_merged =
        mapping->built_in == NULL && (mapping->grid->separator == '|' ||
                                      count_distinct_rows(mapping) < mapping->grid->rows->len);
    for (guint row = 1; mapping->built_in == NULL && row < mapping->grid->rows->len; row++) {
        fill_from_above(mapping, row, may_be_merged);
    }
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (!mapping_column(mapping, i)->is_settled) {
            settle_column(mapping, i, &evidence[i]);
        }
    }
    for (guint i = 0; i < mapping->columns->len; i++) {
        Column *column = mapping_column(mapping, i);
        if (!column->is_settled && column->role == ROLE_CONFIG) {
            settle_config(mapping, column, &evidence[i]);
        }
    }

    /* From the right, so that a row's number is the last resort. */
    bool has_spare = false;
    for (guint i = 0; i < mapping->columns->len; i++) {
        has_spare |= evidence[i].hint == HINT_SPARE;
    }
    bool has_repeats = has_spare && count_distinct_rows(mapping) < mapping->grid->rows->len;
    for (guint i = mapping->columns->len; has_repeats && i-- > 0;) {
        if (evidence[i].hint == HINT_SPARE) {
            promote_spare(mapping, i, &evidence[i]);
        }
    }
    keep_names_apart(mapping);
}
