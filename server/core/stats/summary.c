#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    SELECT_ROUNDS_MAX = 100 /* far more than any but a contrived order needs */
};

static int ascending(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

void stats_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

/* Moves those below the pivot (or not above it) to the front, and counts them. It has no branch
 * on the values, since a mispredicted one costs more than the swap. */
static size_t partition(double *values, size_t count, double pivot, bool takes_equal)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[taken];
        values[taken] = value;
        taken += takes_equal ? !(pivot < value) : value < pivot;
    }
    return taken;
}

/* A copy with the value of this rank in its place, and no larger one before it. */
static double *ranked_copy(const double *values, size_t count, size_t rank)
{
    double *copy = g_memdup2(values, count * sizeof *values);
    size_t start = 0;
    size_t end = count;
    for (int round = 0; end - start > 1 && round < SELECT_ROUNDS_MAX; round++) {
        double first = copy[start];
        double last = copy[end - 1];
        double middle = copy[start + (end - start) / 2];
        double pivot = MAX(MIN(first, last), MIN(MAX(first, last), middle));
        size_t split = start + partition(copy + start, end - start, pivot, false);
        if (split == start) {
            split += partition(copy + start, end - start, pivot, true);
            end = rank < split ? start : end;
        }
        *(rank < split ? &end : &start) = MIN(split, end);
    }
    if (end - start > 1) {
        stats_sort(copy + start, end - start);
    }
    return copy;
}

void stats_middle(const double *values, size_t count, double *lower, double *upper)
{
    if (count == 0) {
        *lower = *upper = NAN;
        return;
    }
    g_autofree double *ranked = ranked_copy(values, count, count / 2);
    *upper = ranked[count / 2];
    double below = ranked[(count - 1) / 2];
    for (size_t i = 0; count % 2 == 0 && i < count / 2; i++) {
        below = MAX(below, ranked[i]);
    }
    *lower = below;
}

double stats_median(const double *values, size_t count)
{
    double lower = 0;
    double upper = 0;
    stats_middle(values, count, &lower, &upper);
    return lower / 2 + upper / 2;
}

double stats_deviation(const double *values, size_t count)
{
    double median = stats_median(values, count);
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        distances[i] = fabs(values[i] - median);
    }
    return stats_median(distances, count) / NORMAL_MEDIAN_DEVIATION;
}

double stats_quantile(const double *values, size_t count, double share)
{
    if (count == 0) {
        return NAN;
    }
    size_t rank = (size_t)lround(share * (double)(count - 1));
    g_autofree double *ranked = ranked_copy(values, count, rank);
    return ranked[rank];
}

double stats_midmean(const double *values, size_t count)
{
    size_t dropped = (count + 2) / 4; /* at each end */
    if (count <= 2 * dropped) {
        return stats_median(values, count);
    }
    size_t kept = count - 2 * dropped;
    g_autofree double *upper = ranked_copy(values, count, dropped);
    g_autofree double *middle = ranked_copy(upper + dropped, count - dropped, kept - 1);
    Mean mean = {0};
    for (size_t i = 0; i < kept; i++) {
        mean_add(&mean, middle[i]);
    }
    return mean_value(&mean);
}

size_t stats_keep_present(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            values[kept++] = values[i];
        }
    }
    return kept;
}

void mean_add(Mean *mean, double value)
{
    if (!isnan(value)) {
        mean->sum += value;
        mean->count++;
    }
}

double mean_value(const Mean *mean)
{
    return mean->count > 0 ? mean->sum / (double)mean->count : NAN;
}
