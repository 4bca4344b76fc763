/* gemmwatch submit */
#include "cli.h"

void cli_report_posted(const char *what, const cJSON *answer)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, json_member(answer, "runs")) {
        text_list_add(ids, "%.0f", id->valuedouble);
    }
    g_autofree char *list = text_list_join(ids, ", ");
    size_t count = (size_t)cJSON_GetNumberValue(json_member(answer, "results"));
    cli_say("%s: %zu result%s %s as run%s %s", what, count, text_plural(count),
            cJSON_IsTrue(json_member(answer, "duplicate")) ? "already stored" : "stored",
            text_plural(ids->len), list);
}

/* Converted here, so that only results leave this machine and not the log around them. */
static bool post_runs(const Invocation *invocation, const char *path, const GPtrArray *runs,
                      GError **error)
{
    g_autoptr(GString) lines = cli_print_runs(runs);
    g_autoptr(cJSON) answer = client_call_json(
        &(Call){.method = "POST", .path = "/api/import", .body = lines->str}, error);
    if (answer == NULL) {
        return error_prefix(error, "%s: ", path);
    }
    if (invocation->wants_json) {
        cli_print_json(answer);
    } else {
        cli_report_posted(path, answer);
    }
    return true;
}

bool submit_command(Invocation *invocation, GError **error)
{
    ImportFlags flags = {0};
    cli_add_import_options(invocation, &flags, "format");
    if (!cli_parse(invocation, 1, G_MAXUINT, error)) {
        return false;
    }

    /* Every file is read before any is posted, so that a bad one stops them all. */
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < invocation->word_count; i++) {
        GPtrArray *runs = cli_import_file(invocation->words[i], &flags, error);
        if (runs == NULL) {
            return false;
        }
        g_ptr_array_add(files, runs);
    }
    for (guint i = 0; i < files->len; i++) {
        if (!post_runs(invocation, invocation->words[i], files->pdata[i], error)) {
            return false;
        }
    }
    return true;
}
