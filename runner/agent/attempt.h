/* One attempt at a job, on a thread of its own: check out, build, measure and report. */
#ifndef RUNNER_AGENT_ATTEMPT_H
#define RUNNER_AGENT_ATTEMPT_H

#include "client/suite_mapping.h"
#include "gemmwatch/job.h"
#include "offers.h"
#include "process/process.h"
#include "secrets.h"

typedef struct {
    const AgentConfig *config;
    const Secrets *secrets;
    int64_t id;
    char *lease;
    int position; /* of its device in the agent's list */
    Offer *device;
    bool takes_node;
    cJSON *claim;
    SuiteMapping suite_mapping;

    Supervision supervision;
    GThread *thread;
    int wake_fd; /* an eventfd, written once `has_ended` is set */
    gint has_ended;
    JobOutcome outcome; /* the thread's until then; a step that fails sets it */
    char *stop_reason;  /* the thread's; set if a measurement was stopped part of the way */
} Attempt;

/* Starts the thread. NULL if the claim is not one for these devices. */
Attempt *attempt_start(const AgentConfig *config, const Secrets *secrets, const cJSON *claim,
                       const GPtrArray *devices, int wake_fd);

/* Waits for the thread. */
void attempt_free(Attempt *attempt);

#endif
