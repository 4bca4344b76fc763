/* A git checkout, and what it can tell of its branches. */
#ifndef RUNNER_GIT_CHECKOUT_H
#define RUNNER_GIT_CHECKOUT_H

#include "ci.h"
#include "git.h"

typedef struct {
    ProcessSetting git;
    Supervision own_supervision;
    Ci ci;
    const char *remote; /* a name or an address */
    bool may_fetch;     /* refs that are absent or stale; a shallow clone always may */

    char *root;       /* NULL outside a repository, and where git refuses it; so are the next two */
    char *head;       /* also NULL before the first commit */
    char *branch;     /* also NULL where HEAD is detached */
    bool is_refused;  /* there is a repository, but git cannot or will not read it */
    bool is_modified; /* or git could not tell */
    bool is_shallow;
    GStrv refs;           /* of its own and its remotes' branches */
    char *default_branch; /* NULL where only the usual names suggest one */

    GPtrArray *fetched;  /* the branches that were tried, so that none is tried twice */
    GPtrArray *warnings; /* char *, for the caller to take */
} Checkout;

/* That of the current directory, with what CI says of it. */
Checkout *checkout_open_here(void);

/* An agent's. It borrows what `git` points to, and `remote`, which may be NULL for origin. */
Checkout *checkout_open(const ProcessSetting *git, const char *remote, bool may_fetch);

void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

/* The names that are taken for long-lived branches, borrowed, the likeliest default first. */
GPtrArray *checkout_long_lived(const Checkout *checkout);

typedef enum {
    HOLDS_NOT,
    HOLDS,
    HOLDS_UNKNOWN, /* there is no such branch here */
} Holding;

/* Whether a commit is on a branch's line of first parents. */
Holding checkout_holds(Checkout *checkout, const char *branch, const char *commit);

/*
 * Where a commit left `target`, which is a branch or any revision; with NULL, the long-lived branch
 * that it left last. A shallow clone is deepened as far as that takes. NULL if it cannot be found.
 */
char *checkout_merge_base(Checkout *checkout, const char *commit, const char *target);

/* A commit's first parent, that one's and so on, appended to `ancestry`. */
void checkout_list_ancestry(Checkout *checkout, const char *commit, GPtrArray *ancestry);

/* Brings `refs` and `is_shallow` up to date. */
void checkout_read_refs(Checkout *checkout);

#endif
