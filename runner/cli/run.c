/* gemmwatch run, and the worker that it starts. */
#include "cli.h"

#include "harness/harness.h"
#include "harness/worker.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *suite;
    const char *only;
    const char *dtype;
    int ranks;
    GStrv settings;
    gboolean is_offline;
    HarnessOptions harness;
} RunFlags;

static bool parse_flags(Invocation *invocation, RunFlags *flags, GError **error)
{
    *flags = (RunFlags){.ranks = 2, .harness = {.seed = 1, .case_timeout_s = 600}};
    const GOptionEntry entries[] = {
        {"suite", 0, 0, G_OPTION_ARG_STRING, &flags->suite, "A suite's name, or a definition file",
         "NAME"},
        {"backend", 0, 0, G_OPTION_ARG_STRING, &flags->harness.backend,
         "cpu (the default), mpi, or the path of a backend library", "NAME"},
        {"no-submit", 0, 0, G_OPTION_ARG_NONE, &flags->is_offline,
         "Print the run document instead of posting it", NULL},
        {"only", 0, 0, G_OPTION_ARG_STRING, &flags->only,
         "Only the cases that match, such as pass:fwd,m:512", "SELECTOR"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->settings,
         "A run field, such as impl=mine, commit=9c40653 or env.driver=560", "KEY=VALUE"},
        {"dtype", 0, 0, G_OPTION_ARG_STRING, &flags->dtype,
         "The type of cases that state none (default fp32)", "TYPE"},
        {"ranks", 0, 0, G_OPTION_ARG_INT, &flags->ranks,
         "The ranks of collectives that state none (default 2)", "N"},
        {"device", 0, 0, G_OPTION_ARG_INT, &flags->harness.device_index, "Which device (default 0)",
         "INDEX"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &flags->harness.seed,
         "For the random inputs (default 1)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &flags->harness.case_timeout_s,
         "How long one case may take (default 600)", "SECONDS"},
        {0},
    };
    cli_add_options(invocation, entries);
    if (!cli_parse(invocation, 0, 0, error)) {
        return false;
    }
    flags->harness.backend = flags->harness.backend != NULL ? flags->harness.backend : "cpu";
    flags->dtype = flags->dtype != NULL ? flags->dtype : "fp32";
    if (flags->ranks < 1 || flags->harness.device_index < 0 || flags->harness.seed < 0 ||
        flags->harness.seed > G_MAXUINT32 ||
        !(flags->harness.case_timeout_s > 0 && flags->harness.case_timeout_s < G_MAXINT32)) {
        return error_invalid(error,
                             "--ranks and --timeout must be above 0, --device 0 or more, and "
                             "--seed from 0 to 2^32-1");
    }
    return flags->suite != NULL ||
           error_invalid(error,
                         "name a suite, as in --suite smoke; `gemmwatch suite list` shows them");
}

static void supply(Case *subject, const char *name, const char *text)
{
    if (fields_find(&subject->params, name) == NULL) {
        fields_set_typed(&subject->params, name, text);
    }
}

/* A suite may leave things open, but a result says what was run. */
static bool complete_case(Case *subject, const RunFlags *flags, GError **error)
{
    char ranks[NUMBER_TEXT_BYTES];
    if (case_family(subject) != OP_OTHER) {
        supply(subject, "dtype", flags->dtype);
    }
    if (case_family(subject) == OP_COLLECTIVE) {
        supply(subject, "ranks", text_from_number(flags->ranks, ranks));
        supply(subject, "in_place", "false");
    } else if (case_family(subject) == OP_GEMM && case_pass(subject) == PASS_NONE) {
        supply(subject, "layout", gemm_layout_for_pass(PASS_FWD));
    }
    return case_normalise(subject, error);
}

static bool is_wanted(const Selector *only, const Case *subject, const char *label)
{
    Pass pass = case_pass(subject);
    g_auto(Case) backward = case_with_pass(subject, PASS_BWD);
    for (guint i = 0; i < only->terms->len; i++) {
        const Term *term = &g_array_index(only->terms, Term, i);
        bool is_gradient = pass == PASS_GRAD_A || pass == PASS_GRAD_B;
        if (!term_is_about_case(term) ||
            !(term_matches_case(term, subject, label) ||
              (is_gradient && term_matches_case(term, &backward, label)))) {
            return false;
        }
    }
    return true;
}

