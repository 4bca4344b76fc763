/* A comparison's physical context: each figure's roofline. */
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
