/* The git program, run in one directory. */
#ifndef RUNNER_GIT_GIT_H
#define RUNNER_GIT_GIT_H

#include "process/process.h"

#define HEADS_PREFIX "refs/heads/"
#define ORIGIN_PREFIX "refs/remotes/origin/"

/* Its output, trimmed, or NULL if it fails. The arguments end with NULL. */
char *git_ask(const ProcessSetting *git, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* The same as a list of lines, which is empty if it fails. */
GStrv git_list(const ProcessSetting *git, ...) G_GNUC_NULL_TERMINATED;

/* The whole hash of a revision's commit, or NULL. */
char *git_find_commit(const ProcessSetting *git, const char *revision);

/* A copy, less what a hook has set, which would turn git in another tree on this one's index. */
GStrv git_environment_elsewhere(GStrv environment);

#endif
