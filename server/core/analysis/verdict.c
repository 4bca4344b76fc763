/* Judges each row against a relative threshold, and the comparison as a whole. */
#include "stages.h"

#include "gemmwatch/text.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT] = {"failed", "slower", "missing",
                                                  "new",    "faster", "same"};
const char *const gate_names[] = {NULL, "pass", "fail", "inconclusive"};

static void note_trouble(CompareRow *row, SideKind side)
{
    const Figure *figure = row->figures[side];
    if (figure == NULL || (figure->is_derived && !row->is_counted)) {
        return;
    }
    if (!figure_has_value(figure)) {
        text_list_add(row->notes, "the %s %s: %s", side_names[side],
                      figure->check == CHECK_FAILED ? "failed" : "skipped it",
                      figure->reason != NULL ? figure->reason : "no reason given");
    } else if (figure->checks[CHECK_FAILED] > 0) {
        text_list_add(row->notes, "the %s's %s", side_names[side], figure->reason);
    }
}

/* Where a ratio means nothing, as with a count that was zero, only the direction is judged. */
static Verdict judge_pair(CompareRow *row, double threshold)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    bool higher_is_better = candidate->result->higher_is_better;
    double above = higher_is_better ? candidate->value : baseline->value;
    double below = higher_is_better ? baseline->value : candidate->value;
    if (above > 0 && below > 0 && isnormal(above / below)) {
        row->speedup = above / below;
        if (1 / row->speedup > 1 + threshold) {
            return VERDICT_SLOWER;
        }
        return row->speedup > 1 + threshold ? VERDICT_FASTER : VERDICT_SAME;
    }
    if (fabs(above - below) <= threshold * fabs(baseline->value)) {
        return VERDICT_SAME;
    }
    return above > below ? VERDICT_FASTER : VERDICT_SLOWER;
}

static Verdict judge_row(CompareRow *row, double threshold)
{
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    if (!figure_has_value(candidate)) {
        bool has_failed = candidate != NULL && candidate->check == CHECK_FAILED;
        return has_failed ? VERDICT_FAILED : VERDICT_MISSING;
    }
    if (!figure_has_value(baseline)) {
        return VERDICT_NEW;
    }
    if (!g_str_equal(baseline->result->unit, candidate->result->unit) ||
        baseline->result->higher_is_better != candidate->result->higher_is_better) {
        text_list_add(row->notes, "not comparable: the sides differ in unit (%s, %s) or in better",
                      baseline->result->unit, candidate->result->unit);
        return VERDICT_NEW;
    }
    return judge_pair(row, threshold);
}

void verdict_judge_rows(Comparison *comparison)
{
    for (guint i = 0; i < comparison->rows->len; i++) {
        CompareRow *row = comparison->rows->pdata[i];
        note_trouble(row, BASELINE);
        note_trouble(row, CANDIDATE);
        row->verdict = judge_row(row, comparison->threshold);
    }
}

/* NULL when being slower would be a regression. */
static const char *why_not_gated(const Comparison *comparison)
{
    const Run *baseline = side_run(&comparison->sides[BASELINE]);
    const Run *candidate = side_run(&comparison->sides[CANDIDATE]);
    if (baseline == NULL) {
        return NULL;
    }
    if (g_strcmp0(baseline->impl, candidate->impl) != 0) {
        return "the sides are different implementations";
    }
    if (g_strcmp0(baseline->device, candidate->device) != 0) {
        return "the sides are different devices";
    }
    return comparison->left_out->len > 0 ? "the sides compute different problems" : NULL;
}

static Gate decide_gate(const Comparison *comparison, GString *reason)
{
    const Summary *summary = &comparison->summary;
    size_t failed =
        MAX(summary->checks[CANDIDATE][CHECK_FAILED], summary->verdicts[VERDICT_FAILED]);
    if (failed > 0) {
        g_string_printf(reason, "%zu result%s failed", failed, text_plural(failed));
        return GATE_FAIL;
    }
    const char *exemption = why_not_gated(comparison);
    if (exemption != NULL) {
        g_string_printf(reason, "%s, so slower is no regression", exemption);
        return GATE_NONE;
    }
    if (summary->paired == 0) {
        g_string_printf(reason, "no case has a baseline to be judged against");
        return GATE_INCONCLUSIVE;
    }
    size_t slower = summary->verdicts[VERDICT_SLOWER];
    g_string_printf(reason, "%zu of %zu cases slower by more than %g%%", slower, summary->paired,
                    comparison->threshold * 100);
    if (summary->verdicts[VERDICT_MISSING] > 0) {
        g_string_append_printf(reason, "; %zu missing", summary->verdicts[VERDICT_MISSING]);
    }
    return slower > 0 ? GATE_FAIL : GATE_PASS;
}

void verdict_judge_gate(Comparison *comparison)
{
    GString *reason = g_string_new(NULL);
    comparison->gate = decide_gate(comparison, reason);
    comparison->gate_reason = g_string_free(reason, FALSE);
}
