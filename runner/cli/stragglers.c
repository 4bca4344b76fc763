/* gemmwatch stragglers */
#include "cli.h"

#include "gemmwatch/stragglers.h"

static bool add_ranks(void *ranks, const InputFile *file, const GPtrArray *runs, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        RankTimes times;
        if (!rank_times_of(runs->pdata[i], &times, error)) {
            return error_prefix(error, "%s: ", file->name);
        }
        g_array_append_val(ranks, times);
    }
    return true;
}

static ExitStatus status_of(StragglerVerdict verdict)
{
    if (verdict == STRAGGLERS_FOUND) {
        return STATUS_FAILED;
    }
    return verdict == STRAGGLERS_NONE ? STATUS_DONE : STATUS_INCONCLUSIVE;
}

bool stragglers_command(Invocation *invocation, GError **error)
{
    Batch batch = {0};
    gboolean wants_gate = FALSE;
    const GOptionEntry entries[] = {
        {"include", 0, 0, G_OPTION_ARG_STRING_ARRAY, &batch.includes,
         "In a folder or an archive, read only the files that match, such as '*.json.gz'", "GLOB"},
        {"gate", 0, 0, G_OPTION_ARG_NONE, &wants_gate,
         "Exit with 1 if a rank is late, and 3 if the traces cannot tell", NULL},
        {0},
    };
    cli_add_options(invocation, entries);
    cli_add_import_options(invocation, &batch.flags, "input-format");
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(RankTimes));
    StragglerVerdict verdict = STRAGGLERS_NONE;
    if (!cli_parse(invocation, 1, G_MAXUINT, error) ||
        !batch_read(invocation, &batch, add_ranks, ranks, error) ||
        !stragglers_find(ranks, &verdict, error)) {
        return false;
    }
    if (invocation->wants_json) {
        g_autoptr(cJSON) json = stragglers_to_json(ranks, verdict);
        cli_print_json(json);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        stragglers_write_text(ranks, verdict, text);
        cli_write(text);
    }
    if (wants_gate && invocation->status == STATUS_DONE) {
        invocation->status = status_of(verdict);
    }
    return true;
}
