/* What GitHub Actions, GitLab CI or Jenkins says of the job that we run in. */
#ifndef RUNNER_GIT_CI_H
#define RUNNER_GIT_CI_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CI_NONE,
    CI_GITHUB,
    CI_GITLAB,
    CI_JENKINS,
} CiKind;

/* What it does not say is NULL. */
typedef struct {
    CiKind kind;
    char *branch;        /* a pull request's is named by its number: a fork's "main" is not ours */
    char *commit;        /* that it started the job for */
    char *commit_before; /* the branch's tip before this push */
    char *default_branch;
    bool is_pull_request;
    char *number; /* of the pull request, like the next */
    char *target_branch;
    bool is_protected;
} Ci;

Ci ci_detect(void);
void ci_clear(Ci *ci);

#endif
