/* A thread that empties the spool, so that a slow upload never delays a heartbeat. */
#ifndef RUNNER_AGENT_COURIER_H
#define RUNNER_AGENT_COURIER_H

#include "config.h"

typedef struct Courier Courier;

Courier *courier_start(const Project *project, double poll_s);
void courier_stop(Courier *courier);

#endif
