/* Where a step's time goes, and what is most worth tuning. */
#include "gemmwatch/workload_view.h"

#include "gemmwatch/text.h"
#include "gemmwatch/units.h"
#include "writers.h"

#include <inttypes.h>
#include <math.h>

enum {
    JSON_CASES_MAX = 2000,
    CASES_SHOWN = 15,
    UNSEEN_SHOWN = 40,
    OPS_SHOWN = 5,
    ADVICE_SHOWN = 5,
};

static void write_json(const Comparison *comparison, GString *out)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_text_or_null(json, "suite", comparison->suite_name);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Side *own = &comparison->sides[side];
        cJSON_AddItemToObject(json, side_names[side],
                              side_run(own) != NULL ? report_side_to_json(own)
                                                    : cJSON_CreateNull());
    }
    g_autofree char *difference = report_finding(comparison, REASON_DIFFERENT_METHOD);
    json_add_text_or_null(json, "method_difference", difference);
    json_add_text_list(json, "warnings", comparison->warnings);
    cJSON_AddItemToObject(json, "workload", report_step_to_json(comparison, JSON_CASES_MAX));
    report_append_json(out, json);
}

static void write_fact(GString *out, const char *heading, const char *text)
{
    g_autofree char *printable = text_printable(text);
    table_write_fact(out, heading, "%s", printable);
}

static void write_table(Table *table, GString *out)
{
    g_string_append_c(out, '\n');
    table_write_text(table, out);
    table_free(table);
}

static void add_sum_line(Table *table, const StepSum *total, const char *indent, const StepSum *sum)
{
    g_autofree char *name = report_step_op_name(sum->name);
    table_add_printf(table, "%s%s", indent, name);
    table_add_seconds(table, sum->time_s[CANDIDATE]);
    table_add_percent(table, sum->time_s[CANDIDATE] / total->time_s[CANDIDATE]);
    table_add_printf(table, "%zu", sum->case_count);
    table_add_number(
        table, sum->unseen_counts[CANDIDATE] > 0 ? (double)sum->unseen_counts[CANDIDATE] : NAN, 0,
        "");
    table_add_seconds(table,
                      sum->with_roofline_s[CANDIDATE] > 0 ? sum->above_roofline_s[CANDIDATE] : NAN);
}

static Table *family_table(const Workload *workload)
{
    Table *table = table_with_titles("Family", ">Per step", ">Share", ">Cases", ">With no time",
                                     ">Above roofline", NULL);
    for (guint i = 0; i < workload->families->len; i++) {
        const StepSum *family = &g_array_index(workload->families, StepSum, i);
        add_sum_line(table, &workload->total, "", family);
        for (guint j = 0; family->ops->len > 1 && j < MIN(family->ops->len, OPS_SHOWN); j++) {
            add_sum_line(table, &workload->total, "  ", &g_array_index(family->ops, StepSum, j));
        }
    }
    return table;
}

typedef double Weight(const StepTime *time);

static double time_of(const StepTime *time)
{
    return time->time_s;
}

static double gain_of(const StepTime *time)
{
    return time->faster.gain_s;
}

static double predicted_time_of(const StepTime *time)
{
    return time->is_predicted ? time->time_s : NAN;
}

typedef struct {
    const StepCase *step;
    const StepTime *time;
    double weight;
} Ranked;

static int heaviest_first(gconstpointer left, gconstpointer right)
{
    double first = ((const Ranked *)left)->weight;
    double second = ((const Ranked *)right)->weight;
    return (first < second) - (first > second);
}

/* The cases that have any weight. */
static GArray *rank_by(const Workload *workload, SideKind side, Weight *weigh, guint limit)
{
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < workload->cases->len; i++) {
        const StepCase *step = workload->cases->pdata[i];
        Ranked entry = {step, &step->sides[side], weigh(&step->sides[side])};
        if (entry.weight > 0) {
            g_array_append_val(ranked, entry);
        }
    }
    g_array_sort(ranked, heaviest_first);
    return g_array_set_size(ranked, MIN(ranked->len, limit));
}

static char *describe_interval(const StepTime *time)
{
    g_autofree char *low = unit_format_seconds(time->low_s);
    g_autofree char *high = unit_format_seconds(time->high_s);
    return g_strdup_printf("%s to %s", low, high);
}

static void write_cases(const Workload *workload, Weight *weigh, GString *out)
{
    g_autoptr(GArray) ranked = rank_by(workload, CANDIDATE, weigh, CASES_SHOWN);
    if (ranked->len == 0) {
        return;
    }
    Table *table = table_with_titles(">Per step", ">Share", ">Calls", ">Per call", ">Of roofline",
                                     "Predicted", "Case", NULL);
    for (guint i = 0; i < ranked->len; i++) {
        const Ranked *entry = &g_array_index(ranked, Ranked, i);
        const StepTime *time = entry->time;
        g_autofree char *name = report_step_case_name(entry->step);
        g_autofree char *interval = time->is_predicted ? describe_interval(time) : NULL;
        table_add_seconds(table, time->time_s);
        table_add_percent(table, time->time_s / workload->total.time_s[CANDIDATE]);
        table_add_printf(table, "%g", time->calls);
        table_add_seconds(table, time->time_s / time->calls);
        table_add_percent(table, time->roofline_s / time->time_s);
        table_add(table, interval);
        table_add(table, name);
    }
    write_table(table, out);
}

