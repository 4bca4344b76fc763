/* gemmwatch gate: measures the user's tree, and chooses what to hold it against. */
#include "alternation.h"
#include "cli/interrupt.h"
#include "gemmwatch/token_file.h"
#include "options.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef enum {
    SERVER_NONE,
    SERVER_AWAY, /* so the runs wait in the spool */
    SERVER_THERE,
} ServerState;

typedef struct {
    const GateOptions *options;
    Checkout *checkout;
    Bench *candidate;
    Report *report;
    ServerState server;
    GPtrArray *firsts; /* the runs of the first measurement */
} Gating;

typedef struct {
    char *commit;
    char *reason;
} Base;

static void base_clear(Base *base)
{
    g_free(base->commit);
    g_free(base->reason);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Base, base_clear)

/* A fork's pull request has no token, and a team on its first day has no server. */
static bool find_server(Gating *gating, GError **error)
{
    g_autofree char *saved_token = token_file_read();
    bool has_token = process_variable("GEMMWATCH_TOKEN") != NULL;
    if (gating->options->is_offline || (!has_token && saved_token == NULL)) {
        if (!gating->options->is_offline && process_variable("GEMMWATCH_URL") != NULL) {
            cli_warn("GEMMWATCH_TOKEN is not set, so nothing is posted");
        }
        return true;
    }
    g_autoptr(GError) trouble = NULL;
    if (client_check_can_submit(&trouble)) {
        gating->server = SERVER_THERE;
    } else if (!has_token) {
        cli_warn("nothing is posted: %s", trouble->message);
    } else if (trouble->code == ERROR_UNAVAILABLE) {
        gating->server = SERVER_AWAY;
    } else {
        return error_fail(error, (ErrorCode)trouble->code,
                          "nothing was measured (--no-submit needs no server): %s",
                          trouble->message);
    }
    return true;
}

static bool explain_no_base(const Checkout *checkout, const char *target, GError **error)
{
    const char *name = target != NULL ? target : "the default branch";
    if (checkout->is_shallow) {
        return error_fail(error, ERROR_UNAVAILABLE,
                          "this shallow clone does not reach where it left %s, and could not be "
                          "deepened; run `git fetch --unshallow`, and fetch that branch too",
                          name);
    }
    return error_fail(error, checkout->may_fetch ? ERROR_UNAVAILABLE : ERROR_INVALID_INPUT,
                      "git finds no commit that this one shares with %s; fetch it, or name another "
                      "with --against",
                      name);
}

/* `measured` is the last commit that the history has, or NULL. */
static bool find_base(const Gating *gating, const char *measured, Base *base, GError **error)
{
    Checkout *checkout = gating->checkout;
    const Run *code = gating->candidate->code;
    const char *against = gating->options->against;
    if (checkout->head == NULL) {
        return error_fail(error, checkout->is_refused ? ERROR_UNAVAILABLE : ERROR_INVALID_INPUT,
                          "with no history, the baseline comes from git, which %s",
                          checkout->is_refused ? "cannot read this checkout"
                                               : "has no commit here");
    }
    if (against != NULL || !provenance_is_long_lived(checkout, code)) {
        const char *target = against != NULL ? against : code->target_branch;
        base->commit = checkout_merge_base(checkout, checkout->head, target);
        base->reason = g_strconcat("the merge base with ",
                                   target != NULL ? target : "the nearest long-lived branch", NULL);
        return base->commit != NULL || explain_no_base(checkout, target, error);
    }

    /* In CI, local changes are the job's own, such as a version stamp. */
    bool judges_edits = checkout->is_modified && checkout->ci.kind == CI_NONE;
    const char *pushed_onto = checkout->ci.commit_before;
    const char *revision = "HEAD^";
    const char *reason = "the commit before";
    if (judges_edits) {
        revision = "HEAD";
        reason = "the same commit without the local changes";
    } else if (measured != NULL && text_list_contains(code->ancestry, measured)) {
        revision = measured;
        reason = "the last commit that was measured";
    } else if (pushed_onto != NULL && text_list_contains(code->ancestry, pushed_onto)) {
        revision = pushed_onto;
        reason = "the commit before this push";
    }
    base->commit = git_find_commit(&checkout->git, revision);
    base->reason = g_strdup(reason);
    return base->commit != NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "%s",
                      checkout->is_shallow
                          ? "this shallow clone has no earlier commit; run `git fetch --unshallow`"
                          : "there is no earlier commit");
}

/* A command that ran and went wrong fails the gate. One whose output we cannot read is bad input.
 */
static bool report_candidate_trouble(const Gating *gating, const GError *trouble, GError **error)
{
    if (gating->candidate->last_output != NULL && trouble->code == ERROR_UNAVAILABLE) {
        report_add_failure(gating->report, gating->candidate, trouble->message);
        return true;
    }
    bench_show_last_output(gating->candidate);
    g_propagate_error(error, g_error_copy(trouble));
    return false;
}

static GPtrArray *measure_suspects(const Suspects *suspects, void *bench, GError **error)
{
    return bench_measure(bench, suspects, error);
}

