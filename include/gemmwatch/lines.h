/* Straight lines through points whose y is above zero, and whose x rises. */
#ifndef GEMMWATCH_LINES_H
#define GEMMWATCH_LINES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LINE_MIN_POINTS = 3,
    SEGMENTS_MAX = 2,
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
    double squared_error; /* relative, summed over the points */
} Segments;

/* These need LINE_MIN_POINTS. Ordinary least squares gives one line, which the largest y govern. */
Segments segments_fit_ordinary(const Point *points, size_t count);

/* The least relative error, with a second line only where one fits badly. No slope is negative. */
Segments segments_fit_relative(const Point *points, size_t count);

double segments_at(const Segments *segments, double x);

/* The position of the one point that most clearly leaves the course of the rest, or else -1. */
long segments_find_outlier(const Point *points, size_t count);

#endif
