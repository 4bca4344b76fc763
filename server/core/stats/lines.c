#include "gemmwatch/lines.h"

#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* A second line must mend an error of this size, and leave at most this share of the squares. */
#define BAD_FIT_ERROR 0.05
#define SECOND_LINE_SHARE 0.5

/* An outlier is this far, as a logarithm, from its neighbours and from the others' fit. */
#define OUTLIER_DISTANCE 0.25
#define OUTLIER_TYPICAL_ERRORS 6

enum {
    OUTLIER_MIN_POINTS = 6,
    OUTLIERS_TRIED = 16,
};

/* Weighted, and updated about the means, since sums of squares of byte counts would lose digits. */
typedef struct {
    double weight;
    double mean_x;
    double mean_y;
    double xx;
    double xy;
    double yy;
} Moments;

static void moments_add(Moments *moments, Point point, double weight)
{
    double dx = point.x - moments->mean_x;
    double dy = point.y - moments->mean_y;
    double cross_weight = weight * moments->weight / (moments->weight + weight);
    moments->weight += weight;
    moments->mean_x += dx * weight / moments->weight;
    moments->mean_y += dy * weight / moments->weight;
    moments->xx += cross_weight * dx * dx;
    moments->xy += cross_weight * dx * dy;
    moments->yy += cross_weight * dy * dy;
}

static Line line_with_slope(const Moments *moments, double slope, const Point *first,
                            const Point *last)
{
    return (Line){moments->mean_y - slope * moments->mean_x, slope, first->x, last->x};
}

Segments segments_fit_ordinary(const Point *points, size_t count)
{
    Moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        moments_add(&moments, points[i], 1);
    }
    return (Segments){
        {line_with_slope(&moments, moments.xy / moments.xx, points, &points[count - 1])}, 1, NAN};
}

static double rising_slope(const Moments *moments)
{
    return fmax(0, moments->xy / moments->xx);
}

static double squared_error(const Moments *moments)
{
    return moments->yy - rising_slope(moments) * moments->xy;
}

static double worst_error(const Segments *segments, const Point *points, size_t count)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = fmax(worst, fabs(segments_at(segments, points[i].x) / points[i].y - 1));
    }
    return worst;
}

Segments segments_fit_relative(const Point *points, size_t count)
{
    const Point *last = &points[count - 1];
    g_autofree Moments *tails = g_new0(Moments, count + 1);
    for (size_t i = count; i-- > 0;) {
        tails[i] = tails[i + 1];
        moments_add(&tails[i], points[i], 1 / (points[i].y * points[i].y));
    }
    Segments best = {
        {line_with_slope(tails, rising_slope(tails), points, last)}, 1, squared_error(tails)};
    if (worst_error(&best, points, count) <= BAD_FIT_ERROR) {
        return best;
    }

    double to_beat = SECOND_LINE_SHARE * best.squared_error;
    Moments head = {0};
    for (size_t cut = 1; cut + LINE_MIN_POINTS <= count; cut++) {
        const Point *before = &points[cut - 1];
        const Moments *tail = &tails[cut];
        moments_add(&head, *before, 1 / (before->y * before->y));
        double error = squared_error(&head) + squared_error(tail);
        if (cut >= LINE_MIN_POINTS && error < to_beat) {
            to_beat = error;
            best = (Segments){{line_with_slope(&head, rising_slope(&head), points, before),
                               line_with_slope(tail, rising_slope(tail), &points[cut], last)},
                              2,
                              error};
        }
    }
    return best;
}

double segments_at(const Segments *segments, double x)
{
    const Line *line = &segments->lines[segments->count > 1 && x >= segments->lines[1].first_x];
    return line->intercept + line->slope * x;
}

static double distance(double y, double expected)
{
    return expected > 0 ? fabs(log(y / expected)) : INFINITY;
}

/* The first point has only the level of the next to go by, since a slope says little down there. */
static double distance_from_neighbours(const Point *points, size_t count, size_t position)
{
    if (position == 0) {
        return fmax(0, log(points[0].y / points[1].y));
    }
    const Point *left = &points[position + 1 < count ? position - 1 : position - 2];
    const Point *right = &points[position + 1 < count ? position + 1 : position - 1];
    double share = (points[position].x - left->x) / (right->x - left->x);
    return distance(points[position].y, left->y + share * (right->y - left->y));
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
    if (fit.count > 1 && point.x > fit.lines[0].last_x && point.x < fit.lines[1].first_x) {
        own = fmin(own, distance(point.y, fit.lines[1].intercept + fit.lines[1].slope * point.x));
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
