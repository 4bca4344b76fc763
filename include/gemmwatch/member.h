/* A member is one node or device that measured the candidate. Each is judged on its own past. */
#ifndef GEMMWATCH_MEMBER_H
#define GEMMWATCH_MEMBER_H

#include "gemmwatch/coverage.h"
#include "gemmwatch/noise.h"

/* Some runs of a history, as points. */
typedef struct {
    GArray *rows;     /* guint: their positions */
    guint *points;    /* of each row */
    guint *last_rows; /* of each point */
    guint point_count;
} Timeline;

/* A series on a timeline. */
typedef struct {
    const Timeline *timeline;
    double *values; /* one for each point, NAN in gaps */
    double *scores;
    guint count;       /* of the values that are there */
    bool reaches_zero; /* it then has no scores and no noise */
    Noise noise;
    double level; /* in the series' unit */
} Past;

typedef struct {
    const Run *run;  /* its newest */
    GPtrArray *runs; /* borrowed: those of its stream, and their reruns wherever they were made */
    const History *history; /* may be NULL, and the rest is then empty */
    Timeline own;      /* with a further point for each later commit that only its peers measured */
    GArray *stand_ins; /* those peers' runs */
    Timeline pooled;   /* with its peers' runs, for series that have too few of its own */
    Coverage *coverage; /* for each series */
    GHashTable *pasts;
} Member;

/*
 * The members of a side's `runs`, the newest first. `reruns` are further runs of the commit: they
 * add to those members' evidence, and make no new ones.
 */
GPtrArray *members_new(const History *history, const GPtrArray *runs, const GPtrArray *reruns,
                       const Removals *removals);

/*
 * The past of one configuration among a case's `configs`, or with `takes_best` of the best of them
 * at each point. NULL if it has no figure in the unit of `result`. The member keeps it.
 */
const Past *member_past(Member *member, const GPtrArray *configs, const Result *result,
                        bool takes_best);

#endif
