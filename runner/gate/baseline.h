/* The baseline's side: its commit in a worktree, with the command turned to run there. */
#ifndef RUNNER_GATE_BASELINE_H
#define RUNNER_GATE_BASELINE_H

#include "bench.h"

typedef struct {
    const Checkout *checkout;
    const Bench *candidate;
    Bench *baseline;
} Sides;

/* worktree.c: fills the baseline in after the candidate, and checks `commit` out. */
bool sides_check_out_baseline(const Sides *sides, const char *commit, GError **error);

typedef enum {
    FOR_BUILD, /* a path that is not there yet is turned too, since the build may write to it */
    FOR_RUN,
} Purpose;

/* paths.c: gives the baseline the candidate's words and variables, with paths turned to its tree.
 */
void sides_turn_paths(const Sides *sides, Purpose purpose);

/*
 * same_code.c: if both sides load one copy of the code, they always pass. So it watches what the
 * baseline opens. Each step fails where there is proof of that.
 */
typedef struct Watch Watch;

Watch *watch_before_build(const Sides *sides, GError **error);
bool watch_before_run(Watch *watch, GError **error);

/* Sets `*doubt` where there is only a sign of it. */
bool watch_after_run(Watch *watch, char **doubt, GError **error);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

#endif
