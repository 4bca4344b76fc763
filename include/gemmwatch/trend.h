/* A history as a chart shows it: one figure for each run, for a case or for a whole suite. */
#ifndef GEMMWATCH_TREND_H
#define GEMMWATCH_TREND_H

#include "gemmwatch/compare.h"

typedef struct {
    const Run *run; /* of a commit in shards, the last */
    guint position; /* on the axis that the lines share */
    double value;
} TrendPoint;

/* Points between two steps. */
typedef struct {
    guint first;
    guint last;
    double level;
    double low; /* how far noise takes one run; NAN with too few points to tell */
    double high;
} TrendStretch;

typedef struct {
    char *name;       /* what sets it apart from the other lines, or NULL */
    History *history; /* its series are those of the trend's cases */
    GPtrArray *best;  /* Result *: each case's best config in each run */
    GArray *points;   /* TrendPoint */
    GArray *stretches;
} TrendLine;

typedef struct {
    Result *single;   /* the one case, for its name and unit; NULL for an index of many */
    GPtrArray *cases; /* Result *, without samples. A single bwd may be its two gradients */
    GPtrArray *lines; /* TrendLine *; an index is relative to the first */
    bool has_older;   /* runs were left out */
} Trend;

/* Of the candidate's cases in a computed comparison, or of the one that its selector names in full.
 */
Trend *trend_new(const Comparison *comparison);
void trend_free(Trend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trend, trend_free)

/* The caller then fills in the line's history. */
TrendLine *trend_add_line(Trend *trend, const char *name);

/* Drops the lines that have no figure. `order` holds every line's runs, in order of commit. */
void trend_compute(Trend *trend, const GPtrArray *order);

/* What GET /api/history answers. */
cJSON *trend_to_json(const Trend *trend);

#endif
