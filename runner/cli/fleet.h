/* What the files of `gemmwatch fleet` share. */
#ifndef RUNNER_CLI_FLEET_H
#define RUNNER_CLI_FLEET_H

#include "cli.h"
#include "gemmwatch/fleet.h"

/*
 * Judges the files that the invocation's words name, with no server. Without `device` it is the
 * one that most runs name, and without `profile` the built-in one of that device.
 */
Fleet *fleet_of_files(const Invocation *invocation, const Batch *batch, const char *device,
                      const char *profile, GError **error);

#endif
