/* JUnit XML: a test for the gate, and one for each case. Only what fails the gate is a failure. */
#include "writers.h"

#include "gemmwatch/text.h"

typedef struct {
    GString *cases;
    const char *suite;
    guint count;
    guint failures;
    guint skipped;
} Tests;

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *escaped(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) allowed = g_string_new(printable);
    g_string_replace(allowed, "\xEF\xBF\xBE", " ", 0);
    g_string_replace(allowed, "\xEF\xBF\xBF", " ", 0);
    return g_markup_escape_text(allowed->str, -1);
}

static void add_test(Tests *tests, const char *name, Gate outcome, const char *reason,
                     const char *detail)
{
    g_autofree char *safe_name = escaped(name);
    g_autofree char *safe_reason = escaped(reason);
    g_autofree char *safe_detail = escaped(detail != NULL ? detail : "");
    g_string_append_printf(tests->cases, "  <testcase classname=\"%s\" name=\"%s\">", tests->suite,
                           safe_name);
    if (outcome == GATE_FAIL) {
        g_string_append_printf(tests->cases, "<failure message=\"%s\">%s</failure>", safe_reason,
                               safe_detail);
    } else if (outcome != GATE_PASS) {
        g_string_append_printf(tests->cases, "<skipped message=\"%s\"/>", safe_reason);
    } else {
        g_string_append_printf(tests->cases, "<system-out>%s</system-out>", safe_reason);
    }
    g_string_append(tests->cases, "</testcase>\n");
    tests->count++;
    tests->failures += outcome == GATE_FAIL;
    tests->skipped += outcome != GATE_FAIL && outcome != GATE_PASS;
}

static Gate outcome_of(const CompareRow *row)
{
    Gate gate = MAX(reason_gate(row_reason(row)), GATE_PASS);
    return gate == GATE_PASS && !row->is_pair ? GATE_INCONCLUSIVE : gate;
}

void report_write_junit(const Comparison *comparison, GString *out)
{
    const char *name = comparison->suite_name != NULL
                           ? comparison->suite_name
                           : side_run(&comparison->sides[CANDIDATE])->suite;
    g_autofree char *suite = escaped(name != NULL ? name : "gemmwatch");
    g_autoptr(GString) cases = g_string_new(NULL);
    Tests tests = {.cases = cases, .suite = suite};
    g_autofree char *gate_reason = report_gate_reason(comparison);
    add_test(&tests, "gate", comparison->decision.gate, gate_reason, NULL);
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        if (!row->is_counted) {
            continue;
        }
        Gate outcome = outcome_of(row);
        g_autofree char *row_name = report_row_name(row);
        g_autofree char *reason = report_row_reason(comparison, row);
        g_autofree char *command =
            outcome == GATE_FAIL ? report_reproduce_command(comparison, row) : NULL;
        add_test(&tests, row_name, outcome, reason, command);
    }
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n"
        "%s</testsuite>\n</testsuites>\n",
        suite, tests.count, tests.failures, tests.skipped, cases->str);
}
