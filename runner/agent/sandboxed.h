/*
 * An attempt's work, done by a second gemmwatch within its project's sandbox. That one reads the
 * job's files too, so no link among them can lead the agent to another project's. It has no token.
 */
#ifndef RUNNER_AGENT_SANDBOXED_H
#define RUNNER_AGENT_SANDBOXED_H

#include "attempt.h"

#define SANDBOXED_COMMAND "job-worker"

/* As attempt_follow_recipe. */
bool sandboxed_follow_recipe(Attempt *attempt, const Recipe *recipe, GPtrArray *runs,
                             GPtrArray *baseline_runs, GError **error);

/* The side within the sandbox. Its standard input is a socket to the agent. */
bool sandboxed_serve(GError **error);

#endif
