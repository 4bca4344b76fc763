/* Cuts a series into stretches that each keep one level. */
#ifndef CORE_STATS_SEGMENTS_H
#define CORE_STATS_SEGMENTS_H

#include <glib.h>
#include <stdbool.h>

enum {
    SEGMENT_MIN_LENGTH_MAX = 7
};

typedef struct {
    double scale;
    int degrees_of_freedom; /* of the Student-t loss: 1 or 3, whose tails both forgive outliers */
    double penalty;         /* for each cut, times the logarithm of the series' length */
    size_t min_length;
} SegmentModel;

/* The cuts (size_t) of least total cost, after 0 and before `count`, with both of those. */
GArray *segments_find(const double *scores, size_t count, SegmentModel model);

/* Its two halves: a quick proof that no cut pays, which may fail to find one, and the search. */
bool segments_is_surely_one(const double *scores, size_t count, SegmentModel model);
GArray *segments_search(const double *scores, size_t count, SegmentModel model);

/* The median of the stretch that ends at cut number `end`. */
double segments_level(const double *scores, const GArray *cuts, guint end);

/* Each score less its stretch's level. */
double *segments_residuals(const double *scores, const GArray *cuts);

/* A scale from the differences between neighbours, which a step disturbs only once. */
double scale_from_neighbours(const double *scores, size_t count);

#endif
