/* A table's columns with their roles, as options and saved mappings give them. */
#include "table.h"

#include <string.h>

enum {
    SAVED_TABLES_MAX = 1000
};

static Column *find_column(const Mapping *mapping, const char *key)
{
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (g_str_equal(mapping_column(mapping, i)->key, key)) {
            return mapping_column(mapping, i);
        }
    }
    return NULL;
}

/* A heading with no letters or digits, or one that repeats, is known by the column's number. */
void mapping_add_column(Mapping *mapping, const char *heading)
{
    g_autofree char *name = heading_name(heading);
    g_autoptr(GString) key = g_string_new(name[0] != '\0' ? name : "column");
    for (bool is_taken = name[0] == '\0'; is_taken || find_column(mapping, key->str) != NULL;
         is_taken = false) {
        g_string_append_printf(key, "_%u", mapping->columns->len + 1);
    }
    Column column = {.heading = heading, .key = g_strdup(key->str), .role = ROLE_UNKNOWN};
    g_array_append_val(mapping->columns, column);
}

Mapping *mapping_new(Grid *grid, Import *import)
{
    Mapping *mapping = g_new0(Mapping, 1);
    *mapping = (Mapping){
        .grid = grid, .import = import, .columns = g_array_new(FALSE, FALSE, sizeof(Column))};
    g_array_set_clear_func(mapping->columns, (GDestroyNotify)column_clear);
    for (guint i = 0; i < grid->headings->len; i++) {
        mapping_add_column(mapping, grid->headings->pdata[i]);
    }
    return mapping;
}

void mapping_free(Mapping *mapping)
{
    g_array_unref(mapping->columns);
    g_free(mapping->corner_unit);
    g_free(mapping);
}

guint mapping_first(const Mapping *mapping, Role role)
{
    guint position = (mapping->absent_roles & 1U << role) != 0 ? mapping->columns->len : 0;
    while (position < mapping->columns->len && mapping_column(mapping, position)->role != role) {
        position++;
    }
    return position;
}

bool mapping_has(const Mapping *mapping, Role role)
{
    return mapping_first(mapping, role) < mapping->columns->len;
}

bool mapping_has_param(const Mapping *mapping, const char *name)
{
    for (guint i = 0; i < mapping->columns->len; i++) {
        const Column *column = mapping_column(mapping, i);
        if ((column->role == ROLE_PARAM && g_str_equal(column_name(column), name)) ||
            fields_find(&column->params, name) != NULL) {
            return true;
        }
    }
    return import_setting(mapping->import, name) != NULL;
}

bool mapping_is_gemm(const Mapping *mapping)
{
    return mapping_has(mapping, ROLE_SHAPE) ||
           (mapping_has_param(mapping, "m") && mapping_has_param(mapping, "n") &&
            mapping_has_param(mapping, "k"));
}

bool mapping_is_side(const Mapping *mapping, const Column *column)
{
    static const char *const sides[] = {"m", "n", "k", NULL};
    return column->role == ROLE_PARAM && g_strv_contains(sides, column_name(column)) &&
           mapping_is_gemm(mapping);
}

bool mapping_is_collective(const Mapping *mapping)
{
    const char *op = import_setting(mapping->import, "op");
    op = op != NULL ? op : mapping_cell(mapping, 0, ROLE_OP);
    g_auto(Case) subject = case_new(op != NULL ? op_canonical(op) : "");
    return case_is_collective(&subject);
}

const char *mapping_stated_unit(const Mapping *mapping, guint row)
{
    const Section *section = grid_row(mapping->grid, row)->section;
    bool is_own = section->row_title != NULL && section->unit != NULL;
    return mapping->corner_unit != NULL && !is_own ? mapping->corner_unit : section->unit;
}

