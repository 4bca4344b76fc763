/* Decides what each column of a table is for, from its heading and its cells. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

enum {
    MEASURED_DIGITS_MIN = 3 /* a setting such as 0.5 has fewer */
};

typedef struct {
    guint filled; /* neither empty nor a stand-in for a figure */
    guint figures;
    guint with_unit;
    guint relative; /* such as 12% or 1.5x */
    guint fractions;
    guint precise;
    guint shapes;
    guint verdicts;
    guint booleans;
    guint indices; /* the row's own position, from 0, as pandas writes it */
} Tally;

static struct {
    Pattern names;
    Role role;
    const char *param;
} known_headings[] = {
    {{.source = "^(?:no|id|idx|index|rank|test_?id|case_(?:no|id)|unnamed_0|序号|"
                "编号)$"},
     ROLE_ROW_NUMBER,
     NULL},
    {{.source = "^(?:d_?type|(?:data|input)_?type|type|precision|数据类型|类型)$"},
     ROLE_PARAM,
     "dtype"},
    {{.source = "^(?:shape_|size_|problem_(?:size_)?)?m[x_]*n[x_]*k$"}, ROLE_SHAPE, NULL},
    {{.source = "^(?:[mnk]|b|batch(?:_?(?:size|count))?|groups|ranks|bytes|layout|pass|out_dtype|"
                "in_place|redop|root)$|"
                "shape|size|(?:^|_)(?:dims?|axis|axes)$"},
     ROLE_PARAM,
     NULL},
    {{.source = "^(?:op|op_?name|operator|operation|api|collective|算子)$"}, ROLE_OP, NULL},
    {{.source = "^(?:label|name|benchmark|test|case|model)$"}, ROLE_LABEL, NULL},
    {{.source = "^(?:config|configuration|kernel|kernel_?name|variant|impl|implementation|backend|"
                "provider)$"},
     ROLE_CONFIG,
     NULL},
    {{.source = "^metric$"}, ROLE_METRIC, NULL},
    {{.source = "^(?:unit|units|time_unit|单位)$"}, ROLE_UNIT, NULL},
    {{.source = "^(?:device|gpu|npu|hardware|设备)$"}, ROLE_DEVICE, NULL},
};

static const struct {
    const char *name;
    Role role;
} settable_roles[] = {{"param", ROLE_PARAM}, {"ignore", ROLE_IGNORED}, {"op", ROLE_OP},
                      {"label", ROLE_LABEL}, {"config", ROLE_CONFIG},  {"value", ROLE_FIGURE}};

static void column_clear(gpointer data)
{
    Column *column = data;
    g_free(column->name);
    g_free(column->unit);
    g_free(column->dtype);
    g_free(column->config);
    g_free(column->statistic);
}

static void tally_figure(const CellFigure *figure, Tally *tally)
{
    bool is_fraction = strpbrk(figure->number, ".,eE") != NULL;
    g_autofree char *digits = text_letters_and_digits(figure->number);
    tally->figures++;
    tally->with_unit += unit_find(figure->unit) != NULL;
    tally->relative += g_strv_contains((const char *[]){"%", "x", "X", "×", NULL}, figure->unit);
    tally->fractions += is_fraction;
    tally->precise += is_fraction && strlen(digits + strspn(digits, "0")) >= MEASURED_DIGITS_MIN;
}

static Tally tally_cells(const Grid *grid, guint position)
{
    Tally tally = {0};
    for (guint row = 0; row < grid->rows->len; row++) {
        const char *cell = grid_cell(grid, row, position);
        CellFigure figure;
        GemmShape shape;
        if (cell_figure(cell, &figure)) {
            tally_figure(&figure, &tally);
        } else if (cell[0] == '\0' || cell_is_placeholder(cell)) {
            continue;
        } else if (cell_verdict(cell) != CHECK_UNCHECKED) {
            tally.verdicts++;
            continue;
        } else {
            tally.booleans += cell_check(cell) != CHECK_UNCHECKED;
        }
        tally.filled++;
        tally.indices += text_to_integer(cell, row, row, &(int64_t){0});
        tally.shapes += strchr(cell, '=') != NULL && cell_shape(cell, false, &shape);
    }
    return tally;
}

static bool is_numeric(Tally tally)
{
    return tally.figures > 0 && tally.figures * 2 >= tally.filled;
}

static Role known_role(Column *column, Tally tally)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_headings); i++) {
        Role role = known_headings[i].role;
        bool wants_words = role >= ROLE_OP;
        if (pattern_test(&known_headings[i].names, column->name) &&
            !(wants_words && is_numeric(tally))) {
            if (known_headings[i].param != NULL) {
                text_replace(&column->name, known_headings[i].param);
            }
            return role;
        }
    }
    return ROLE_UNKNOWN;
}