static bool judge_by_history(const Gating *gating, GError **error)
{
    Rerunner rerunner = {measure_suspects, gating->candidate, gating->options->pause_s,
                         gating->options->threshold};
    g_autoptr(GError) trouble = NULL;
    return reruns_settle(&rerunner, gating->firsts, &trouble)
               ? report_add_stored(gating->report, gating->candidate, gating->firsts, error)
               : report_candidate_trouble(gating, trouble, error);
}

static bool judge_by_alternation(const Gating *gating, const char *measured, GError **error)
{
    const GateOptions *options = gating->options;
    bool has_server = gating->server == SERVER_THERE;
    g_autoptr(cJSON) listed =
        has_server ? client_call_json(&(Call){.path = "/api/thresholds"}, error) : NULL;
    if (has_server && listed == NULL) {
        return false;
    }
    g_auto(Base) base = {0};
    g_autoptr(GError) trouble = NULL;
    bool has_base = find_base(gating, measured, &base, &trouble);
    Alternation alternation = {.checkout = gating->checkout,
                               .candidate = gating->candidate,
                               .firsts = gating->firsts,
                               .commit = base.commit,
                               .reason = base.reason,
                               .threshold = options->threshold,
                               .thresholds = json_member(listed, "thresholds"),
                               .budget_s = options->budget_s,
                               .has_other_means = has_server && options->against == NULL};
    if (has_base && g_str_equal(base.commit, gating->checkout->head) &&
        !gating->checkout->is_modified) {
        bench_warn(gating->candidate, "this tree is the baseline's commit, so both sides run the "
                                      "same code");
    }
    AlternationEnd end = has_base ? alternation_judge(&alternation, gating->report, &trouble)
                                  : ALTERNATION_NO_BASELINE;
    if (end == ALTERNATION_JUDGED || interrupt_has_come()) {
        return true;
    }
    if (end == ALTERNATION_CANDIDATE_FAILED) {
        return report_candidate_trouble(gating, trouble, error);
    }
    if (alternation.has_other_means) {
        bench_warn(gating->candidate, "the history is short, and %s", trouble->message);
        return judge_by_history(gating, error);
    }
    bench_warn(gating->candidate, "%s", trouble->message);
    report_add_unjudged(gating->report, gating->candidate, gating->firsts,
                        "none could be measured");
    return true;
}

/* Sets `*is_short` if a case has too little history. A pin is the user's own choice, and stands. */
static bool check_history(const Run *run, bool *is_short, char **measured, GError **error)
{
    g_autoptr(cJSON) comparison = cli_compare_run((double)run->id, NULL, error);
    const char *basis = cli_member_text(comparison, "basis");
    size_t unknown = cli_count_reason(comparison, REASON_NO_BASELINE) +
                     cli_count_reason(comparison, REASON_WEAK_EVIDENCE) +
                     cli_count_reason(comparison, REASON_SHALLOW) +
                     cli_count_reason(comparison, REASON_NOT_GATED);
    *is_short |= unknown > 0 && g_strcmp0(basis, basis_names[BASIS_PIN]) != 0;
    const cJSON *runs = json_member(json_member(comparison, "baseline"), "runs");
    text_replace(measured, cli_member_text(cJSON_GetArrayItem(runs, 0), "commit"));
    return comparison != NULL;
}

static bool post_firsts(Gating *gating, GError **error)
{
    for (guint i = 0; gating->server != SERVER_NONE && i < gating->firsts->len; i++) {
        Run *run = gating->firsts->pdata[i];
        g_autoptr(GError) trouble = NULL;
        g_autoptr(cJSON) answer = cli_post_run(run, &trouble);
        if (answer != NULL) {
            cli_warn("%s: stored as run %s", run->suite, cli_member_text(answer, "id"));
            reruns_call_off_agent(run);
        } else if (trouble->code == ERROR_UNAVAILABLE) {
            gating->server = SERVER_AWAY;
            bench_warn(gating->candidate, "the history is not used: %s", trouble->message);
        } else {
            return error_fail(error, (ErrorCode)trouble->code, "%s", trouble->message);
        }
    }
    return true;
}

static bool measure_and_judge(Gating *gating, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GPtrArray) firsts = bench_build(gating->candidate, &trouble)
                                      ? bench_measure(gating->candidate, NULL, &trouble)
                                      : NULL;
    if (firsts == NULL) {
        return report_candidate_trouble(gating, trouble, error);
    }
    gating->firsts = firsts;
    if (!post_firsts(gating, error)) {
        return false;
    }
    bool has_history = gating->server == SERVER_THERE && gating->options->against == NULL;
    bool is_short = false;
    g_autofree char *measured = NULL;
    for (guint i = 0; has_history && i < firsts->len; i++) {
        if (!check_history(firsts->pdata[i], &is_short, &measured, error)) {
            return false;
        }
    }
    return has_history && !is_short ? judge_by_history(gating, error)
                                    : judge_by_alternation(gating, measured, error);
}

