/* Summaries of arrays of numbers. Each gives NAN when there is nothing to summarise. */
#ifndef GEMMWATCH_STATS_H
#define GEMMWATCH_STATS_H

#include <stddef.h>

double stats_median(const double *values, size_t count);

/* A running arithmetic mean, zeroed to start. NAN is an absent value and is passed over. */
typedef struct {
    double sum;
    size_t count;
} Mean;

void mean_add(Mean *mean, double value);
double mean_value(const Mean *mean);

#endif
