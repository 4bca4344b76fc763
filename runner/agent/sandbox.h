/* What a project's jobs can see of a node that projects share. Bubblewrap enforces it. */
#ifndef RUNNER_AGENT_SANDBOX_H
#define RUNNER_AGENT_SANDBOX_H

#include "config.h"

typedef struct {
    GStrv arguments;   /* end with this program, so that a subcommand can follow */
    GStrv environment; /* the agent's well-known settings, and no other variable of its */
    char *work_dir;    /* the project's own */
} Sandbox;

/* Tries it out. Fails if it cannot be had, or if the paths that are named would defeat it. */
Sandbox *sandbox_new(const AgentConfig *config, const Project *project, GError **error);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

GStrv sandbox_command(const Sandbox *sandbox, const char *subcommand);

#endif
