#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

double stats_median(const double *values, size_t count)
{
    if (count == 0) {
        return NAN;
    }
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, ascending);
    size_t middle = count / 2;
    return count % 2 == 1 ? sorted[middle] : sorted[middle - 1] / 2 + sorted[middle] / 2;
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
