/* gemmwatch runs list, show and delete */
#include "cli.h"

#include "gemmwatch/table.h"

static const struct {
    const char *member;
    const char *title;
    Alignment alignment;
    int max_characters; /* of ASCII, whose end adds nothing; 0 keeps all */
} columns[] = {
    {"id", "Run", ALIGN_RIGHT, 0},
    {"time", "Time (UTC)", ALIGN_LEFT, 19},
    {"suite", "Suite", ALIGN_LEFT, 0},
    {"impl", "Impl", ALIGN_LEFT, 0},
    {"device", "Device", ALIGN_LEFT, 0},
    {"node", "Node", ALIGN_LEFT, 0},
    {"commit", "Commit", ALIGN_LEFT, 12},
    {"branch", "Branch", ALIGN_LEFT, 0},
    {"result_count", "Results", ALIGN_RIGHT, 0},
    {"failed_count", "Failed", ALIGN_RIGHT, 0},
    {"origin", "Origin", ALIGN_LEFT, 0},
};

static void print_table(const cJSON *runs)
{
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        table_add_column(table, NULL, columns[i].title, columns[i].alignment);
    }
    const cJSON *run = NULL;
    cJSON_ArrayForEach (run, runs) {
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            const char *text = cli_member_text(run, columns[i].member);
            if (text != NULL && columns[i].max_characters > 0 && g_str_is_ascii(text)) {
                table_add_printf(table, "%.*s", columns[i].max_characters, text);
            } else {
                table_add(table, text);
            }
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    table_write_text(table, text);
    cli_write(text);
}

static bool add_filters(const char *text, Fields *query, GError **error)
{
    g_autoptr(Selector) selector = selector_parse(text, error);
    for (guint i = 0; selector != NULL && i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        if (!term_is_about_run(term)) {
            return error_invalid(error,
                                 "runs are listed by suite, impl, device, node, device_index, "
                                 "commit, branch, key and env.NAME");
        }
        g_autofree char *name = g_strconcat(term->kind == TERM_ENV ? "env." : "", term->name, NULL);
        fields_set_text(query, name, term->value);
    }
    return selector != NULL;
}

bool runs_list_command(Invocation *invocation, GError **error)
{
    const char *values[] = {NULL, NULL, NULL};
    const GOptionEntry entries[] = {
        {"suite", 0, 0, G_OPTION_ARG_STRING, &values[0], "Only those posted under this name",
         "NAME"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &values[1], "How many (default 50)", "N"},
        {"cursor", 0, 0, G_OPTION_ARG_STRING, &values[2], "Go on from an earlier page", "CURSOR"},
        {0},
    };
    cli_add_options(invocation, entries);
    g_auto(Fields) query = {0};
    if (!cli_parse(invocation, 0, 1, error) || !add_filters(invocation->words[0], &query, error)) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (values[i] != NULL) {
            fields_set_text(&query, entries[i].long_name, values[i]);
        }
    }

    Call call = {.path = "/api/runs", .query = &query};
    if (invocation->wants_json) {
        return cli_print_call(&call, error);
    }
    g_autoptr(cJSON) page = client_call_json(&call, error);
    if (page == NULL) {
        return false;
    }
    if (cJSON_GetArraySize(json_member(page, "runs")) == 0) {
        cli_warn("there are no such runs");
        return true;
    }
    print_table(json_member(page, "runs"));
    if (json_member(page, "next_cursor") != NULL) {
        cli_warn("there are more: add --cursor %s", cli_member_text(page, "next_cursor"));
    }
    return true;
}

bool runs_show_command(Invocation *invocation, GError **error)
{
    return cli_parse(invocation, 1, 1, error) &&
           cli_print_call(&(Call){.path = "/api/runs/", .name = invocation->words[0]}, error);
}

bool runs_delete_command(Invocation *invocation, GError **error)
{
    return cli_delete(invocation, "/api/runs/", "run", error);
}
