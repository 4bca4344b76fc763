/* Asks about the devices on a thread, since a driver that hangs must not stop the heartbeats. */
#ifndef RUNNER_AGENT_SURVEY_H
#define RUNNER_AGENT_SURVEY_H

#include "offers.h"

typedef struct Survey Survey;

/* It works on copies of the devices, and writes to the eventfd `wake_fd` when it has ended. */
Survey *survey_start(const GPtrArray *devices, const AgentConfig *config, int wake_fd);
bool survey_has_ended(const Survey *survey);

/* Waits for it, gives the devices their drivers and other work as it found them, and frees it. */
void survey_finish(Survey *survey, GPtrArray *devices);

#endif
