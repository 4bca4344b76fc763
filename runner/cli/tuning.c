/* gemmwatch tuning */
#include "runner_commands.h"

/* Every page's, since a tuning table is wanted whole. */
static bool fetch_entries(Fields *query, cJSON *entries, GError **error)
{
    for (;;) {
        g_autoptr(cJSON) page =
            client_call_json(&(Call){.path = "/api/tuning", .query = query}, error);
        if (page == NULL) {
            return false;
        }
        cJSON *list = cJSON_GetObjectItemCaseSensitive(page, "entries");
        while (list != NULL && list->child != NULL) {
            cJSON_AddItemToArray(entries, cJSON_DetachItemFromArray(list, 0));
        }
        if (cli_member_text(page, "next_cursor") == NULL) {
            return true;
        }
        fields_set_text(query, "cursor", cli_member_text(page, "next_cursor"));
    }
}

static void print_entries(const cJSON *entries)
{
    static const char *const texts[] = {"device", "impl", "description", "config", "algorithm"};
    g_autoptr(Table) table = table_with_titles("device", "impl", "case", "config", "algorithm",
                                               ">time", ">over default", NULL);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, entries) {
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            table_add(table, cli_member_text(entry, texts[i]));
        }
        table_add_seconds(table, cJSON_GetNumberValue(json_member(entry, "time_s")));
        table_add_change(table, cJSON_GetNumberValue(json_member(entry, "speedup")) - 1);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    table_write_text(table, text);
    cli_write(text);
}

bool tuning_command(Invocation *invocation, GError **error)
{
    char *values[3] = {0};
    const GOptionEntry options[] = {
        {"device", 0, 0, G_OPTION_ARG_STRING, &values[0], "Only this model, as runs name it",
         "NAME"},
        {"impl", 0, 0, G_OPTION_ARG_STRING, &values[1], "Only this implementation", "NAME"},
        {"branch", 0, 0, G_OPTION_ARG_STRING, &values[2], "In place of the main branch", "NAME"},
        {0},
    };
    cli_add_options(invocation, options);
    if (!cli_parse(invocation, 0, 0, error)) {
        return false;
    }
    g_auto(Fields) query = {0};
    cli_add_to_query(options, &query);
    g_autoptr(cJSON) table = cJSON_CreateObject();
    cJSON *entries = cJSON_AddArrayToObject(table, "entries");
    if (!fetch_entries(&query, entries, error)) {
        return false;
    }
    if (invocation->wants_json) {
        cli_print_json(table);
    } else if (entries->child == NULL) {
        cli_warn("no such GEMM was measured on that branch with no local changes");
    } else {
        print_entries(entries);
    }
    return true;
}
