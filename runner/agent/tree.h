/* A directory in which one commit of a job is checked out, built and measured. */
#ifndef RUNNER_AGENT_TREE_H
#define RUNNER_AGENT_TREE_H

#include "attempt.h"

typedef struct {
    Attempt *attempt;
    const Job *job;
    const Recipe *recipe;
    char *directory;
    Fields values; /* for the recipe's placeholders */
    Run *code;     /* the commit, branch and ancestry that are there */
} Tree;

/* `name` tells a job's trees apart. `commit` and `branch` may be NULL. */
Tree *tree_prepare(Attempt *attempt, const Job *job, const Recipe *recipe, const char *name,
                   const char *commit, const char *branch, GError **error);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/*
 * In the tree and with the recipe's env; with `omits_unknown`, less the variables that hold what
 * git has yet to find, such as {commit}. It owns its environment, which is NULL after an error.
 */
ProcessSetting tree_setting(const Tree *tree, bool omits_unknown, GError **error);
int tree_run(const Tree *tree, char **arguments, GString *output, GError **error);

/* Fills the placeholders in the recipe's words, and appends them. */
bool tree_add_words(const Tree *tree, char *const *words, GStrvBuilder *arguments, GError **error);

/* checkout.c: fetches the repository and checks out `code`'s commit, or the tip of its branch. */
bool tree_check_out(Tree *tree, GError **error);

/* Completes `code` from the git that is there, if any. Fails if that is at another commit. */
bool tree_describe_commit(Tree *tree, GError **error);

/* measure.c: the runs of one measurement, named for this node and this commit. */
GPtrArray *tree_measure(const Tree *tree, GError **error);

/* measure.c: `gemmwatch run` as ranks other than 0, which have no run. */
bool tree_relay(const Tree *tree, GError **error);

/* pair.c: this node's side of a pair. Only the first side has runs. */
GPtrArray *tree_measure_pair(const Tree *tree, GError **error);

#endif