static Suite *cases_to_run(const RunFlags *flags, GError **error)
{
    g_autoptr(Selector) only = selector_parse(flags->only, error);
    g_autoptr(Suite) suite = only != NULL ? cli_load_suite(flags->suite, error) : NULL;
    if (suite == NULL) {
        return NULL;
    }
    g_autoptr(Suite) chosen = suite_new(suite->name);
    for (guint i = 0; i < suite->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(suite->cases, SuiteCase, i);
        g_auto(Case) subject = case_copy(&entry->subject);
        if (!complete_case(&subject, flags, error)) {
            return NULL;
        }
        if (is_wanted(only, &subject, entry->label)) {
            suite_add_case(chosen, &subject, entry->label);
        }
    }
    if (chosen->cases->len == 0) {
        error_set(error, ERROR_INVALID_INPUT,
                  "--only: no case of %s matches; it takes op, label and parameters", suite->name);
        return NULL;
    }
    return g_steal_pointer(&chosen);
}

static bool apply_settings(char *const *assignments, Run *run, GError **error)
{
    ImportOptions options = {0};
    bool is_sound = cli_read_settings(assignments, &options, error);
    for (size_t i = 0; is_sound && i < options.settings.count; i++) {
        const Field *setting = &options.settings.items[i];
        is_sound =
            run_is_settable(setting->name)
                ? run_set(run, setting->name, setting->text, error)
                : error_invalid(error, "--set: %s is not a run field; cases come from the suite",
                                setting->name);
    }

    /* The state of this directory says nothing about a commit that was named by hand. */
    if (fields_find(&options.settings, "commit") && !fields_find(&options.settings, "dirty")) {
        run->dirty = false;
    }
    fields_clear(&options.settings);
    return is_sound;
}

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

/* The run is stored by now, so a comparison that cannot be made is no failure. */
static void show_comparison(const Run *run, const cJSON *answer)
{
    g_auto(Fields) query = {0};
    g_autofree char *candidate = g_strconcat("run:", cli_member_text(answer, "id"), NULL);
    fields_set_text(&query, "suite", run->suite);
    fields_set_text(&query, "candidate", candidate);
    g_autofree char *page = client_url("/compare", &query);
    fields_set_text(&query, "format", "text");
    g_autoptr(GError) error = NULL;
    if (!cli_print_call(&(Call){.path = "/api/compare", .query = &query}, &error)) {
        cli_warn("warning: %s", error->message);
    }
    cli_say("%s", "");
    cli_report_posted(run->suite, answer);
    cli_say("%s", page);
}

static bool deliver(const Invocation *invocation, const RunFlags *flags, const Run *run,
                    GError **error)
{
    g_autofree char *document = run_print(run);
    if (flags->is_offline) {
        puts(document);
        return true;
    }
    g_autoptr(cJSON) answer =
        client_call_json(&(Call){.method = "POST", .path = "/api/runs", .body = document}, error);
    if (answer == NULL) {
        save_unposted(run, document);
        return false;
    }
    if (invocation->wants_json) {
        cli_print_json(answer);
    } else {
        show_comparison(run, answer);
    }
    return true;
}

bool run_command(Invocation *invocation, GError **error)
{
    /* Whatever can be refused is tried before the minutes of measuring. */
    RunFlags flags;
    g_autoptr(Suite) suite =
        parse_flags(invocation, &flags, error) ? cases_to_run(&flags, error) : NULL;
    g_autoptr(Run) trial = run_new();
    if (suite == NULL || !apply_settings(flags.settings, trial, error)) {
        return false;
    }
    if (!flags.is_offline && !client_check_can_submit(error)) {
        return error_prefix(error, "nothing was measured (--no-submit needs no server): ");
    }

    g_autoptr(Run) run = run_new();
    run->suite = g_strdup(suite->name);
    provenance_record(run);
    g_autoptr(GError) trouble = NULL;
    if (!harness_measure(suite->cases, &flags.harness, run, &trouble) &&
        run_count_checks(run, CHECK_SKIPPED) == run->results->len) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    if (!apply_settings(flags.settings, run, error) || !deliver(invocation, &flags, run, error)) {
        return false;
    }

    size_t failed = run_count_checks(run, CHECK_FAILED);
    if (trouble != NULL) {
        cli_warn("%s", trouble->message);
        invocation->status = STATUS_UNAVAILABLE;
    }
    if (failed > 0) {
        cli_warn("%zu of %u cases failed", failed, run->results->len);
        invocation->status = STATUS_FAILED;
    }
    return true;
}

bool worker_command(Invocation *invocation, GError **error)
{
    return cli_parse(invocation, 1, 1, error) && worker_serve(invocation->words[0], error);
}
