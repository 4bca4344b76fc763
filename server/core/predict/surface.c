#include "surface.h"

#include "gemmwatch/stats.h"

#include <math.h>
#include <stdbool.h>

/* Distances are in doublings of a size. These say what else counts for how many. */
#define UNALIGNED_DISTANCE 1.0F /* a size that is no multiple of 8 often takes another kernel */
#define WORK_DISTANCE 0.5       /* of a doubling of the operations, or of the bytes */
#define REGIME_DISTANCE 4.0     /* from all of the time being one cost to none of it */

/* How far apart two shapes' errors stay alike, and the share of an error that is a shape's own. */
#define CORRELATION_DISTANCE 16.0
#define OWN_VARIANCE 0.015

#define COVERAGE 0.9
#define MARGIN_MIN 0.01

/* One shape tells its neighbours to within a factor of about e^2, and n shapes n times better. */
#define MARGIN_OF_ONE_SHAPE 2.0

enum {
    SHAPES_FITTED_MAX = 500,
    SHAPES_LEFT_OUT_MAX = 1000,
    ALIGNMENT = 8,
    HALVINGS = 7, /* of the fit's step, which so ends at about 1% */
};

G_STATIC_ASSERT(2 * SIZES_MAX + 2 + COSTS <= DIMENSIONS);

struct Surface {
    double prices_s[COSTS];
    Point *points;
    double *errors; /* the logarithm of each shape's time over the roofline's */
    guint count;
    double margin_per_deviation;
};

/* The corner is rounded, since arithmetic and memory traffic overlap only in part. */
static double roofline_s(const double *prices_s, const Shape *shape)
{
    double amount_s = prices_s[COST_AMOUNT] * shape->costs[COST_AMOUNT];
    double memory_s = prices_s[COST_MEMORY] * shape->costs[COST_MEMORY];
    return prices_s[COST_FIXED] + sqrt(amount_s * amount_s + memory_s * memory_s);
}

/* Spread over all, and out of step with any grid that they were measured in. */
static guint spread(guint position, guint taken, guint count)
{
    return taken == count ? position : (guint)(fmod(position * (G_SQRT2 - 1), 1) * count);
}

/* Absolute errors, so that a few bad shapes do not govern. */
static double misfit(const double *prices_s, const Shape *shapes, guint count)
{
    double sum = 0;
    for (guint i = 0; i < count; i++) {
        sum += fabs(log(shapes[i].time_s / roofline_s(prices_s, &shapes[i])));
    }
    return sum;
}

static bool try_price(double *prices_s, int cost, double price_s, const Shape *shapes, guint count,
                      double *least)
{
    double before_s = prices_s[cost];
    prices_s[cost] = price_s;
    double tried = misfit(prices_s, shapes, count);
    bool is_better = tried < *least * (1 - 1e-4);
    prices_s[cost] = is_better ? price_s : before_s;
    *least = is_better ? tried : *least;
    return is_better;
}

/*
 * A compass search from the best rates seen. A cost that the shapes say little about stays near
 * that rate, and so is never taken to be free.
 */
static void fit_prices(double *prices_s, const Shape *all, guint all_count)
{
    guint count = MIN(all_count, SHAPES_FITTED_MAX);
    g_autofree Shape *shapes = g_new(Shape, count);
    double best_s[COSTS] = {INFINITY, INFINITY, INFINITY};
    for (guint i = 0; i < count; i++) {
        shapes[i] = all[spread(i, count, all_count)];
        for (int cost = 0; cost < COSTS; cost++) {
            best_s[cost] = fmin(best_s[cost], shapes[i].time_s / shapes[i].costs[cost]);
        }
    }
    for (int cost = 0; cost < COSTS; cost++) {
        best_s[cost] = isfinite(best_s[cost]) ? best_s[cost] : 0;
        prices_s[cost] = best_s[cost] / 2;
    }
    double least = misfit(prices_s, shapes, count);
    for (int halving = 0; halving < HALVINGS;) {
        bool has_moved = false;
        for (int move = 0; move < 2 * COSTS; move++) {
            int cost = move / 2;
            double price_s = prices_s[cost] * exp2(ldexp(move % 2 ? -1 : 1, -halving));
            has_moved |= (cost == COST_FIXED || price_s >= best_s[cost] / 4) &&
                         try_price(prices_s, cost, price_s, shapes, count, &least);
        }
        halving += !has_moved;
    }
}

