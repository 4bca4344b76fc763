/* Measuring a stored run's suspects again, until the verdict stands. */
#ifndef RUNNER_CLI_RERUNS_H
#define RUNNER_CLI_RERUNS_H

#include "cli.h"

typedef struct {
    GArray *cases; /* SuiteCase */
    GHashTable *keys;
} Suspects;

Suspects *suspects_new(void);
void suspects_free(Suspects *suspects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suspects, suspects_free)
void suspects_add(Suspects *suspects, const Case *subject, const char *label);
bool suspects_are_among(const Suspects *suspects, const GPtrArray *runs); /* any of them */

/* Among the runs of one measurement, the one that repeats a run of another; or NULL. */
Run *runs_find_counterpart(const GPtrArray *runs, const GPtrArray *others, guint position);

typedef struct {
    /* Gives new runs, which may have more than the suspects. */
    GPtrArray *(*measure)(const Suspects *suspects, void *data, GError **error);
    void *data;
    double pause_s;
    const char *threshold; /* in place of the server's; may be NULL */
} Rerunner;

/* Measures and posts until the verdict on each of `firsts`, which are stored with keys, stands. */
bool reruns_settle(const Rerunner *rerunner, const GPtrArray *firsts, GError **error);

/* Keeps this node's agent from measuring the suspects while we do. It cannot fail. */
void reruns_call_off_agent(const Run *run);

/* The option --pause, and its check. */
void reruns_add_option(Invocation *invocation, double *pause_s);
bool reruns_check_pause(double pause_s, GError **error);

#endif
