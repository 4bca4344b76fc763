/*
 * Most series have no step, and that can be proved for much less than a search. Take a coarse grid
 * of levels, and allow stretches of any length. The loss bends by at most a known amount, so levels
 * between the grid's can save at most a known amount. If the best path with a cut is dearer even
 * after that than staying at the median, the search would find no cut.
 */
#include "segments.h"

#include "gemmwatch/stats.h"
#include "lanes.h"

#include <math.h>

/* Of a cut's penalty, the share that the grid's coarseness may use up. */
#define SLACK_SHARE 0.2

typedef struct {
    Lanes value;
    Lanes uncut; /* the cost of keeping this level throughout */
    Lanes cut;   /* of the best path that has a cut and ends at this level */
} Levels;

/* Costs are factors, relative to the best path so far. Gives the least with a cut. */
WIDEST_LANES static double follow(const double *scores, size_t count, SegmentModel model,
                                  Levels *all, size_t group_count)
{
    const double inverse_width = 1 / (model.degrees_of_freedom * model.scale * model.scale);
    const Lanes opening = (Lanes){0} + pow((double)count, model.penalty);
    double inverse_best = 1;
    for (size_t i = 0; i < count; i++) {
        Lanes best = (Lanes){0} + INFINITY;
        for (Levels *levels = all; levels < all + group_count; levels++) {
            Lanes loss = scores[i] - levels->value;
            distances_to_losses(&loss, inverse_width, model.degrees_of_freedom == 3);
            Lanes kept = levels->cut * inverse_best;
            Lanes cut = levels->cut = CHOOSE(opening < kept, opening, kept) * loss;
            Lanes uncut = levels->uncut = levels->uncut * inverse_best * loss;
            Lanes least = CHOOSE(cut < uncut, cut, uncut);
            best = CHOOSE(least < best, least, best);
        }
        inverse_best = 1 / MIN(MIN(best[0], best[1]), MIN(best[2], best[3]));
    }

    double least_cut = INFINITY;
    for (size_t i = 0; i < group_count * LANE_COUNT; i++) {
        least_cut = MIN(least_cut, all[i / LANE_COUNT].cut[i % LANE_COUNT]);
    }
    return least_cut;
}

bool segments_is_surely_one(const double *scores, size_t count, SegmentModel model)
{
    if (count < 2 * model.min_length) {
        return count > 0;
    }
    double lowest = scores[0];
    double highest = scores[0];
    for (size_t i = 1; i < count; i++) {
        lowest = MIN(lowest, scores[i]);
        highest = MAX(highest, scores[i]);
    }

    /* Between two levels `spacing` apart, a curve dips by at most curvature * spacing^2 / 8. */
    double slack = SLACK_SHARE * model.penalty * log((double)count);
    double curvature = (double)count * (model.degrees_of_freedom + 1) /
                       (model.degrees_of_freedom * model.scale * model.scale);
    double spacing = sqrt(8 * slack / curvature);
    double step_count = ceil((highest - lowest) / spacing);
    if (!(step_count <= (double)count)) {
        return false;
    }

    /* The first level is the median, which is one that the search may choose too. */
    size_t group_count = ((size_t)step_count + 1) / LANE_COUNT + 1;
    g_autofree Levels *all = g_new0(Levels, group_count);
    for (size_t i = 0; i < group_count * LANE_COUNT; i++) {
        Levels *levels = &all[i / LANE_COUNT];
        levels->value[i % LANE_COUNT] =
            i == 0 ? stats_quantile(scores, count, 0.5) : lowest + (double)(i - 1) * spacing;
        levels->uncut[i % LANE_COUNT] = 1;
        levels->cut[i % LANE_COUNT] = INFINITY;
    }
    double least_cut = follow(scores, count, model, all, group_count);
    return least_cut > all[0].uncut[0] * exp(slack);
}