static bool holds_checks(const Column *column, Tally tally, bool speaks_of_figures)
{
    static Pattern check = {.source = "check|status|result|correct|valid|verif|accura|^pass$"};
    static Pattern question = {
        .source = "^(?:is_)?(?:correct(?:ness)?|passed|valid|verified|allclose|ok)$"};
    bool is_question = pattern_test(&question, column->name);
    bool has_verdicts = tally.verdicts > 0 && !speaks_of_figures &&
                        (is_question || pattern_test(&check, column->name));
    return tally.figures == 0 && (has_verdicts || (is_question && tally.booleans > 0));
}

static Role guess_role(Column *column, Tally tally, bool speaks_of_figures)
{
    if (holds_checks(column, tally, speaks_of_figures)) {
        return ROLE_CHECK;
    }
    if (tally.filled == 0 && (tally.verdicts == 0 || !speaks_of_figures)) {
        return ROLE_IGNORED;
    }
    if (tally.shapes > 0 && tally.shapes == tally.filled) {
        return ROLE_SHAPE;
    }
    if (heading_is_derived(column->heading) ||
        (is_numeric(tally) && tally.relative * 2 > tally.figures)) {
        return ROLE_IGNORED;
    }
    if (tally.with_unit > 0 && is_numeric(tally)) {
        return ROLE_FIGURE;
    }
    Role role = column->unit == NULL ? known_role(column, tally) : ROLE_UNKNOWN;
    if (role != ROLE_UNKNOWN) {
        return role;
    }
    if (column->name[0] == '\0' && is_numeric(tally) && tally.fractions == 0) {
        return column->heading[0] == '#' || tally.indices == tally.filled ? ROLE_ROW_NUMBER
                                                                          : ROLE_UNKNOWN;
    }
    bool holds_figures =
        is_numeric(tally) || tally.filled == 0 || (column->unit != NULL && tally.figures > 0);
    return speaks_of_figures && holds_figures ? ROLE_FIGURE : ROLE_UNKNOWN;
}

/* --set column.HEADING=ROLE, where a heading may also be the column's number, and a role a unit. */
static bool apply_setting(Column *column, guint number, const Import *import,
                          GHashTable *used_settings)
{
    const Fields *settings = &import->options->settings;
    g_autofree char *own_name = heading_name(column->heading);
    for (size_t i = 0; i < settings->count; i++) {
        const Field *setting = &settings->items[i];
        if (!g_str_has_prefix(setting->name, SETTING_COLUMN_PREFIX) ||
            !g_utf8_validate(setting->name, -1, NULL)) {
            continue;
        }
        g_autofree char *name = heading_name(setting->name + strlen(SETTING_COLUMN_PREFIX));
        if (!g_str_equal(name, own_name) && !text_to_integer(name, number, number, &(int64_t){0})) {
            continue;
        }
        g_hash_table_add(used_settings, setting->name);
        for (size_t j = 0; j < G_N_ELEMENTS(settable_roles); j++) {
            if (g_str_equal(setting->text, settable_roles[j].name)) {
                column->role = settable_roles[j].role;
                return true;
            }
        }
        column->role = ROLE_FIGURE;
        text_replace(&column->unit, setting->text);
        return true;
    }
    return false;
}

static guint first_with_role(const GArray *columns, Role role)
{
    guint position = 0;
    while (position < columns->len && g_array_index(columns, Column, position).role != role) {
        position++;
    }
    return position;
}

static void warn_unread(Column *column, const Grid *grid, Import *import)
{
    column->role = ROLE_IGNORED;
    import_warn(import, grid->line_number,
                "the column \"%s\" was not read; --set column.%s=UNIT makes it a measurement, and "
                "=param a parameter",
                column->heading, column->name[0] != '\0' ? column->name : "NUMBER");
}

/*
 * Where no heading speaks of a measurement, it is the last numbers. So are those before them that
 * look alike, as long as a column is left to say what was measured.
 */
static void take_last_numbers(GArray *columns, const Tally *tallies, const Grid *grid,
                              Import *import)
{
    guint first = 0;
    while (first < columns->len && g_array_index(columns, Column, first).role == ROLE_IGNORED) {
        first++;
    }
    const Tally *last = NULL;
    for (guint i = columns->len; i-- > first;) {
        Column *column = &g_array_index(columns, Column, i);
        if (column->role != ROLE_UNKNOWN) {
            continue;
        }
        bool is_alike =
            last == NULL || tallies[i].precise > 0 || (last->fractions == 0 && i > first);
        if (is_numeric(tallies[i]) && is_alike) {
            column->role = ROLE_FIGURE;
            last = last != NULL ? last : &tallies[i];
            import_warn(import, grid->line_number,
                        "the column \"%s\" was taken for a measurement; if it is none, give --set "
                        "column.%s=param",
                        column->heading, column->name[0] != '\0' ? column->name : "NUMBER");
        } else if (last != NULL) {
            return;
        }
    }
}