const char *mapping_cell(const Mapping *mapping, guint row, Role role)
{
    for (guint i = mapping_first(mapping, role); i < mapping->columns->len; i++) {
        const char *cell = grid_cell(mapping->grid, row, i);
        if (mapping_column(mapping, i)->role == role && cell[0] != '\0') {
            return cell;
        }
    }
    return NULL;
}

/* People who write a mapping may give a heading as it stands in the file. */
static Column *column_for(const Mapping *mapping, const char *heading)
{
    g_autofree char *key =
        g_utf8_validate(heading, -1, NULL) ? heading_name(heading) : g_strdup("");
    return find_column(mapping, key);
}

static Column *column_for_option(const Mapping *mapping, const char *name)
{
    int64_t number = 0;
    Column *column = column_for(mapping, name);
    return column == NULL && text_to_integer(name, 1, mapping->columns->len, &number)
               ? mapping_column(mapping, (guint)number - 1)
               : column;
}

static bool apply_option(const GPtrArray *mappings, const Field *setting, GError **error)
{
    bool is_used = false;
    for (guint i = 0; i < mappings->len; i++) {
        Column *column =
            column_for_option(mappings->pdata[i], setting->name + strlen(SETTING_COLUMN_PREFIX));
        if (column == NULL) {
            continue;
        }
        if (!column_read_role(column, setting->text, error)) {
            return false;
        }
        column->is_bare = strchr(setting->text, '=') == NULL;
        is_used = true;
    }
    return is_used || error_invalid(error, "no table has a column of that heading or number");
}

bool mappings_apply_options(const GPtrArray *mappings, const Fields *settings, GError **error)
{
    for (size_t i = 0; i < settings->count; i++) {
        const Field *setting = settings->items[i];
        if (g_str_has_prefix(setting->name, SETTING_COLUMN_PREFIX) &&
            !apply_option(mappings, setting, error)) {
            return error_prefix(error, "%s: ", setting->name);
        }
    }
    return true;
}

/* The columns that only the table has, and those that only the saved one has. */
static GPtrArray *list_differences(const Mapping *mapping, const cJSON *saved_table)
{
    GPtrArray *differences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    const cJSON *saved = NULL;
    cJSON_ArrayForEach (saved, saved_table) {
        Column *column = column_for(mapping, saved->string);
        g_hash_table_add(found, column);
        if (column == NULL) {
            g_autofree char *excerpt = text_excerpt(saved->string);
            text_list_add(differences, "\"%s\" is missing", excerpt);
        }
    }
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (!g_hash_table_contains(found, mapping_column(mapping, i))) {
            g_autofree char *excerpt = text_excerpt(mapping_column(mapping, i)->key);
            text_list_add(differences, "\"%s\" is new", excerpt);
        }
    }
    return differences;
}

static const cJSON *closest_table(const Mapping *mapping, const cJSON *saved_tables)
{
    const cJSON *closest = NULL;
    guint fewest_count = G_MAXUINT;
    for (const cJSON *table = saved_tables->child; table != NULL && fewest_count > 0;
         table = table->next) {
        g_autoptr(GPtrArray) differences = list_differences(mapping, table);
        closest = differences->len < fewest_count ? table : closest;
        fewest_count = MIN(fewest_count, differences->len);
    }
    return closest;
}

static bool apply_saved(const Mapping *mapping, const cJSON *saved_tables, GError **error)
{
    const ImportOptions *options = mapping->import->options;
    const cJSON *table = closest_table(mapping, saved_tables);
    g_autoptr(GPtrArray) differences = list_differences(mapping, table);
    if (differences->len > 0 && !options->refits_mapping) {
        g_autofree char *list = text_list_join(differences, ", ");
        return error_invalid(error, "the table on line %zu no longer fits its mapping: %s",
                             mapping->grid->line_number, list);
    }
    const cJSON *saved = NULL;
    cJSON_ArrayForEach (saved, table) {
        Column *column = column_for(mapping, saved->string);
        if (column != NULL) {
            column_read_role(column, saved->valuestring, NULL);
        }
    }
    return true;
}

