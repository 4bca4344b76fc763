/* What earlier runs measured, in commit order, and the steps in it. */
#ifndef GEMMWATCH_HISTORY_H
#define GEMMWATCH_HISTORY_H

#include "gemmwatch/selector.h"

/* "gpu-07 device 3", or "gpu-07 + gpu-08". */
char *run_describe_place(const Run *run);

/* The names in `env`, borrowed, whose values differ. None if either has no env, or is NULL. */
GPtrArray *run_env_changes(const Run *before, const Run *after);

typedef struct {
    GPtrArray *runs; /* Run *, oldest first, without their results */
    guint depth;     /* the most runs that share their cases: about how many points a case has */
    bool is_one_node;

    /* A Result for each case and config. Its sample i is the figure of run i, or NAN. */
    GPtrArray *series;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Of the run, or else of the first run of `commit`, which may be NULL. -1 if neither is there. */
int history_position(const History *history, int64_t run_id, const char *commit);

/* Whether it has a case of the run, under a config that the selector lets through. */
bool history_overlaps(const History *history, const Selector *selector, const Run *run);

/*
 * One such Result for each case, with the best of the configs that the selector lets through.
 * `configs` maps case keys to the config that matters most. Either may be NULL.
 */
GPtrArray *history_best_series(const History *history, const Selector *selector,
                               GHashTable *configs);

/*
 * Puts runs, given in order of time, in order of commit: each after the runs of its ancestors.
 * `ancestors` maps a commit to the nearest of its ancestors that has a run here.
 */
void history_order_runs(GPtrArray *runs, GHashTable *ancestors);

/* A change of level between two runs of a history. */
typedef struct {
    const Result *series;
    guint last_before;
    guint first_after;
    double before; /* the levels, in the series' unit */
    double after;
    bool is_worse;
    bool is_clear; /* so far beyond the noise that its place is certain */
} Step;

/*
 * Appends the series' change points, and a worsening too recent to be one: its last two or more
 * runs all beyond the noise of those before, for one of `case_count` cases.
 */
void history_find_steps(const Result *series, size_t case_count, GArray *steps);

/* Whether the latest runs, from `first_after` on, are back at the level `before`. */
bool history_is_restored(const Result *series, guint first_after, double before, double after);

/* "all 12 cases with groups=1, pass=grad_b": what the `moved` share, out of `all`. Both hold Case
 * *. */
char *cases_describe_shared(const GPtrArray *moved, const GPtrArray *all);

#endif
