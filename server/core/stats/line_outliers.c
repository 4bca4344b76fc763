/* A point that leaves the course of the others, as against a bend or a step in that course. */
#include "gemmwatch/lines.h"

#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* An outlier is this far, as a logarithm, from its neighbours and from the others' fit. */
#define OUTLIER_DISTANCE 0.25
#define OUTLIER_TYPICAL_ERRORS 6

enum {
    OUTLIER_MIN_POINTS = 6,
    OUTLIERS_TRIED = 16,
};

static double distance(double y, double expected)
{
    return expected > 0 ? fabs(log(y / expected)) : INFINITY;
}

/* Whether y had begun to outgrow x before the last point, which then only carries that on. */
static bool is_steepening(const Point *points, size_t count)
{
    double least = INFINITY;
    for (size_t i = 0; i + 2 < count; i++) {
        least = fmin(least, points[i].y / points[i].x);
    }
    return log(points[count - 2].y / points[count - 2].x / least) > OUTLIER_DISTANCE;
}

/* The first point has only the level of the next to go by, since a slope says little down there. */
static double distance_from_neighbours(const Point *points, size_t count, size_t position)
{
    if (position == 0) {
        return fmax(0, log(points[0].y / points[1].y));
    }
    if (position + 1 == count && is_steepening(points, count)) {
        return 0;
    }
    const Point *left = &points[position + 1 < count ? position - 1 : position - 2];
    const Point *right = &points[position + 1 < count ? position + 1 : position - 1];
    double share = (points[position].x - left->x) / (right->x - left->x);
    double log_share = log(points[position].x / left->x) / log(right->x / left->x);

    /* A power of x, such as a link that slows under load follows, is a course as well. */
    return fmin(distance(points[position].y, left->y + share * (right->y - left->y)),
                distance(points[position].y, left->y * pow(right->y / left->y, log_share)));
}

/* The squared error of the others' fit, or INFINITY if the point is near enough to that fit. */
static double error_without(const Point *points, size_t count, size_t position)
{
    g_autofree Point *others = g_memdup2(points, count * sizeof *points);
    memmove(&others[position], &others[position + 1], (count - position - 1) * sizeof *others);
    Segments fit = segments_fit_relative(others, count - 1);
    g_autofree double *distances = g_new(double, count - 1);
    for (size_t i = 0; i + 1 < count; i++) {
        distances[i] = distance(others[i].y, segments_at(&fit, others[i].x));
    }

    /* Between two lines, it may belong to either. */
    Point point = points[position];
    double own = distance(point.y, segments_at(&fit, point.x));
    for (size_t i = 1; i < fit.count; i++) {
        if (point.x > fit.lines[i - 1].last_x && point.x < fit.lines[i].first_x) {
            own = fmin(own, fmin(distance(point.y, line_at(&fit.lines[i - 1], point.x)),
                                 distance(point.y, line_at(&fit.lines[i], point.x))));
        }
    }
    return own > fmax(OUTLIER_DISTANCE, OUTLIER_TYPICAL_ERRORS * stats_median(distances, count - 1))
               ? fit.squared_error
               : INFINITY;
}

/* An outlier makes its neighbours look odd too, so the one whose absence helps most is taken. */
long segments_find_outlier(const Point *points, size_t count)
{
    if (count < OUTLIER_MIN_POINTS) {
        return -1;
    }
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        distances[i] = distance_from_neighbours(points, count, i);
    }
    long outlier = -1;
    double least_error = INFINITY;
    for (int tries = 0; tries < OUTLIERS_TRIED; tries++) {
        size_t furthest = 0;
        for (size_t i = 1; i < count; i++) {
            furthest = distances[i] > distances[furthest] ? i : furthest;
        }
        if (distances[furthest] <= OUTLIER_DISTANCE) {
            break;
        }
        distances[furthest] = 0;
        double error = error_without(points, count, furthest);
        if (error < least_error) {
            least_error = error;
            outlier = (long)furthest;
        }
    }
    return outlier;
}
