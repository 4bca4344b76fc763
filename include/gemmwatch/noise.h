/*
 * What a series of measurements says about its next value, and where its level has changed.
 * docs/gate.md explains the method.
 *
 * Values here are scores: logarithms, signed so that higher is worse. A difference of 0.01 is thus
 * 1%, in any unit. Series run from oldest to newest and have no gaps.
 */
#ifndef GEMMWATCH_NOISE_H
#define GEMMWATCH_NOISE_H

#include <glib.h>
#include <stdbool.h>

enum {
    HISTORY_MIN_POINTS = 5,      /* with fewer, the noise cannot be told from the history */
    HISTORY_SETTLED_POINTS = 20, /* with fewer, bounds are widened */
    HISTORY_USED_POINTS = 50,
    CHANGE_MIN_POINTS = 7, /* on each side of a change point */
};

/* With a history, no smaller change is reported unless a threshold asks for it. */
#define SMALLEST_CHANGE_DEFAULT 0.012

/* NAN unless the value is above zero. */
double score_of(double value, bool higher_is_better);
double score_to_value(double score, bool higher_is_better);

typedef struct {
    size_t count;
    double level; /* since the last step */
    double scale; /* like a standard deviation, but blind to outliers and steps */

    /* How far each way noise usually takes one run, and the furthest that it has. */
    double reach_worse;
    double reach_better;
    double record_worse;
    double record_better;

    /* The same as the reach, but leaving out what is rare. */
    double common_worse;
    double common_better;
} Noise;

/* Needs at least one value. */
Noise noise_of(const double *scores, size_t count);

/* How far above (or below) the level one run must lie to be more than noise, among so many cases.
 */
double noise_bound(const Noise *noise, bool is_worse, double case_count);

/* The same without regard to rare spikes, for when several runs agree. */
double noise_common_bound(const Noise *noise, bool is_worse, double case_count);

/* Quickly, a score below which none can be over the level by noise_bound. */
double noise_lowest_limit(const double *scores, size_t count, double case_count);

/* The position (size_t) of the first point after each lasting change of level. */
GArray *change_points(const double *scores, size_t count);

#endif
