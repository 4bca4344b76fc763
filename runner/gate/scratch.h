/* A temporary directory that is removed however we end, with the worktree that it may hold. */
#ifndef RUNNER_GATE_SCRATCH_H
#define RUNNER_GATE_SCRATCH_H

#include "git/checkout.h"

typedef struct {
    char *directory;
    char *worktree; /* where one would be */
    GPid cleaner;
    int cleaner_fd; /* for a Supervision's `group_fd` */
} Scratch;

Scratch *scratch_new(const Checkout *checkout, GError **error);

/* It returns once everything is removed. */
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

#endif
