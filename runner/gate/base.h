/* The commit that an alternation holds the user's tree against. */
#ifndef RUNNER_GATE_BASE_H
#define RUNNER_GATE_BASE_H

#include "git/provenance.h"

typedef struct {
    char *commit;
    char *reason; /* why that commit */
} Base;

void base_clear(Base *base);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Base, base_clear)

/*
 * `against` is the user's choice and `measured` the last commit that the history has; either may be
 * NULL. The error is ERROR_INVALID_INPUT where the user has asked for what cannot be.
 */
bool base_find(Checkout *checkout, const Run *code, const char *against, const char *measured,
               Base *base, GError **error);

#endif
