/* What an agent takes for a secret, and where in a run it hides one. */
#ifndef RUNNER_AGENT_SECRETS_H
#define RUNNER_AGENT_SECRETS_H

#include "config.h"
#include "process/mask.h"

/*
 * A variable's value may be an ordinary word, such as a library's name. Hiding that in a log costs
 * little, but hiding it in a case's name would start a new history.
 */
typedef struct {
    Mask *possible; /* for logs, messages and other free text */
    Mask *certain;  /* for names: tokens, passwords, and variables that are named as such */
} Secrets;

/* Masking another project's too would let a job test its guesses at them. */
Secrets secrets_find(const Project *project, char *const *environment);
void secrets_clear(Secrets *secrets);

/* Whether the name is that of a well-known setting of the system, a compiler or a GPU library. */
bool secrets_is_setting(const char *name);

void secrets_mask_fields(const Mask *mask, Fields *fields);

/* Masks what a benchmark wrote into a run. `known` is what its device says of itself. */
void secrets_mask_run(const Secrets *secrets, const Fields *known, Run *run);

#endif