/* Whatever can be refused is tried before the minutes of measuring. */
static bool prepare(Gating *gating, GError **error)
{
    const GateOptions *options = gating->options;
    Bench *candidate = gating->candidate;
    g_autofree char *program = g_find_program_in_path(options->command[0]);
    if (program == NULL && options->build == NULL) {
        return error_invalid(error, "there is no program %s", options->command[0]);
    }
    if (!cli_set_run_fields(&options->import.settings, candidate->code, error) ||
        !find_server(gating, error)) {
        return false;
    }
    cli_complete_code(gating->checkout, options->import_flags.settings, candidate->code);
    if (candidate->code->suite == NULL) {
        candidate->code->suite = gate_options_default_suite(options, gating->checkout);
    }
    g_auto(Base) base = {0};
    g_autoptr(GError) trouble = NULL;
    bool needs_base = gating->server == SERVER_NONE || options->against != NULL;
    return !needs_base || find_base(gating, NULL, &base, &trouble) ||
           trouble->code != ERROR_INVALID_INPUT || error_invalid(error, "%s", trouble->message);
}

/* Opened in place, since it may be a device or a file that CI has made for us. */
static bool write_file(const char *path, const GString *text, GError **error)
{
    FILE *file = path != NULL ? fopen(path, "we") : NULL;
    bool is_written = file != NULL && fwrite(text->str, 1, text->len, file) == text->len;
    is_written &= file != NULL && fclose(file) == 0;
    return path == NULL || is_written ||
           error_invalid(error, "could not write %s: %s", path, g_strerror(errno));
}

static bool write_reports(const Gating *gating, GError **error)
{
    GString *const *forms = gating->report->forms;
    return write_file(gating->options->markdown, forms[FORM_MARKDOWN], error) &&
           write_file(gating->options->junit, forms[FORM_JUNIT], error);
}

/* The jobs of a matrix share a suite, and differ in their implementation or device. */
static char *comment_name(const Gating *gating)
{
    const Run *code = gating->candidate->code;
    g_autofree char *suite = gate_options_default_suite(gating->options, gating->checkout);
    const char *named = fields_text(&gating->options->import.settings, "suite");
    return g_strconcat(named != NULL ? named : suite, code->impl != NULL ? ", " : "",
                       code->impl != NULL ? code->impl : "", code->device != NULL ? " on " : NULL,
                       code->device, NULL);
}

/* The verdict does not hang on the comment, which a fork's pull request may not post. */
static bool deliver(const Gating *gating, GError **error)
{
    const GateOptions *options = gating->options;
    GString *const *forms = gating->report->forms;
    cli_write(forms[FORM_PRINTED]);
    g_autofree char *name = comment_name(gating);
    g_autoptr(GError) trouble = NULL;
    if (options->comments && gating->checkout->ci.number != NULL &&
        !report_comment(&gating->checkout->ci, name, forms[FORM_MARKDOWN]->str, &trouble)) {
        cli_warn("warning: could not comment: %s", trouble->message);
    }
    return write_reports(gating, error);
}

static bool run_gate(Invocation *invocation, const GateOptions *options, GError **error)
{
    g_autoptr(Checkout) checkout = checkout_open_here();
    checkout->git.supervision->is_interrupted = interrupt_has_come;
    g_autoptr(Scratch) scratch = scratch_new(checkout, error);
    if (scratch == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_auto(Bench) candidate = {.scratch = scratch,
                               .import = &options->import,
                               .build = g_strdup(options->build),
                               .timeout_s = options->timeout_s,
                               .warnings = warnings,
                               .directory = realpath(".", NULL),
                               .arguments = g_strdupv(options->command),
                               .environment = process_environment(),
                               .output = g_strdup(options->output),
                               .code = run_new()};
    bool wants_markdown = options->markdown != NULL || options->comments;
    g_auto(Report) report = {.wants_json = invocation->wants_json,
                             .threshold = options->threshold,
                             .forms = {g_string_new(NULL),
                                       wants_markdown ? g_string_new(NULL) : NULL,
                                       options->junit != NULL ? g_string_new(NULL) : NULL}};
    Gating gating = {
        .options = options, .checkout = checkout, .candidate = &candidate, .report = &report};

    /* Empty at first, so that a bad path shows now and an earlier verdict is gone. */
    if (!write_reports(&gating, error)) {
        return false;
    }
    g_autoptr(GError) trouble = NULL;
    bool is_judged = prepare(&gating, &trouble) && measure_and_judge(&gating, &trouble);
    if (interrupt_has_come()) {
        return false;
    }
    if (!is_judged) {
        report_add_error(&report, trouble->message);
        deliver(&gating, NULL);
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    invocation->status = cli_status_for_gate(gate_names[report.gate]);
    return deliver(&gating, error);
}

bool gate_command(Invocation *invocation, GError **error)
{
    g_auto(GateOptions) options = {0};
    if (!gate_options_parse(invocation, &options, error)) {
        return false;
    }
    interrupt_catch();
    bool is_done = run_gate(invocation, &options, error);
    interrupt_pass_on();
    return is_done;
}
