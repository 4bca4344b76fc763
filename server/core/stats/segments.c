#include "segments.h"

#include "gemmwatch/stats.h"

#include <math.h>

/* The median of |x - y| for two standard normal values. */
#define MEDIAN_NORMAL_DIFFERENCE 0.954

/* Keeps products of losses far from overflow; by then the point is an outlier to any level. */
#define LOSS_FACTOR_MAX 1e12

enum {
    LEVELS_MAX = 512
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
    double value;
    double cost; /* of the best path whose last stretch has this level */
    size_t start;
} Level;

static double loss_factor(const Search *search, size_t position, double level)
{
    double distance = search->scores[position] - level;
    double factor = 1 + distance * distance * search->inverse_width;
    factor = search->model.degrees_of_freedom == 3 ? factor * factor : factor;
    return factor < LOSS_FACTOR_MAX ? factor : LOSS_FACTOR_MAX;
}

/* `opening` is the cost of cutting at `end` - min_length, or INFINITY where no cut can be. */
static void extend(Search *search, Level *levels, size_t level_count, size_t end, double opening)
{
    size_t start = end - search->model.min_length;
    const Level *best = levels;
    for (Level *level = levels; level < levels + level_count; level++) {
        level->cost *= loss_factor(search, end - 1, level->value);
        double fresh = opening;
        for (size_t i = start; i < end && fresh < level->cost; i++) {
            fresh *= loss_factor(search, i, level->value);
        }
        if (fresh < level->cost) {
            *level = (Level){level->value, fresh, start};
        }
        best = level->cost < best->cost ? level : best;
    }
    search->advances[end] = best->cost;
    search->starts[end] = best->start;
    double inverse_best = 1 / best->cost;
    for (size_t i = 0; i < level_count; i++) {
        levels[i].cost *= inverse_best;
    }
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

GArray *segments_find(const double *scores, size_t count, SegmentModel model)
{
    size_t level_count = MIN(count, LEVELS_MAX);
    g_autofree Level *levels = g_new(Level, level_count);
    for (size_t i = 0; i < level_count; i++) {
        levels[i] = (Level){.value = scores[i * count / level_count], .cost = 1};
    }
    g_autofree double *advances = g_new0(double, count + 1);
    g_autofree size_t *starts = g_new0(size_t, count + 1);
    Search search = {scores, model, 1 / (model.degrees_of_freedom * model.scale * model.scale),
                     advances, starts};
    double penalty_factor = pow((double)count, model.penalty);
    for (size_t end = 1; end <= count; end++) {
        extend(&search, levels, level_count, end, opening_cost(&search, end, penalty_factor));
    }

    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_array_append_val(cuts, count);
    for (size_t end = count; end > 0; end = starts[end]) {
        g_array_prepend_val(cuts, starts[end]);
    }
    return cuts;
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
