/* Straight lines through points whose x is above zero, and rises. */
#ifndef GEMMWATCH_LINES_H
#define GEMMWATCH_LINES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LINE_MIN_POINTS = 3,
    SEGMENTS_MAX = 8,
};

typedef struct {
    double x;
    double y;
} Point;

typedef struct {
    double intercept;
    double slope;
    double first_x; /* of the points that it was fitted to */
    double last_x;
} Line;

typedef struct {
    Line lines[SEGMENTS_MAX];
    size_t count;
    double squared_error; /* summed over the points */
} Segments;

/* Ordinary least squares: one line, which the largest y govern. Lines need LINE_MIN_POINTS. */
Segments segments_fit_ordinary(const Point *points, size_t count);

/*
 * The least relative error, in as many lines as the points bear out. Each y must be above zero, and
 * no slope or intercept is negative.
 */
Segments segments_fit_relative(const Point *points, size_t count);

/* Level lines, each of which must save `penalty` in squared error. One point is enough. */
Segments segments_fit_levels(const Point *points, size_t count, double penalty);

double line_at(const Line *line, double x);

/* Between two lines, it runs straight from the end of one to the start of the next. */
double segments_at(const Segments *segments, double x);

/* The position of the one point that most clearly leaves the course of the rest, or else -1. */
long segments_find_outlier(const Point *points, size_t count);

#endif
