/* The server's lists as tables. */
#include "cli.h"

#include <string.h>

static void add_cell(Table *table, const cJSON *item, const ListColumn *column)
{
    g_auto(GStrv) path = g_strsplit(column->member, ".", 2);
    const cJSON *parent = path[1] != NULL ? json_member(item, path[0]) : item;
    const char *text = cli_member_text(parent, path[path[1] != NULL]);
    const cJSON *member = json_member(parent, path[path[1] != NULL]);
    if (cJSON_IsArray(member) || cJSON_IsObject(member)) {
        g_autofree char *list = json_print(member);
        table_add_printf(table, "%.*s", (int)strlen(list) - 2, list + 1);
    } else if (cJSON_IsBool(member)) {
        table_add(table, cJSON_IsTrue(member) ? "yes" : "no");
    } else if (text != NULL && column->max_characters == AS_PERCENT) {
        table_add_printf(table, "%.1f%%", 100 * g_ascii_strtod(text, NULL));
    } else if (text != NULL && column->max_characters > 0 && g_str_is_ascii(text)) {
        table_add_printf(table, "%.*s", column->max_characters, text);
    } else {
        table_add(table, text);
    }
}

void cli_print_table(const cJSON *items, const ListColumn *columns)
{
    g_autoptr(Table) table = table_new();
    for (const ListColumn *column = columns; column->member != NULL; column++) {
        table_add_column(table, NULL, column->title, column->alignment);
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, items) {
        for (const ListColumn *column = columns; column->member != NULL; column++) {
            add_cell(table, item, column);
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    table_write_text(table, text);
    cli_write(text);
}

void cli_print_page(const cJSON *page, const char *member, const ListColumn *columns)
{
    if (cJSON_GetArraySize(json_member(page, member)) == 0) {
        cli_warn("there are no such %s", member);
        return;
    }
    cli_print_table(json_member(page, member), columns);
    if (json_member(page, "next_cursor") != NULL) {
        cli_warn("there are more: add --cursor %s", cli_member_text(page, "next_cursor"));
    }
}

bool cli_print_list(const Invocation *invocation, const Call *call, const char *member,
                    const ListColumn *columns, GError **error)
{
    if (invocation->wants_json) {
        return cli_print_call(call, error);
    }
    g_autoptr(cJSON) page = client_call_json(call, error);
    if (page != NULL) {
        cli_print_page(page, member, columns);
    }
    return page != NULL;
}

void cli_add_to_query(const GOptionEntry *entries, Fields *query)
{
    for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
        if (*(char **)entry->arg_data != NULL) {
            fields_set_text(query, entry->long_name, *(char **)entry->arg_data);
        }
    }
}

bool cli_list(Invocation *invocation, const GOptionEntry *entries, const char *path,
              const char *member, const ListColumn *columns, GError **error)
{
    cli_add_options(invocation, entries);
    if (!cli_parse(invocation, 0, 0, error)) {
        return false;
    }
    g_auto(Fields) query = {0};
    cli_add_to_query(entries, &query);
    return cli_print_list(invocation, &(Call){.path = path, .query = &query}, member, columns,
                          error);
}

bool cli_show(Invocation *invocation, const char *path, void (*print)(const cJSON *answer),
              GError **error)
{
    if (!cli_parse(invocation, 1, 1, error)) {
        return false;
    }
    Call call = {.path = path, .name = invocation->words[0]};
    if (invocation->wants_json) {
        return cli_print_call(&call, error);
    }
    g_autoptr(cJSON) answer = client_call_json(&call, error);
    if (answer != NULL) {
        print(answer);
    }
    return answer != NULL;
}
