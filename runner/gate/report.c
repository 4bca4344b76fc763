#include "report.h"

#include "gemmwatch/report.h"

#include <string.h>

void report_clear(Report *report)
{
    for (int form = 0; form < FORM_COUNT; form++) {
        if (report->forms[form] != NULL) {
            g_string_free(report->forms[form], TRUE);
        }
    }
}

static const char *format_of(const Report *report, Form form)
{
    static const char *const names[FORM_COUNT] = {"text", "markdown", "junit"};
    return form == FORM_PRINTED && report->wants_json ? "json" : names[form];
}

/* Several JUnit documents become one, with a test suite for each. */
static void append(Report *report, Form form, const char *text)
{
    GString *out = report->forms[form];
    if (form == FORM_JUNIT && out->len > 0) {
        g_string_truncate(out, (gsize)(g_strrstr(out->str, "</testsuites>") - out->str));
        text = strstr(text, "<testsuite ");
    } else if (out->len > 0 && !g_str_equal(format_of(report, form), "json")) {
        g_string_append_c(out, '\n');
    }
    g_string_append(out, text);
}

/* Where there is no gate, nothing has passed. */
static void count_gate(Report *report, const char *gate)
{
    ExitStatus status = cli_status_for_gate(gate);
    Gate own = status == STATUS_FAILED ? GATE_FAIL : GATE_INCONCLUSIVE;
    report->gate = MAX(report->gate, status == STATUS_DONE ? GATE_PASS : own);
}

static void write_comparison(Report *report, Form form, const Comparison *comparison)
{
    if (report->forms[form] != NULL) {
        g_autoptr(GString) text = g_string_new(NULL);
        report_format_find(format_of(report, form), NULL)->write(comparison, text);
        append(report, form, text->str);
    }
}

void report_add_comparison(Report *report, const Bench *bench, Comparison *comparison)
{
    for (guint i = 0; i < bench->warnings->len; i++) {
        text_list_add_once(comparison->warnings, "%s", (const char *)bench->warnings->pdata[i]);
    }
    for (int form = 0; form < FORM_COUNT; form++) {
        write_comparison(report, (Form)form, comparison);
    }
    count_gate(report, gate_names[comparison->decision.gate]);
}

static bool add_stored_run(Report *report, const Run *run, GError **error)
{
    for (int form = 0; form < FORM_COUNT; form++) {
        if (report->forms[form] == NULL) {
            continue;
        }
        g_autoptr(Reply) reply = cli_report_run((double)run->id, report->threshold,
                                                format_of(report, (Form)form), error);
        if (reply == NULL) {
            return false;
        }
        append(report, (Form)form, reply->body->str);
        count_gate(report, reply->gate);
    }
    if (!report->wants_json) {
        g_autofree char *page = cli_run_page((double)run->id, report->threshold);
        g_string_append_printf(report->forms[FORM_PRINTED], "%s\n", page);
    }
    return true;
}

bool report_add_stored(Report *report, const Bench *bench, const GPtrArray *runs, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        if (!add_stored_run(report, runs->pdata[i], error)) {
            return false;
        }
    }
    GString *markdown = report->forms[FORM_MARKDOWN];
    for (guint i = 0; markdown != NULL && i < bench->warnings->len; i++) {
        g_string_append(markdown, "\n**Warning:** ");
        markdown_append_text(markdown, bench->warnings->pdata[i]);
        g_string_append_c(markdown, '\n');
    }
    return true;
}

static Comparison *compare_with_nothing(Run *run, const char *reason)
{
    Comparison *comparison = comparison_new(&(CompareRequest){0}, NULL);
    g_ptr_array_add(comparison->sides[CANDIDATE].runs, run_ref(run));
    comparison->sides[CANDIDATE].reason = g_strdup("this tree");
    comparison->sides[BASELINE].reason = g_utf8_make_valid(reason, -1);
    comparison_compute(comparison);
    return comparison;
}

void report_add_unjudged(Report *report, const Bench *bench, const GPtrArray *runs,
                         const char *reason)
{
    for (guint i = 0; i < runs->len; i++) {
        g_autoptr(Comparison) comparison = compare_with_nothing(runs->pdata[i], reason);
        report_add_comparison(report, bench, comparison);
    }
}

/* Programs get a comparison with one failed result, and people the lines as they were printed. */
void report_add_failure(Report *report, const Bench *bench, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *reason = g_strdup_printf("%s; its last output: %s", valid, bench->last_output);
    g_autoptr(Run) run = run_copy_header(bench->code);
    Result *result = result_new((Case){.op = name_copy("command"), .metric = name_copy("time")});
    result_set_check(result, CHECK_FAILED, reason);
    g_ptr_array_add(run->results, result);
    g_autoptr(Comparison) comparison = compare_with_nothing(run, "the command gave no results");
    write_comparison(report, FORM_JUNIT, comparison);
    if (report->wants_json) {
        write_comparison(report, FORM_PRINTED, comparison);
    }

    g_auto(GStrv) lines = g_strsplit(bench->last_output, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) markdown = g_string_new("## Gate: fail\n\nThe command gave no results: ");
    markdown_append_text(markdown, valid);
    g_string_append(markdown, ".\n\n");
    for (char **line = lines; *line != NULL; line++) {
        table_write_fact(text, line == lines ? "Last output" : NULL, "| %s", *line);
        g_string_append_printf(markdown, "    %s\n", *line);
    }
    table_write_fact(text, "Gate", "fail: %s", valid);
    if (!report->wants_json) {
        append(report, FORM_PRINTED, text->str);
    }
    if (report->forms[FORM_MARKDOWN] != NULL) {
        append(report, FORM_MARKDOWN, markdown->str);
    }
    report->gate = GATE_FAIL;
}

void report_add_error(Report *report, const char *message)
{
    GString *markdown = report->forms[FORM_MARKDOWN];
    if (markdown != NULL) {
        g_autofree char *valid = g_utf8_make_valid(message, -1);
        g_string_assign(markdown, "## No verdict\n\nThe gate stopped: ");
        markdown_append_text(markdown, valid);
        g_string_append_c(markdown, '\n');
    }
}
