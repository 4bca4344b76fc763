/* The provenance of results in a file, which may have nothing to do with the checkout. */
#ifndef RUNNER_GIT_IMPORTED_H
#define RUNNER_GIT_IMPORTED_H

#include "provenance.h"

typedef struct {
    const char *path;   /* "-" for standard input */
    bool states_commit; /* the user gave it, and not the file; like the next two */
    bool states_branch;
    bool states_dirty;
} Source;

/* Completes those of its runs that are of the checkout, and warns where that was a guess. */
void imported_complete(Checkout *checkout, const Source *source, const GPtrArray *runs);

#endif