static Point point_of(const Surface *surface, const Shape *shape)
{
    Point point = {0};
    float *next = point.at;
    for (int i = 0; i < SIZES_MAX; i++) {
        double size = shape->sizes[i];
        *next++ = (float)log2(fmax(size, 1));
        *next++ = size > 2 * ALIGNMENT && (gint64)size % ALIGNMENT != 0 ? UNALIGNED_DISTANCE : 0;
    }
    *next++ = (float)(WORK_DISTANCE * log2(1 + shape->costs[COST_AMOUNT]));
    *next++ = (float)(WORK_DISTANCE * log2(1 + shape->costs[COST_MEMORY]));
    double time_s = roofline_s(surface->prices_s, shape);
    for (int cost = 0; cost < COSTS; cost++) {
        *next++ = (float)(REGIME_DISTANCE * surface->prices_s[cost] * shape->costs[cost] / time_s);
    }
    return point;
}

static double correlation(float squared_distance)
{
    return expf(-sqrtf(squared_distance) / (float)CORRELATION_DISTANCE);
}

static double dot(const double *left, const double *right, guint count)
{
    double sum = 0;
    for (guint i = 0; i < count; i++) {
        sum += left[i] * right[i];
    }
    return sum;
}

/*
 * Kriging: the mean and deviation of a Gaussian process, given the neighbours' errors. Each row of
 * the Cholesky factor is applied to those errors, and to the target's correlations, as it is made.
 */
static double expected_error(const Surface *surface, const Neighbours *near, double *deviation)
{
    double factor[NEIGHBOURS_MAX][NEIGHBOURS_MAX];
    double errors[NEIGHBOURS_MAX];
    double weights[NEIGHBOURS_MAX];
    for (guint i = 0; i < near->count; i++) {
        double *row = factor[i];
        for (guint j = 0; j < i; j++) {
            double shared = correlation(points_squared_distance(near->points[i], near->points[j]));
            row[j] = (shared - dot(row, factor[j], j)) / factor[j][j];
        }
        row[i] = sqrt(1 + OWN_VARIANCE - dot(row, row, i));
        errors[i] = (surface->errors[near->points[i]->number] - dot(row, errors, i)) / row[i];
        weights[i] = (correlation(near->squared_distances[i]) - dot(row, weights, i)) / row[i];
    }
    double roughness = dot(errors, errors, near->count) / MAX(near->count, 1);
    double unexplained = 1 + OWN_VARIANCE - dot(weights, weights, near->count);
    *deviation = sqrt(unexplained * (roughness + MARGIN_MIN * MARGIN_MIN));
    return dot(weights, errors, near->count);
}

/* Each shape is predicted without itself, and the margin is what would have covered 90% of them. */
static double calibrate_margin(const Surface *surface)
{
    guint count = MIN(surface->count, SHAPES_LEFT_OUT_MAX);
    g_autofree double *misses = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        const Point *point = &surface->points[spread(i, count, surface->count)];
        Neighbours near = neighbours_find(surface->points, surface->count, point);
        double deviation = 0;
        double error = expected_error(surface, &near, &deviation);
        misses[i] = fabs(error - surface->errors[point->number]) / deviation;
    }
    stats_sort(misses, count);

    /* The roofline saw them all, which flatters a fit of few. */
    double flattery = 1 + (double)COSTS / count;
    return flattery * misses[MIN((guint)ceil(COVERAGE * (count + 1)), count) - 1];
}

Surface *surface_fit(const Shape *shapes, guint count)
{
    Surface *surface = g_new(Surface, 1);
    *surface =
        (Surface){.points = g_new(Point, count), .errors = g_new(double, count), .count = count};
    fit_prices(surface->prices_s, shapes, count);
    for (guint i = 0; i < count; i++) {
        surface->points[i] = point_of(surface, &shapes[i]);
        surface->points[i].number = i;
        surface->errors[i] = log(shapes[i].time_s / roofline_s(surface->prices_s, &shapes[i]));
    }
    neighbours_arrange(surface->points, count);
    surface->margin_per_deviation = calibrate_margin(surface);
    return surface;
}

void surface_free(Surface *surface)
{
    g_free(surface->points);
    g_free(surface->errors);
    g_free(surface);
}

SurfacePoint surface_at(const Surface *surface, const Shape *shape)
{
    Point point = point_of(surface, shape);
    SurfacePoint found = {.nearest = neighbours_find(surface->points, surface->count, &point)};
    double deviation = 0;
    double error = expected_error(surface, &found.nearest, &deviation);
    found.time_s = roofline_s(surface->prices_s, shape) * exp(error);
    found.margin = fmax(deviation * surface->margin_per_deviation,
                        fmax(MARGIN_MIN, MARGIN_OF_ONE_SHAPE / surface->count));
    for (Cost cost = 0; cost < COSTS; cost++) {
        if (surface->prices_s[cost] * shape->costs[cost] >
            surface->prices_s[found.largest] * shape->costs[found.largest]) {
            found.largest = cost;
        }
    }
    return found;
}
