/* A column's role, and the words in which options and mappings give it. */
#include "table.h"

#include <string.h>

static const char *const role_names[ROLE_UNKNOWN] = {
    [ROLE_IGNORE] = "ignore", [ROLE_VALUE] = "value",   [ROLE_PARAM] = "param",
    [ROLE_PARAMS] = "params", [ROLE_SHAPE] = "shape",   [ROLE_ELEMENTS] = "elements",
    [ROLE_OP] = "op",         [ROLE_LABEL] = "label",   [ROLE_CONFIG] = "config",
    [ROLE_TAG] = "tag",       [ROLE_METRIC] = "metric", [ROLE_UNIT] = "unit",
    [ROLE_CHECK] = "check",   [ROLE_ERRORS] = "errors", [ROLE_RUN] = "run",
    [ROLE_ENV] = "env",       [ROLE_CALLS] = "calls",
};

static const struct {
    const char *name;
    size_t offset;
} details[] = {
    {"name", offsetof(Column, name)},     {"unit", offsetof(Column, unit)},
    {"config", offsetof(Column, config)}, {"metric", offsetof(Column, metric)},
    {"better", offsetof(Column, better)},
};

static char **detail_at(const Column *column, size_t position)
{
    return (char **)((char *)column + details[position].offset);
}

static void clear_details(Column *column)
{
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        g_clear_pointer(detail_at(column, i), g_free);
    }
    fields_clear(&column->params);
}

void column_clear(Column *column)
{
    clear_details(column);
    g_free(column->key);
}

static Role role_named(const char *name)
{
    Role role = 0;
    while (role < ROLE_UNKNOWN && g_ascii_strcasecmp(role_names[role], name) != 0) {
        role++;
    }
    return role;
}

/* Whatever is no detail is a parameter of the column's results. */
static bool read_detail(Column *column, const char *text, GError **error)
{
    static Pattern assignment = {.source = "^\\s*([\\p{L}\\w.-]{1,64})\\s*=\\s*(.*\\S)\\s*$"};
    static Pattern escaped_comma = {.source = "\\\\,"};
    g_auto(GStrv) parts = pattern_groups(&assignment, text);
    if (parts == NULL) {
        return error_invalid(error,
                             "what follows the role must be NAME=VALUE, as in ms,config=ours");
    }
    g_autofree char *value = pattern_replace(&escaped_comma, parts[2], ",");
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        if (g_str_equal(parts[1], details[i].name)) {
            text_replace(detail_at(column, i), value);
            return true;
        }
    }
    fields_set_typed(&column->params, parts[1], value);
    return true;
}

bool column_read_role(Column *column, const char *text, GError **error)
{
    static Pattern comma = {.source = "(?<!\\\\),"};
    g_auto(GStrv) parts = g_regex_split(pattern_regex(&comma), text, 0);
    const char *first = parts[0] != NULL ? g_strstrip(parts[0]) : "";
    clear_details(column);
    column->is_settled = true;
    column->role = role_named(first);
    if (column->role == ROLE_UNKNOWN) {
        column->role = ROLE_VALUE;
        column->unit = g_strdup(first);
    }
    if (first[0] == '\0' || strchr(first, '=') != NULL) {
        return error_invalid(error, "must start with a role, such as param or ignore, or a unit");
    }
    for (char **part = parts + 1; *part != NULL; part++) {
        if (!read_detail(column, *part, error)) {
            return false;
        }
    }
    if (column->role == ROLE_RUN && column->name != NULL && !run_is_settable(column->name)) {
        return error_invalid(error,
                             "the name after run must be a run field, such as device or node");
    }
    if (column->role == ROLE_SHAPE && column->name != NULL && !cell_is_side_order(column->name)) {
        return error_invalid(error,
                             "a shape's name is the order of its sides, such as mnk or bmkn");
    }
    return column->better == NULL || g_str_equal(column->better, "higher") ||
           g_str_equal(column->better, "lower") ||
           error_invalid(error, "better must be higher or lower");
}

static void print_detail(GString *text, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, ",", "\\,", 0);
    g_string_append_printf(text, ",%s=%s", name, escaped->str);
}

char *column_print_role(const Column *column)
{
    bool is_unit_first = column->role == ROLE_VALUE && column->unit != NULL &&
                         role_named(column->unit) == ROLE_UNKNOWN;
    GString *text = g_string_new(is_unit_first ? column->unit : role_names[column->role]);
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        char **detail = detail_at(column, i);
        bool is_implied = (detail == &column->unit && is_unit_first) ||
                          (detail == &column->name && column->role != ROLE_SHAPE &&
                           g_strcmp0(*detail, column->key) == 0);
        if (*detail != NULL && !is_implied) {
            print_detail(text, details[i].name, *detail);
        }
    }
    for (size_t i = 0; i < column->params.count; i++) {
        print_detail(text, column->params.items[i]->name, column->params.items[i]->text);
    }
    return g_string_free(text, FALSE);
}

const char *column_name(const Column *column)
{
    return column->name != NULL ? column->name : column->key;
}

bool column_is_open(const Column *column)
{
    return !column->is_settled || column->is_bare;
}

bool column_identifies(const Column *column)
{
    Role role = column->role;
    return role != ROLE_IGNORE && role != ROLE_VALUE && role != ROLE_TAG && role != ROLE_LABEL &&
           role != ROLE_CALLS && role != ROLE_CHECK && role != ROLE_ERRORS && role != ROLE_UNKNOWN;
}

void column_doubt(Column *column, const char *doubt, const char *const *choices)
{
    if (column->doubt == NULL && (!column->is_settled || column->role == ROLE_VALUE)) {
        column->doubt = doubt;
        column->choices = choices;
    }
}
