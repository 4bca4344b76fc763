/* gemmwatch convert */
#include "cli.h"

bool convert_command(Invocation *invocation, GError **error)
{
    ImportFlags flags = {0};
    cli_add_import_options(invocation, &flags, "format");
    if (!cli_parse(invocation, 1, G_MAXUINT, error)) {
        return false;
    }
    for (guint i = 0; i < invocation->word_count; i++) {
        g_autoptr(GPtrArray) runs = cli_import_file(invocation->words[i], &flags, error);
        if (runs == NULL) {
            return false;
        }
        g_autoptr(GString) lines = cli_print_runs(runs);
        cli_write(lines);
    }
    return true;
}
