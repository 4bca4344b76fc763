/* Which code a run measured, and so where it belongs. `run`, `submit`, `gate` and agents ask here.
 */
#ifndef RUNNER_GIT_PROVENANCE_H
#define RUNNER_GIT_PROVENANCE_H

#include "checkout.h"
#include "gemmwatch/run.h"

/* In `env`. It shows that a run's provenance has been worked out. */
#define ENV_VERSION "gemmwatch"

/*
 * Completes the commit, branches, ancestry and state of a run that is measured in this checkout.
 * What the run already states is kept, but for a branch that git shows not to have the commit.
 */
void provenance_complete(Checkout *checkout, Run *run);

/* The whole hash of the run's commit, if the checkout has it. */
char *provenance_find_commit(const Checkout *checkout, const Run *run);

/* Whether the run is on a branch that has a history of its own, as far as can be told here. */
bool provenance_is_long_lived(const Checkout *checkout, const Run *run);

/* Sets the time, and the node and its system where the run does not name them. */
void provenance_add_node(Run *run);

#endif
