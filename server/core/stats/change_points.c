#include "gemmwatch/noise.h"

#include "gate/policy.h"
#include "gemmwatch/stats.h"
#include "segments.h"

#include <math.h>

G_STATIC_ASSERT((int)CHANGE_MIN_POINTS <= (int)SEGMENT_MIN_LENGTH_MAX);

static GArray *find_cuts(const double *scores, size_t count, double scale, double penalty)
{
    SegmentModel model = {.scale = scale,
                          .degrees_of_freedom = 1,
                          .penalty = penalty,
                          .min_length = CHANGE_MIN_POINTS};
    return segments_find(scores, count, model);
}

/* Neighbours agree more than runs far apart, so a scale from them would take drift for steps. */
static double scale_from_residuals(const double *scores, size_t count)
{
    g_autoptr(GArray) cuts =
        find_cuts(scores, count, scale_from_neighbours(scores, count), CHANGE_FIRST_PENALTY);
    g_autofree double *residuals = segments_residuals(scores, cuts);
    return fmax(stats_deviation(residuals, count), SCALE_MIN);
}

/* 0 when every step is large enough to keep. */
static guint smallest_step_to_drop(const double *scores, const GArray *cuts)
{
    guint smallest = 0;
    double smallest_size = STEP_MIN;
    for (guint i = 1; i + 1 < cuts->len; i++) {
        double size = fabs(segments_level(scores, cuts, i + 1) - segments_level(scores, cuts, i));
        if (size < smallest_size) {
            smallest = i;
            smallest_size = size;
        }
    }
    return smallest;
}

GArray *change_points(const double *scores, size_t count)
{
    if (count == 0) {
        return g_array_new(FALSE, FALSE, sizeof(size_t));
    }
    GArray *cuts =
        find_cuts(scores, count, scale_from_residuals(scores, count), CHANGE_FINAL_PENALTY);
    for (guint cut = 0; (cut = smallest_step_to_drop(scores, cuts)) != 0;) {
        g_array_remove_index(cuts, cut);
    }
    g_array_remove_index(cuts, cuts->len - 1);
    return g_array_remove_index(cuts, 0);
}
