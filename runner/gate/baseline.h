/* The baseline's side: its commit in a worktree, with the command turned to run there. */
#ifndef RUNNER_GATE_BASELINE_H
#define RUNNER_GATE_BASELINE_H

#include "bench.h"

/* Fills `baseline` in after `candidate`, and checks `commit` out. It builds nothing. */
bool baseline_check_out(const Checkout *checkout, const Bench *candidate, const char *commit,
                        Bench *baseline, GError **error);

/* Points its paths into the user's tree at the worktree. A build adds files, so call it again. */
void baseline_redirect(const Checkout *checkout, Bench *baseline);

/* changes.c: which of the files that differ between the sides the baseline ever opens. */
typedef struct Watch Watch;

Watch *watch_changes(const Checkout *checkout, const Bench *baseline);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* After a build and a run: why both sides seem to run the same code, or NULL. */
char *watch_why_same_code(const Watch *watch, const Bench *baseline);

#endif
