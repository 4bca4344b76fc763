/* gemmwatch submit */
#include "cli.h"

#include "client/spool.h"
#include "git/imported.h"
#include "job_commands.h"

#include <stdio.h>

static void say_where_kept(const SpoolEntry *entry, const GError *trouble)
{
    if (entry->path == NULL) {
        cli_warn("the results follow on standard output, for want of a spool: %s", entry->trouble);
        puts(entry->body);
    } else if (spool_may_try_again(trouble)) {
        cli_warn("the results are in the spool, for the next run, submit or agent to post; or use: "
                 "gemmwatch submit %s",
                 entry->path);
    } else {
        cli_warn("the results are kept in %s", entry->path);
    }
}

/* It is on disk before anything is tried, and goes after what has waited longer. */
cJSON *cli_post_run(Run *run, GError **error)
{
    g_autofree char *document = run_print(run);
    g_autoptr(SpoolEntry) entry = spool_add(SPOOL_RUN, 0, NULL, document);
    cli_flush_spool(NULL);
    g_autoptr(GError) trouble = NULL;
    cJSON *answer = spool_post(entry, true, &trouble);
    if (answer == NULL) {
        say_where_kept(entry, trouble);
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    run->id = (int64_t)cJSON_GetNumberValue(json_member(answer, "id"));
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
static SpoolEntry *spool_runs(const GPtrArray *runs)
{
    g_autoptr(GString) lines = cli_print_runs(runs);
    return spool_add(SPOOL_IMPORT, 0, NULL, lines->str);
}

static bool post_runs(const Invocation *invocation, const char *path, SpoolEntry *entry,
                      GArray *ids, GError **error)
{
    g_autoptr(cJSON) answer = spool_post(entry, true, error);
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

/* After a refusal the user will mend the files and submit them again, so only a pipe's is kept. */
static bool post_files(const Invocation *invocation, const GPtrArray *files, GArray *ids,
                       GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)spool_entry_free);
    for (guint i = 0; i < files->len; i++) {
        g_ptr_array_add(entries, spool_runs(files->pdata[i]));
    }
    cli_flush_spool(NULL);
    g_autoptr(GError) trouble = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const char *path = invocation->words[i];
        if (trouble == NULL && post_runs(invocation, path, entries->pdata[i], ids, &trouble)) {
            continue;
        }
        if (error_exit_status(trouble) == STATUS_UNAVAILABLE ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            say_where_kept(entries->pdata[i], trouble);
        } else {
            spool_discard(entries->pdata[i]);
        }
    }
    return trouble == NULL || error_fail(error, (ErrorCode)trouble->code, "%s", trouble->message);
}

static void add_provenance(const Invocation *invocation, const ImportFlags *flags,
                           const GPtrArray *files)
{
    g_autoptr(Checkout) checkout = checkout_open_here();
    for (guint i = 0; i < files->len; i++) {
        Source source = {.path = invocation->words[i],
                         .states_commit = cli_is_set(flags->settings, "commit"),
                         .states_branch = cli_is_set(flags->settings, "branch"),
                         .states_dirty = cli_is_set(flags->settings, "dirty")};
        imported_complete(checkout, &source, files->pdata[i]);
    }
    cli_warn_all(checkout->warnings);
}

/* After all are posted, so that reruns among them count. */
static bool gate_runs(Invocation *invocation, const GArray *ids, int64_t patience_s, GError **error)
{
    for (guint i = 0; i < ids->len; i++) {
        ExitStatus status = STATUS_DONE;
        double run_id = g_array_index(ids, double, i);
        if (!cli_wait_for_reruns(run_id, patience_s, error) ||
            !cli_show_run(invocation, run_id, &status, error)) {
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
    gboolean ignores_git = FALSE;
    const char *patience = NULL;
    const GOptionEntry entries[] = {
        {"gate", 0, 0, G_OPTION_ARG_NONE, &wants_gate,
         "Judge the runs and name the suspects; exit with 1 on fail, and 3 unless they pass", NULL},
        {"patience", 0, 0, G_OPTION_ARG_STRING, &patience,
         "With --gate, how long to wait for an agent's reruns (default 30m)", "DURATION"},
        {"no-git", 0, 0, G_OPTION_ARG_NONE, &ignores_git,
         "The files have nothing to do with this directory's checkout", NULL},
        {0},
    };
    cli_add_options(invocation, entries);
    cli_add_import_options(invocation, &flags, "format");
    int64_t patience_s = 0;
    if (!cli_parse(invocation, 1, G_MAXUINT, error) ||
        !cli_read_duration("patience", patience != NULL ? patience : "30m", &patience_s, error)) {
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
    if (!ignores_git) {
        add_provenance(invocation, &flags, files);
    }
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(double));
    return post_files(invocation, files, wants_gate ? ids : NULL, error) &&
           gate_runs(invocation, ids, patience_s, error);
}