/* The unit that the user gives for times is not that of a bandwidth beside them. */
static bool is_rate_without_unit(const Column *column, Tally tally, const Import *import)
{
    static Pattern rate = {.source = "throughput|bandwidth|(?:^|_|alg|bus)bw(?:_|$)"};
    const Unit *given = import->options->unit != NULL ? unit_find(import->options->unit) : NULL;
    bool is_given_rate =
        import->options->unit != NULL && (given == NULL || given->kind != UNIT_TIME);
    return column->role == ROLE_FIGURE && !column->is_set && column->unit == NULL &&
           tally.with_unit == 0 && !is_given_rate && pattern_test(&rate, column->name);
}

/* An op's own min, max or value: short numbers, before columns that are plainly measurements. */
static void demote_arguments(GArray *columns, const Tally *tallies)
{
    static const char *const names[] = {"min", "max", "mean", "value", "base", NULL};
    bool precedes_measurement = false;
    for (guint i = columns->len; i-- > 0;) {
        Column *column = &g_array_index(columns, Column, i);
        if (column->role != ROLE_FIGURE) {
            continue;
        }
        if (precedes_measurement && !column->is_set && g_strv_contains(names, column->name) &&
            tallies[i].precise == 0 && tallies[i].with_unit == 0) {
            column->role = ROLE_PARAM;
        }
        precedes_measurement =
            precedes_measurement || column->unit != NULL || column->dtype != NULL;
    }
}

static void settle_unknown(GArray *columns, const Tally *tallies, const Grid *grid, Import *import)
{
    if (first_with_role(columns, ROLE_FIGURE) == columns->len) {
        take_last_numbers(columns, tallies, grid, import);
    }
    guint first_figure = first_with_role(columns, ROLE_FIGURE);
    bool has_unit_column = first_with_role(columns, ROLE_UNIT) < columns->len;
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        if (!has_unit_column && is_rate_without_unit(column, tallies[i], import)) {
            warn_unread(column, grid, import);
        }
        if (column->role != ROLE_UNKNOWN) {
            continue;
        }
        if (!is_numeric(tallies[i]) || tallies[i].precise == 0) {
            column->role = i < first_figure ? ROLE_PARAM : ROLE_DESCRIPTION;
        } else if (import->options->unit != NULL && column->name[0] != '\0') {
            column->role = ROLE_FIGURE;
        } else {
            warn_unread(column, grid, import);
        }
    }
}

static char *describe_figures(const Column *column)
{
    const Unit *unit = column->unit != NULL ? unit_find(column->unit) : NULL;
    const char *parts[] = {unit != NULL && unit->kind == UNIT_TIME ? NULL : column->unit,
                           column->dtype, column->config, column->statistic, column->pass};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append_printf(text, "%s\n", parts[i] != NULL ? parts[i] : "");
    }
    return g_string_free(text, FALSE);
}

/* Columns with one heading would otherwise become samples of one case, or overwrite each other. */
static void tell_repeats_apart(GArray *columns, const Grid *grid, Import *import)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        if (column->role == ROLE_IGNORED) {
            continue;
        }
        bool is_figure = column->role == ROLE_FIGURE;
        if (!is_figure && column->name[0] == '\0') {
            text_replace(&column->name, "case");
        }
        char *key = is_figure ? describe_figures(column) : g_strdup(column->name);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
        g_hash_table_replace(counts, key, GUINT_TO_POINTER(count));
        if (count > 1) {
            char **name = is_figure ? &column->config : &column->name;
            g_autofree char *earlier = *name;
            *name = g_strdup_printf("%s_%u", earlier != NULL ? earlier : "column", count);
            import_warn(import, grid->line_number, "the heading \"%s\" repeats, so it became %s",
                        column->heading, *name);
        }
    }
}

/* A table has one op and one config; further columns of the kind are parameters. */
static void demote_all_but_first(GArray *columns, Role role)
{
    for (guint i = first_with_role(columns, role) + 1; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        column->role = column->role == role ? ROLE_PARAM : column->role;
    }
}

GArray *columns_read(const Grid *grid, Import *import, GHashTable *used_settings)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, column_clear);
    g_autofree Tally *tallies = g_new0(Tally, grid->headings->len);
    guint number = 0;
    for (guint i = 0; i < grid->headings->len; i++) {
        Column column = {.heading = grid->headings->pdata[i]};
        column.name = heading_name(column.heading);
        tallies[i] = tally_cells(grid, i);
        bool speaks_of_figures = heading_describe(&column);
        bool is_margin = i == 0 && column.heading[0] == '\0' && tallies[i].filled == 0;
        number += !is_margin;
        column.role = guess_role(&column, tallies[i], speaks_of_figures);
        column.is_set = !is_margin && apply_setting(&column, number, import, used_settings);
        g_array_append_val(columns, column);
    }
    demote_arguments(columns, tallies);
    settle_unknown(columns, tallies, grid, import);
    demote_all_but_first(columns, ROLE_OP);
    demote_all_but_first(columns, ROLE_CONFIG);
    tell_repeats_apart(columns, grid, import);
    return columns;
}
