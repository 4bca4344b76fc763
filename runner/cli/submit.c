/* gemmwatch submit */
#include "cli.h"

#include "harness/harness.h"

#include <inttypes.h>
#include <stdio.h>

static void save_unposted(const Run *run, const char *document)
{
    g_autofree char *directory = g_build_filename(g_get_user_state_dir(), "gemmwatch", NULL);
    g_autofree char *path =
        g_strdup_printf("%s/unposted-%" PRId64 ".json", directory, run->time_us);
    if (g_mkdir_with_parents(directory, 0700) == 0 &&
        g_file_set_contents(path, document, -1, NULL)) {
        cli_warn("the run is saved; post it later with: gemmwatch submit %s", path);
    } else {
        cli_warn("could not save the run in %s, so it follows on standard output", directory);
        puts(document);
    }
}

cJSON *cli_post_run(const Run *run, GError **error)
{
    g_autofree char *document = run_print(run);
    cJSON *answer =
        client_call_json(&(Call){.method = "POST", .path = "/api/runs", .body = document}, error);
    if (answer == NULL) {
        save_unposted(run, document);
    }
    return answer;
}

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
                      GArray *ids, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        provenance_add_ancestry(runs->pdata[i]);
    }
    g_autoptr(GString) lines = cli_print_runs(runs);
    g_autoptr(cJSON) answer = client_call_json(
        &(Call){.method = "POST", .path = "/api/import", .body = lines->str}, error);
    if (answer == NULL) {
        return error_prefix(error, "%s: ", path);
    }
    const cJSON *id = NULL;
    const cJSON *stored = ids != NULL ? json_member(answer, "runs") : NULL;
    cJSON_ArrayForEach (id, stored) {
        g_array_append_val(ids, id->valuedouble);
    }
    if (!invocation->wants_json) {
        cli_report_posted(path, answer);
    } else if (ids == NULL) {
        cli_print_json(answer);
    }
    return true;
}

/* After all are posted, so that reruns among them count. */
static bool gate_runs(Invocation *invocation, const GArray *ids, GError **error)
{
    for (guint i = 0; i < ids->len; i++) {
        ExitStatus status = STATUS_DONE;
        if (!cli_show_run(invocation, g_array_index(ids, double, i), NULL, &status, error)) {
            return false;
        }
        if (status != STATUS_DONE && invocation->status != STATUS_FAILED) {
            invocation->status = status;
        }
    }
    return true;
}

bool submit_command(Invocation *invocation, GError **error)
{
    ImportFlags flags = {0};
    gboolean wants_gate = FALSE;
    const GOptionEntry entries[] = {
        {"gate", 0, 0, G_OPTION_ARG_NONE, &wants_gate,
         "Judge the runs and name the suspects; exit with 1 on fail, and 3 unless they pass", NULL},
        {0},
    };
    cli_add_options(invocation, entries);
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
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < files->len; i++) {
        if (!post_runs(invocation, invocation->words[i], files->pdata[i], wants_gate ? ids : NULL,
                       error)) {
            return false;
        }
    }
    return gate_runs(invocation, ids, error);
}
