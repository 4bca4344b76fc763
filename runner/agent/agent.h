/* The service on a node that takes jobs from the server. */
#ifndef RUNNER_AGENT_AGENT_H
#define RUNNER_AGENT_AGENT_H

#include "config.h"

/* Returns at SIGTERM or SIGINT, or fails if the server refuses this agent. Outages are waited out.
 */
bool agent_serve(AgentConfig *config, GError **error);

#endif
