/* One attempt at a job, on a thread of its own: check out, build, measure and report. */
#ifndef RUNNER_AGENT_ATTEMPT_H
#define RUNNER_AGENT_ATTEMPT_H

#include "client/suite_mapping.h"
#include "gemmwatch/job.h"
#include "membership.h"
#include "offers.h"
#include "process/process.h"

typedef struct Attempt Attempt;

struct Attempt {
    const AgentConfig *config;
    Membership *membership; /* NULL within a sandbox */
    int64_t id;
    char *lease;
    int position; /* of its device in the agent's list */
    Offer *device;
    bool takes_node;
    cJSON *claim;
    SuiteMapping suite_mapping;
    char *(*find_other_work)(const Attempt *attempt, bool has_just_measured);

    Supervision supervision;
    GThread *thread;
    int wake_fd; /* an eventfd, written once `has_ended` is set */
    gint has_ended;
    JobOutcome outcome; /* the thread's until then; a step that fails sets it */
    char *stop_reason;  /* the thread's; set if a measurement was stopped part of the way */
};

/* Starts the thread. NULL if the claim is not one for these devices. */
Attempt *attempt_start(Membership *membership, const cJSON *claim, const GPtrArray *devices,
                       int wake_fd);

/* The same with no thread, and as yet no device. */
Attempt *attempt_new(const AgentConfig *config, const cJSON *claim, int device_count);

/* Waits for the thread. */
void attempt_free(Attempt *attempt);

/* Checks out, builds and measures, in this process. */
bool attempt_follow_recipe(Attempt *attempt, const Job *job, const Recipe *recipe, GPtrArray *runs,
                           GPtrArray *baseline_runs, GError **error);

/* After a failure, unless the step that failed has set it. */
void attempt_settle_outcome(Attempt *attempt, const GError *trouble);

#endif
