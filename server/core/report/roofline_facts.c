/* What a comparison's text says of rooflines. */
#include "writers.h"

#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>

enum {
    LOSSES_SHOWN = 3
};

void report_add_roofline_cell(Table *table, const Figure *figure)
{
    double share = 100 * figure_share_of_roofline(figure);
    if (isnan(share)) {
        table_add(table, NULL);
    } else if (figure->roofline.bound == BOUND_MEMORY) {
        table_add_printf(table, "%4.1f%% memory (%.1f%% of peak)", share,
                         100 * figure_share_of_peak(figure));
    } else {
        table_add_printf(table, "%4.1f%% %s", share, bound_names[figure->roofline.bound]);
    }
}

void report_add_per_peak_cell(Table *table, const Comparison *comparison, const CompareRow *row)
{
    double speedup =
        row != NULL && comparison_has_two_profiles(comparison) ? row_speedup_per_peak(row) : NAN;
    if (isnan(speedup)) {
        table_add(table, NULL);
    } else {
        table_add_printf(table, "%.*fx", report_speedup_decimals(speedup), speedup);
    }
}

GPtrArray *report_roofline_lines(const Comparison *comparison)
{
    const Summary *summary = &comparison->summary;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (int side = CANDIDATE; side >= BASELINE; side--) {
        if (!isnan(summary->mean_share_of_roofline[side])) {
            text_list_add(lines, "%s: on average %.1f%% of the roofline of %s, and %.1f%% of peak",
                          side_names[side], 100 * summary->mean_share_of_roofline[side],
                          comparison->sides[side].profile->name,
                          100 * summary->mean_share_of_peak[side]);
        }
    }
    if (!isnan(summary->geomean_speedup_per_peak)) {
        text_list_add(lines, "speedup per peak: %.*fx",
                      report_speedup_decimals(summary->geomean_speedup_per_peak),
                      summary->geomean_speedup_per_peak);
    }
    return lines;
}

GPtrArray *report_time_lost_lines(const Comparison *comparison)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ranked = side_rank_by_time_lost(&comparison->sides[CANDIDATE]);
    for (guint i = 0; i < MIN(ranked->len, LOSSES_SHOWN); i++) {
        const Figure *figure = ranked->pdata[i];
        if (figure_time_lost_s(figure) > 0) {
            g_autofree char *lost = unit_format_seconds(figure_time_lost_s(figure));
            g_autofree char *description = case_describe(&figure->subject);
            text_list_add(lines, "%s %s%s%s", lost, figure->label ? figure->label : "",
                          figure->label ? ": " : "", description);
        }
    }
    return lines;
}
