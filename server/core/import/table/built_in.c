/*
 * Tools whose output is a table. Each has a file in server/catalog/mappings, whose members
 * docs/development.md describes.
 */
#include "table.h"

#include "gemmwatch/embedded.h"

#include <string.h>

extern const EmbeddedFile embedded_mappings[];

static gpointer load_built_in(G_GNUC_UNUSED gpointer unused)
{
    cJSON *all = cJSON_CreateObject();
    for (const EmbeddedFile *file = embedded_mappings; file->name != NULL; file++) {
        g_autoptr(GError) error = NULL;
        cJSON *json = json_parse(file->data, file->size_bytes, &error);
        if (json == NULL) {
            g_error("the built-in mapping %s is malformed: %s", file->name, error->message);
        }
        g_autofree char *name = g_strndup(file->name, strcspn(file->name, "."));
        cJSON_AddItemToObject(all, name, json);
    }
    return all;
}

const cJSON *built_in_mappings(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_built_in, NULL);
}

/* The patterns are the catalog's own, so there are few, and each is compiled once. */
static const GRegex *whole(const char *pattern)
{
    static GMutex lock;
    static GHashTable *compiled;
    g_mutex_lock(&lock);
    compiled = compiled != NULL ? compiled : g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (regex == NULL) {
        g_autofree char *anchored = g_strdup_printf("^(?:%s)\\z", pattern);
        regex = g_regex_new(anchored, G_REGEX_CASELESS, 0, NULL);
        g_assert(regex != NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    g_mutex_unlock(&lock);
    return regex;
}

/* The value of the first rule whose name matches all of `text`, with its groups filled in. */
static char *rewrite(const cJSON *rules, const char *text)
{
    const cJSON *rule = NULL;
    cJSON_ArrayForEach (rule, rules) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(whole(rule->string), text, 0, &match)) {
            return g_match_info_expand_references(match, rule->valuestring, NULL);
        }
    }
    return NULL;
}

static bool is_named(const Column *column, const char *pattern)
{
    return g_regex_match(whole(pattern), column->key, 0, NULL) ||
           g_regex_match(whole(pattern), column->heading, 0, NULL);
}

static bool has_key(const Mapping *mapping, const char *pattern)
{
    for (guint i = 0; i < mapping->columns->len; i++) {
        if (is_named(mapping_column(mapping, i), pattern)) {
            return true;
        }
    }
    return false;
}

static bool fits(const Mapping *mapping, const cJSON *layout)
{
    const cJSON *pattern = NULL;
    cJSON_ArrayForEach (pattern, json_member(layout, "needs")) {
        if (!has_key(mapping, pattern->valuestring)) {
            return false;
        }
    }
    return true;
}

const cJSON *built_in_find(const Mapping *mapping, const char *format, const char **name)
{
    const cJSON *tool = NULL;
    const cJSON *layout = NULL;
    cJSON_ArrayForEach (tool, built_in_mappings()) {
        cJSON_ArrayForEach (layout, tool) {
            bool is_wanted = format != NULL ? g_str_equal(format, tool->string)
                                            : json_member(layout, "needs") != NULL;
            if (is_wanted && fits(mapping, layout)) {
                *name = tool->string;
                return layout;
            }
        }
    }
    return NULL;
}

/* The nearest title above each row that a rule matches becomes a cell of it. */
static void add_title_column(Mapping *mapping, const cJSON *rules)
{
    const Section *section = NULL;
    g_autofree char *cell = NULL;
    grid_add_column(mapping->grid, rules->string);
    for (guint i = 0; i < mapping->grid->rows->len; i++) {
        GridRow *row = grid_row(mapping->grid, i);
        if (row->section != section) {
            section = row->section;
            g_clear_pointer(&cell, g_free);
            for (guint depth = 0; cell == NULL && depth < section->titles->len; depth++) {
                cell = rewrite(rules, section_title(section, depth));
            }
        }
        grid_set_cell(mapping->grid, i, mapping->columns->len, or_empty(cell));
    }
    mapping_add_column(mapping, rules->string);
}

static char *computed_cell(const Grid *grid, guint row, const cJSON *recipe, const GArray *sources)
{
    double sum = 0;
    for (guint i = 0; i < sources->len; i++) {
        const char *cell = grid_cell(grid, row, g_array_index(sources, guint, i));
        double count = 0;
        if (cJSON_IsObject(recipe)) {
            return rewrite(recipe->child, cell);
        }
        if (!delimited_count(cell, &count)) {
            return g_strdup(cell);
        }
        sum += count;
    }
    char text[NUMBER_TEXT_BYTES];
    return g_strdup(text_from_number(sum, text));
}

/* A list names the columns to add up. An object has one column's name, and rules for its cells. */
static void add_computed_column(Mapping *mapping, const cJSON *recipe)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(guint));
    const cJSON *source = NULL;
    cJSON_ArrayForEach (source, recipe) {
        for (guint i = 0; i < mapping->columns->len; i++) {
            if (is_named(mapping_column(mapping, i),
                         cJSON_IsObject(recipe) ? source->string : source->valuestring)) {
                g_array_append_val(sources, i);
            }
        }
    }
    grid_add_column(mapping->grid, recipe->string);
    for (guint i = 0; i < mapping->grid->rows->len; i++) {
        g_autofree char *cell = computed_cell(mapping->grid, i, recipe, sources);
        grid_set_cell(mapping->grid, i, mapping->columns->len, or_empty(cell));
    }
    mapping_add_column(mapping, recipe->string);
}

static void rewrite_cells(const Grid *grid, guint position, const cJSON *rules)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint row = 0; row < grid->rows->len; row++) {
        char *cell = (char *)grid_cell(grid, row, position);
        gpointer rewritten = NULL;
        if (!g_hash_table_lookup_extended(done, cell, NULL, &rewritten)) {
            rewritten = rewrite(rules, cell);
            g_hash_table_insert(done, cell, rewritten);
        }
        if (rewritten != NULL) {
            grid_set_cell(grid, row, position, rewritten);
        }
    }
}

static char *find_role(const Mapping *mapping, const Column *column)
{
    const cJSON *rules = json_member(mapping->built_in, "columns");
    char *role = rewrite(rules, column->heading);
    role = role != NULL ? role : rewrite(rules, column->key);
    const char *place = mapping_has(mapping, ROLE_VALUE) ? "after" : "before";
    return role != NULL ? role
                        : g_strdup(cJSON_GetStringValue(json_member(mapping->built_in, place)));
}

void built_in_apply(Mapping *mapping, const cJSON *built_in)
{
    mapping->built_in = built_in;
    const cJSON *rules = NULL;
    cJSON_ArrayForEach (rules, json_member(built_in, "titles")) {
        add_title_column(mapping, rules);
    }
    cJSON_ArrayForEach (rules, json_member(built_in, "computed")) {
        add_computed_column(mapping, rules);
    }
    for (guint i = 0; i < mapping->columns->len; i++) {
        Column *column = mapping_column(mapping, i);
        cJSON_ArrayForEach (rules, json_member(built_in, "cells")) {
            if (is_named(column, rules->string)) {
                rewrite_cells(mapping->grid, i, rules);
            }
        }
        g_autofree char *role = find_role(mapping, column);
        if (role != NULL && !column_read_role(column, role, NULL)) {
            column->role = ROLE_UNKNOWN;
            column->is_settled = false;
        } else if (g_strcmp0(column->name, "HEADING") == 0) {
            text_replace(&column->name, column->heading[0] != '\0' ? column->heading : NULL);
        }
    }
}