bool mappings_apply_saved(const GPtrArray *mappings, const cJSON *saved, GError **error)
{
    for (guint i = 0; i < mappings->len; i++) {
        if (!apply_saved(mappings->pdata[i], json_member(saved, "tables"), error)) {
            return false;
        }
    }
    return true;
}

void mapping_add_settings(const cJSON *mapping, ImportOptions *options)
{
    const cJSON *setting = NULL;
    cJSON_ArrayForEach (setting, json_member(mapping, "set")) {
        if (g_str_equal(setting->string, "unit")) {
            options->unit = options->unit != NULL ? options->unit : setting->valuestring;
        } else if (fields_find(&options->settings, setting->string) == NULL) {
            fields_set_text(&options->settings, setting->string, setting->valuestring);
        }
    }
}

/* What says which run this is, such as its commit, is no part of how to read the next file. */
static bool is_saved(const char *setting)
{
    return !run_is_settable(setting) && !g_str_has_prefix(setting, SETTING_COLUMN_PREFIX) &&
           !g_str_has_prefix(setting, "tag.") && !g_str_equal(setting, "config") &&
           !g_str_equal(setting, "label") && !g_str_equal(setting, SETTING_HEADINGS);
}

cJSON *mappings_to_json(const GPtrArray *mappings, const ImportOptions *options)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *tables = cJSON_AddArrayToObject(json, "tables");
    for (guint i = 0; i < mappings->len; i++) {
        const Mapping *mapping = mappings->pdata[i];
        cJSON *table = json_append_object(tables);
        for (guint j = 0; j < mapping->columns->len; j++) {
            g_autofree char *role = column_print_role(mapping_column(mapping, j));
            cJSON_AddStringToObject(table, mapping_column(mapping, j)->key, role);
        }
    }
    cJSON *set = cJSON_AddObjectToObject(json, "set");
    json_add_text_if_present(set, "unit", options->unit);
    for (size_t i = 0; i < options->settings.count; i++) {
        const Field *setting = options->settings.items[i];
        json_add_text_if_present(set, setting->name,
                                 is_saved(setting->name) ? setting->text : NULL);
    }
    return json;
}

static bool check_texts(const cJSON *object, bool are_roles, GError **error)
{
    if (!cJSON_IsObject(object) || cJSON_GetArraySize(object) > GRID_COLUMNS_MAX) {
        return error_invalid(error, "must be an object of at most %d strings", GRID_COLUMNS_MAX);
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        g_auto(Column) column = {0};
        g_autofree char *name = text_excerpt(member->string);
        if (!cJSON_IsString(member) || member->valuestring[0] == '\0') {
            return error_invalid(error, "%s: must be a string that is not empty", name);
        }
        if (are_roles && !column_read_role(&column, member->valuestring, error)) {
            return error_prefix(error, "%s: ", name);
        }
        if (!are_roles && !is_saved(member->string)) {
            return error_invalid(error, "%s: does not belong in a mapping", name);
        }
    }
    return true;
}

bool import_mapping_check(const cJSON *mapping, GError **error)
{
    if (!json_expect_object(mapping, (const char *[]){"tables", "set", NULL}, error)) {
        return false;
    }
    const cJSON *tables = json_member(mapping, "tables");
    if (!cJSON_IsArray(tables) || tables->child == NULL ||
        cJSON_GetArraySize(tables) > SAVED_TABLES_MAX) {
        return error_invalid(error, "tables: must list each table's columns with their roles");
    }
    const cJSON *table = NULL;
    cJSON_ArrayForEach (table, tables) {
        if (!check_texts(table, true, error)) {
            return error_prefix(error, "tables: ");
        }
    }
    const cJSON *set = json_member(mapping, "set");
    return set == NULL || check_texts(set, false, error) || error_prefix(error, "set: ");
}
