/* Which of the node's files a project's sandbox has. */
#ifndef RUNNER_AGENT_MOUNTS_H
#define RUNNER_AGENT_MOUNTS_H

#include "config.h"

/* The directory that is the project's alone, and its jobs' HOME. */
char *mounts_home(const AgentConfig *config, const Project *project);

/* Adds bubblewrap's options. Fails if a path is absent, or would let one project reach another. */
bool mounts_add(const AgentConfig *config, const Project *project, GStrvBuilder *arguments,
                GError **error);

#endif
