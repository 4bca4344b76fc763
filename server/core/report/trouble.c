/* The rows that a gate is about: what to call them, what is wrong, and how to see it again. */
#include "writers.h"

#include "gemmwatch/text.h"

#include <inttypes.h>

static int most_serious_first(gconstpointer left, gconstpointer right)
{
    const CompareRow *first = *(CompareRow *const *)left;
    const CompareRow *second = *(CompareRow *const *)right;
    if (first->verdict != second->verdict) {
        return (int)first->verdict - (int)second->verdict;
    }
    return (first->speedup > second->speedup) - (first->speedup < second->speedup);
}

GPtrArray *report_rows_in_trouble(const Comparison *comparison)
{
    bool is_gated = comparison_why_not_gated(comparison) == NULL;
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        if (row->is_counted &&
            (row->verdict == VERDICT_FAILED || (is_gated && row->verdict == VERDICT_SLOWER))) {
            g_ptr_array_add(rows, row);
        }
    }
    g_ptr_array_sort(rows, most_serious_first);
    return rows;
}

char *report_row_name(const CompareRow *row)
{
    g_autofree char *description = case_describe(&row->subject);
    return g_strconcat(row->label != NULL ? row->label : "", row->label != NULL ? ": " : "",
                       description, NULL);
}

char *report_row_reason(const CompareRow *row)
{
    char *explanation = row_explain(row);
    if (explanation != NULL) {
        return explanation;
    }
    if (row->notes->len > 0) {
        return text_list_join(row->notes, "; ");
    }
    return g_strdup(row->verdict == VERDICT_NEW ? "the baseline lacks this case"
                                                : "the candidate lacks this case");
}

static void append_option(GString *command, const char *option, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(command, " %s %s", option, quoted);
}

static void append_conditions(GString *command, const Run *run, const Figure *figure)
{
    if (g_strcmp0(figure->config, CONFIG_TUNED) == 0) {
        g_string_append(command, " --tune");
    }
    if (g_strcmp0(fields_text(&run->env, RUN_ENV_CACHE), "warm") == 0) {
        g_string_append(command, " --warm");
    }
    if (run->device_index != DEVICE_INDEX_NONE) {
        g_string_append_printf(command, " --device %" PRId64, run->device_index);
    }
}

/* Only what the runner measured can be measured again by it; the rest can be looked at alone. */
char *report_reproduce_command(const Comparison *comparison, const CompareRow *row)
{
    const Side *side = &comparison->sides[CANDIDATE];
    const Run *run = side_run(side);
    g_autoptr(Selector) selector = selector_for_case(&row->figures[CANDIDATE]->subject);
    g_autofree char *case_text = selector_print(selector);
    g_autoptr(GString) command = g_string_new("gemmwatch");
    if (fields_find(&run->env, RUN_ENV_BACKEND) != NULL) {
        g_string_append(command, " run --no-submit");
        append_option(command, "--backend", fields_text(&run->env, RUN_ENV_BACKEND));
        append_option(command, "--case", case_text);
        append_conditions(command, run, row->figures[CANDIDATE]);
        return text_printable(command->str);
    }

    g_string_append(command, " compare");
    for (int kind = 0; side->file != NULL && kind < SIDE_COUNT; kind++) {
        if (comparison->sides[kind].file != NULL) {
            g_autofree char *quoted = g_shell_quote(comparison->sides[kind].file);
            g_string_append_printf(command, " %s", quoted);
        }
    }
    if (comparison->suite_name != NULL) {
        append_option(command, "--suite", comparison->suite_name);
    }
    if (comparison->baseline_asked != NULL) {
        append_option(command, "--baseline", comparison->baseline_asked);
    }
    g_autofree char *candidate = run->id != 0
                                     ? g_strdup_printf("run:%" PRId64 ",%s", run->id, case_text)
                                     : g_strdup(case_text);
    append_option(command, "--candidate", candidate);
    return text_printable(command->str);
}
