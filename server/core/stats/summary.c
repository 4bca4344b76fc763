#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Up to here, insertion beats qsort's calls through a pointer. */
enum {
    INSERTION_SORT_MAX = 64
};

static int ascending(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

static double *sorted_copy(const double *values, size_t count)
{
    double *sorted = g_memdup2(values, count * sizeof *values);
    if (count > INSERTION_SORT_MAX) {
        qsort(sorted, count, sizeof *sorted, ascending);
        return sorted;
    }
    for (size_t i = 1; i < count; i++) {
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > values[i]; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = values[i];
    }
    return sorted;
}

void stats_middle(const double *values, size_t count, double *lower, double *upper)
{
    g_autofree double *sorted = sorted_copy(values, count);
    *lower = count > 0 ? sorted[(count - 1) / 2] : NAN;
    *upper = count > 0 ? sorted[count / 2] : NAN;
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
    g_autofree double *sorted = sorted_copy(values, count);
    return count > 0 ? sorted[lround(share * (double)(count - 1))] : NAN;
}

double stats_midmean(const double *values, size_t count)
{
    g_autofree double *sorted = sorted_copy(values, count);
    Mean mean = {0};
    for (size_t i = (count + 2) / 4; i + (count + 2) / 4 < count; i++) {
        mean_add(&mean, sorted[i]);
    }
    return mean.count > 0 ? mean_value(&mean) : stats_median(values, count);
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
