/* The plainest timing that is fair: a warm-up, then the median of some batches. */
#ifndef TESTS_BENCH_BARE_H
#define TESTS_BENCH_BARE_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 21
};

static inline double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline int by_size(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static inline double median_call_s(double (*time_calls)(long count))
{
    long count = 1;
    time_calls(count);
    while (time_calls(count) < 0.01) {
        count *= 2;
    }
    double calls_s[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        calls_s[i] = time_calls(count) / (double)count;
    }
    qsort(calls_s, BATCHES, sizeof *calls_s, by_size);
    return calls_s[BATCHES / 2];
}

#endif