static void write_unseen(const Workload *workload, GString *out)
{
    size_t count = workload->total.unseen_counts[CANDIDATE];
    if (count == 0) {
        return;
    }
    Table *table = table_with_titles(">Baseline", "Case with no time", "Why", NULL);
    for (guint i = 0, shown = 0; i < workload->cases->len && shown < UNSEEN_SHOWN; i++) {
        const StepCase *step = workload->cases->pdata[i];
        const Figure *figure = step->row != NULL ? step->row->figures[CANDIDATE] : NULL;
        if (step->sides[CANDIDATE].unseen != NULL) {
            g_autofree char *name = report_step_case_name(step);
            table_add_seconds(table, step->sides[BASELINE].time_s);
            table_add(table, name);
            table_add(table, figure != NULL && figure->reason != NULL
                                 ? figure->reason
                                 : step->sides[CANDIDATE].unseen);
            shown++;
        }
    }
    write_table(table, out);
    if (count > UNSEEN_SHOWN) {
        g_string_append_printf(out, "and %zu more\n", count - UNSEEN_SHOWN);
    }
}

static char *describe_rival(const Rival *rival)
{
    const Run *run = rival->run;
    g_autofree char *time = unit_format_seconds(result_value(rival->result));
    g_autofree char *id =
        run->id != 0 ? g_strdup_printf(" in run %" PRId64, run->id) : g_strdup("");
    return g_strdup_printf("%s%s%s took %s a call%s%s",
                           run->impl != NULL ? run->impl : "another implementation",
                           rival->result->config != NULL ? " " : "",
                           rival->result->config != NULL ? rival->result->config : "", time, id,
                           rival->shares_method ? "" : ", measured by another method");
}

static void write_advice(const Comparison *comparison, SideKind side, GString *out)
{
    g_autoptr(GArray) distant =
        rank_by(comparison->workload, side, step_above_roofline_s, ADVICE_SHOWN);
    g_autoptr(GArray) beaten = rank_by(comparison->workload, side, gain_of, ADVICE_SHOWN);
    g_string_append(out, distant->len + beaten->len > 0 ? "\n" : "");
    if (comparison->workload->has_baseline && distant->len + beaten->len > 0) {
        table_write_fact(out, side == BASELINE ? "Baseline" : "Candidate", "per step:");
    }
    for (guint i = 0; i < distant->len; i++) {
        const Ranked *entry = &g_array_index(distant, Ranked, i);
        g_autofree char *name = report_step_case_name(entry->step);
        g_autofree char *time = unit_format_seconds(entry->weight);
        g_autofree char *line =
            g_strdup_printf("%s above its roofline%s: %s", time,
                            entry->time->is_predicted ? ", as predicted" : "", name);
        write_fact(out, i == 0 ? "To tune" : NULL, line);
    }
    for (guint i = 0; i < beaten->len; i++) {
        const Ranked *entry = &g_array_index(beaten, Ranked, i);
        g_autofree char *name = report_step_case_name(entry->step);
        g_autofree char *time = unit_format_seconds(entry->weight);
        g_autofree char *rival = describe_rival(&entry->time->faster);
        g_autofree char *line = g_strdup_printf("%s to gain: %s", time, name);
        write_fact(out, i == 0 ? "Faster" : NULL, line);
        write_fact(out, NULL, rival);
    }
}

static void write_text(const Comparison *comparison, GString *out)
{
    const Workload *workload = comparison->workload;
    bool has_baseline = side_run(&comparison->sides[BASELINE]) != NULL;
    for (int side = has_baseline ? BASELINE : CANDIDATE; side < SIDE_COUNT; side++) {
        g_autofree char *description = side_describe(&comparison->sides[side]);
        const char *heading = side == BASELINE ? "Baseline" : "Candidate";
        write_fact(out, has_baseline ? heading : "Workload", description);
    }
    g_autofree char *difference = report_finding(comparison, REASON_DIFFERENT_METHOD);
    if (difference != NULL) {
        write_fact(out, "Method", difference);
    }
    for (guint i = 0; i < comparison->warnings->len; i++) {
        write_fact(out, "Warning", comparison->warnings->pdata[i]);
    }
    if (workload == NULL) {
        write_fact(out, "Step", "none: no time states its calls, as those of a profiler trace do");
        return;
    }
    report_write_step_text(comparison, out);
    if (!has_baseline) {
        write_table(family_table(workload), out);
    }
    write_cases(workload, has_baseline ? predicted_time_of : time_of, out);
    write_unseen(workload, out);
    for (int side = has_baseline ? BASELINE : CANDIDATE; side < SIDE_COUNT; side++) {
        write_advice(comparison, (SideKind)side, out);
    }
}

void report_write_workload(const Comparison *comparison, bool as_text, GString *out)
{
    (as_text ? write_text : write_json)(comparison, out);
}
