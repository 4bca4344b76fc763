/* Summaries of arrays of numbers. Each gives NAN when there is nothing to summarise. */
#ifndef GEMMWATCH_STATS_H
#define GEMMWATCH_STATS_H

#include <stddef.h>

/* The median absolute deviation of a standard normal value. */
#define NORMAL_MEDIAN_DEVIATION 0.6745

/* In place, least first. No value may be NAN. */
void stats_sort(double *values, size_t count);

double stats_median(const double *values, size_t count);

/* The two values that the median lies between; for an odd count, both are the median. */
void stats_middle(const double *values, size_t count, double *lower, double *upper);

/* The median absolute deviation, scaled to equal the standard deviation of normal values. */
double stats_deviation(const double *values, size_t count);

/* The value nearest to that share of the way from the least to the greatest. */
double stats_quantile(const double *values, size_t count, double share);

/* The mean of the middle half. */
double stats_midmean(const double *values, size_t count);

/* The mean of all but the `trimmed` least and greatest values, and its standard error. */
double stats_trimmed_mean(const double *values, size_t count, size_t trimmed, double *error);

/* The value that Student's t, with so many degrees of freedom, exceeds with a chance of `tail`. */
double stats_t_quantile(double tail, size_t freedom);

/* Moves the values that are not NAN to the front, and gives how many they are. */
size_t stats_keep_present(double *values, size_t count);

/* A running arithmetic mean, zeroed to start. NAN is an absent value and is passed over. */
typedef struct {
    double sum;
    size_t count;
} Mean;

void mean_add(Mean *mean, double value);
double mean_value(const Mean *mean);

#endif
