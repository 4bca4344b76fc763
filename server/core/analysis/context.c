/* A comparison's physical context: each figure's roofline, and the likely cause of a regression. */
#include "stages.h"

#include <math.h>

void context_find_profiles(Comparison *comparison)
{
    for (int kind = 0; kind < SIDE_COUNT; kind++) {
        Side *side = &comparison->sides[kind];
        const Device *built_in = side_run(side) ? catalog_device(side_run(side)->device) : NULL;
        if (side->profile == NULL && built_in != NULL) {
            side->profile = device_copy(built_in);
        }
    }
}

void context_add_rooflines(Comparison *comparison)
{
    for (int kind = 0; kind < SIDE_COUNT; kind++) {
        const Side *side = &comparison->sides[kind];
        for (guint i = 0; i < side->figures->len; i++) {
            Figure *figure = side->figures->pdata[i];
            figure->roofline = roofline_of(result_is_time(figure->result) ? side->profile : NULL,
                                           &figure->subject, side_run(side)->nodes->len);
        }
    }
}

double figure_share_of_peak(const Figure *figure)
{
    return figure != NULL ? figure->roofline.peak_time_s / figure->value : NAN;
}

double figure_share_of_roofline(const Figure *figure)
{
    return figure != NULL ? figure->roofline.time_s / figure->value : NAN;
}

double figure_time_lost_s(const Figure *figure)
{
    double lost_s = figure != NULL ? figure->value - figure->roofline.time_s : NAN;
    return lost_s < 0 ? 0 : lost_s;
}

static int most_time_lost_first(gconstpointer left, gconstpointer right)
{
    double first = fmax(-1, figure_time_lost_s(*(Figure *const *)left));
    double second = fmax(-1, figure_time_lost_s(*(Figure *const *)right));
    return (first < second) - (first > second);
}

GPtrArray *side_rank_by_time_lost(const Side *side)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (guint i = 0; i < side->figures->len; i++) {
        Figure *figure = side->figures->pdata[i];
        if (!figure->is_derived && (figure_has_value(figure) || figure->impossible != NULL)) {
            g_ptr_array_add(ranked, figure);
        }
    }
    g_ptr_array_sort(ranked, most_time_lost_first);
    return ranked;
}

double row_speedup_per_peak(const CompareRow *row)
{
    if (isnan(row->speedup)) {
        return NAN;
    }
    const Figure *baseline = row->figures[BASELINE];
    const Figure *candidate = row->figures[CANDIDATE];
    return figure_share_of_peak(candidate) / figure_share_of_peak(baseline);
}

bool comparison_has_two_profiles(const Comparison *comparison)
{
    const Device *baseline = comparison->sides[BASELINE].profile;
    const Device *candidate = comparison->sides[CANDIDATE].profile;
    return baseline != NULL && candidate != NULL && !g_str_equal(baseline->name, candidate->name);
}

GPtrArray *comparison_slowed_results(const Comparison *comparison)
{
    GPtrArray *slowed = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        if (row->is_counted && !isnan(row->speedup) &&
            (row->verdict == VERDICT_SLOWER ||
             (comparison->breadth.is_slower && row->speedup < 1))) {
            const Figure *candidate = row->figures[CANDIDATE];
            Result *step = result_new(case_copy(&candidate->subject));
            step->config = g_strdup(candidate->config);
            result_add_sample(step, row->figures[BASELINE]->value);
            result_add_sample(step, candidate->value);
            g_ptr_array_add(slowed, step);
        }
    }
    return slowed;
}

/* A history's last runs may be slow already, and then the change came before them. */
static void narrow_to_step(const History *history, Regression *regression)
{
    g_autofree double *standings = history_standings(history, regression->slowed);
    const Run *first_slow = regression->bad;
    for (guint i = history->runs->len; i-- > 0;) {
        if (standings[i] <= 0.5) {
            regression->good = history->runs->pdata[i];
            regression->bad = first_slow;
            return;
        }
        first_slow = standings[i] > 0.5 ? history->runs->pdata[i] : first_slow;
    }
}

void comparison_find_cause(Comparison *comparison, const History *witnesses)
{
    g_autoptr(GPtrArray) slowed = comparison_slowed_results(comparison);
    Regression regression = {side_run(&comparison->sides[BASELINE]),
                             side_run(&comparison->sides[CANDIDATE]), slowed};
    if (slowed->len == 0 || comparison_why_not_gated(comparison) != NULL) {
        return;
    }
    cause_clear(&comparison->cause);
    if (regression.good == regression.bad && sides_pick_different_results(comparison)) {
        comparison->cause =
            (Cause){CAUSE_CODE, g_strdup("the selectors pick different configurations")};
        return;
    }
    if (comparison->is_against_history) {
        narrow_to_step(comparison->history, &regression);
    }
    comparison->cause = cause_find(&regression, witnesses);
}
