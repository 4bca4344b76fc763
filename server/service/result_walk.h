/*
 * Goes through the results of any number of runs, newest run first, in bounded memory. It holds no
 * connection between steps, so whoever takes the results may be as slow as they like.
 */
#ifndef SERVER_SERVICE_RESULT_WALK_H
#define SERVER_SERVICE_RESULT_WALK_H

#include "gemmwatch/device.h"
#include "store/runs.h"

typedef struct {
    Selector *selector; /* only its terms about runs apply */
    int64_t since_us;   /* or RUN_TIME_NONE */
    int64_t run_limit;
    int64_t last_run_id; /* runs that were stored after this one are passed over */
} RunRange;

/* What a step came to. It lasts until the next. */
typedef struct {
    const RunListing *listing; /* set on arrival at a run, and with each of its results */
    const Device *profile;
    const Result *result; /* NULL on arrival, and after a step that only asked the database */
    bool is_done;
} WalkStep;

typedef struct ResultWalk ResultWalk;

/* The pool and the range must outlive the walk. */
ResultWalk *result_walk_new(DbPool *pool, const RunRange *range);
void result_walk_free(ResultWalk *walk);

bool result_walk_step(ResultWalk *walk, WalkStep *step, GError **error);

/* Leaves the run at which it has just arrived unread. */
void result_walk_skip_run(ResultWalk *walk);

#endif
