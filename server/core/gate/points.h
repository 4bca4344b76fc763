/* A series as scores, with its gaps closed. */
#ifndef CORE_GATE_POINTS_H
#define CORE_GATE_POINTS_H

#include "gemmwatch/steps.h"

typedef struct {
    const Series *series;
    double *scores;
    guint *positions; /* among the runs */
    guint count;
    double scale; /* of the noise */
} Points;

/* Of the first `run_count` runs. `is_used` picks among them, and may be NULL. */
Points points_of(const Series *series, guint run_count, const bool *is_used);
void points_clear(Points *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Points, points_clear)

/* How many points come before the run at `position`. */
guint points_before(const Points *points, guint position);

/* The median score from `start` up to `end`, or NAN if there is none. */
double points_level(const Points *points, guint start, guint end);

typedef struct {
    guint cut;   /* the first point that is off the level */
    double gain; /* the sum of squares that this explains, in squared scales */
} Fit;

/* The best fit to a stretch of a level that turns into a ramp, or else of a step. */
Fit points_fit(const Points *points, guint start, guint end, bool is_ramp);

/* The same as series_find_steps. */
void points_find_steps(const Points *points, size_t series_count, GArray *steps);

#endif
