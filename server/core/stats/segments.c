#include "segments.h"

#include "gate/policy.h"
#include "gemmwatch/stats.h"
#include "lanes.h"

#include <math.h>

/* The median of |x - y| for two standard normal values. */
#define MEDIAN_NORMAL_DIFFERENCE 0.954

enum {
    LEVELS_MAX = 512,
};

double scale_from_neighbours(const double *scores, size_t count)
{
    g_autofree double *differences = g_new(double, count);
    for (size_t i = 1; i < count; i++) {
        differences[i - 1] = fabs(scores[i] - scores[i - 1]);
    }
    double scale = count > 1 ? stats_median(differences, count - 1) / MEDIAN_NORMAL_DIFFERENCE : 0;
    return fmax(scale, SCALE_MIN);
}

/*
 * Optimal partitioning, with the series' own values as the levels that a stretch may have. Costs
 * are kept as factors, exp(cost), relative to the best path so far: the loss then needs no
 * logarithm.
 */
typedef struct {
    const double *scores;
    SegmentModel model;
    double inverse_width; /* 1 / (degrees of freedom * scale^2) */
    double *advances;     /* by how much the best path's cost grew at each point */
    size_t *starts;       /* of the last stretch of the best path that ends at each point */
} Search;

typedef struct {
    Lanes value;
    Lanes cost; /* of the best path whose last stretch has this level */
    Lanes start;
    /* The last min_length losses. Each is kept twice, so that they can be read in one run. */
    Lanes losses[2 * SEGMENT_MIN_LENGTH_MAX];
} Levels;

/* `opening` is the cost of cutting at `end` - min_length, or INFINITY where no cut can be. */
WIDEST_LANES static void extend(Search *search, Levels *all, size_t count, size_t end,
                                double opening)
{
    const Lanes zero = {0};
    const size_t length = search->model.min_length;
    const size_t slot = (end - 1) % length;
    const Lanes start = zero + ((double)end - (double)length);
    const double score = search->scores[end - 1];
    const double inverse_width = search->inverse_width;
    const double inverse_best = end > 1 ? 1 / search->advances[end - 1] : 1;
    const bool is_squared = search->model.degrees_of_freedom == 3;
    Lanes best_cost = zero + INFINITY;
    Lanes best_start = zero;
    for (Levels *levels = all; levels < all + count; levels++) {
        Lanes loss = score - levels->value;
        distances_to_losses(&loss, inverse_width, is_squared);
        levels->losses[slot] = levels->losses[slot + length] = loss;

        Lanes fresh = zero + opening;
        for (size_t i = 1; i < length; i++) {
            fresh *= levels->losses[slot + i];
        }
        fresh *= loss;
        Lanes kept = levels->cost * inverse_best * loss;
        Lanes cost = levels->cost = CHOOSE(fresh < kept, fresh, kept);
        Lanes cost_start = levels->start = CHOOSE(fresh < kept, start, levels->start);
        best_start = CHOOSE(cost < best_cost, cost_start, best_start);
        best_cost = CHOOSE(cost < best_cost, cost, best_cost);
    }

    int best = 0;
    for (int lane = 1; lane < LANE_COUNT; lane++) {
        best = best_cost[lane] < best_cost[best] ? lane : best;
    }
    search->advances[end] = best_cost[best];
    search->starts[end] = (size_t)best_start[best];
}

/* Each lane takes a run of levels, so that a tie goes to the first. The last fills what is over. */
static Levels *levels_new(const double *scores, size_t count, size_t *group_count)
{
    size_t level_count = MIN(count, LEVELS_MAX);
    *group_count = (level_count + LANE_COUNT - 1) / LANE_COUNT;
    Levels *all = g_new(Levels, *group_count);
    for (size_t group = 0; group < *group_count; group++) {
        Levels *levels = &all[group];
        levels->start = (Lanes){0};
        levels->cost = levels->start + 1;
        for (size_t i = 0; i < G_N_ELEMENTS(levels->losses); i++) {
            levels->losses[i] = levels->cost;
        }
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            size_t level = MIN(lane * *group_count + group, level_count - 1);
            levels->value[lane] = scores[level * count / level_count];
        }
    }
    return all;
}

static double opening_cost(const Search *search, size_t end, double penalty_factor)
{
    size_t min_length = search->model.min_length;
    if (end < 2 * min_length) {
        return INFINITY;
    }
    double cost = penalty_factor;
    for (size_t i = end - min_length + 1; i < end; i++) {
        cost /= search->advances[i];
    }
    return cost;
}

GArray *segments_search(const double *scores, size_t count, SegmentModel model)
{
    size_t group_count = 0;
    g_autofree Levels *levels = levels_new(scores, count, &group_count);
    g_autofree double *advances = g_new0(double, count + 1);
    g_autofree size_t *starts = g_new0(size_t, count + 1);
    Search search = {scores, model, 1 / (model.degrees_of_freedom * model.scale * model.scale),
                     advances, starts};
    double penalty_factor = pow((double)count, model.penalty);
    for (size_t end = 1; end <= count; end++) {
        extend(&search, levels, group_count, end, opening_cost(&search, end, penalty_factor));
    }

    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_array_append_val(cuts, count);
    for (size_t end = count; end > 0; end = starts[end]) {
        g_array_prepend_val(cuts, starts[end]);
    }
    return cuts;
}

GArray *segments_find(const double *scores, size_t count, SegmentModel model)
{
    if (count > LEVELS_MAX || !segments_is_surely_one(scores, count, model)) {
        return segments_search(scores, count, model);
    }
    const size_t ends[] = {0, count};
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), ends, G_N_ELEMENTS(ends));
}

double segments_level(const double *scores, const GArray *cuts, guint end)
{
    size_t start = g_array_index(cuts, size_t, end - 1);
    return stats_median(scores + start, g_array_index(cuts, size_t, end) - start);
}

double *segments_residuals(const double *scores, const GArray *cuts)
{
    double *residuals = g_new0(double, g_array_index(cuts, size_t, cuts->len - 1));
    for (guint end = 1; end < cuts->len; end++) {
        double level = segments_level(scores, cuts, end);
        for (size_t i = g_array_index(cuts, size_t, end - 1); i < g_array_index(cuts, size_t, end);
             i++) {
            residuals[i] = scores[i] - level;
        }
    }
    return residuals;
}
