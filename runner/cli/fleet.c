/* gemmwatch fleet */
#include "hardware.h"

bool fleet_command(Invocation *invocation, GError **error)
{
    const char *values[] = {NULL, NULL, NULL};
    const GOptionEntry entries[] = {
        {"suite", 0, 0, G_OPTION_ARG_STRING, &values[0], "Only runs posted under this name",
         "NAME"},
        {"runs", 0, 0, G_OPTION_ARG_STRING, &values[1],
         "Only these, such as impl:ck,commit:9c40653", "SELECTOR"},
        {"days", 0, 0, G_OPTION_ARG_STRING, &values[2],
         "How far to look back from the newest run (default 30)", "N"},
        {0},
    };
    cli_add_options(invocation, entries);
    if (!cli_parse(invocation, 0, 1, error)) {
        return false;
    }
    g_auto(Fields) query = {0};
    cli_add_to_query(entries, &query);
    if (invocation->word_count > 0) {
        fields_set_text(&query, "device", invocation->words[0]);
    }
    return cli_print_report(invocation, "/api/fleet", &query, error);
}
