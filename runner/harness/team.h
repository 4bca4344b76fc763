/* A worker's side of working with the other ranks. With one rank, each of these is immediate. */
#ifndef RUNNER_HARNESS_TEAM_H
#define RUNNER_HARNESS_TEAM_H

#include "gemmwatch/backend.h"

/* BackendSession's `exchange`. The process ends here if the parent has given up on the ranks. */
void team_exchange(BackendSession *session, const void *own, size_t size_bytes, void *all);

/* Whether every rank says yes. If not, all get the message of the first that did not. */
bool team_agrees(BackendSession *session, bool is_fine, BackendMessage *message);
double team_maximum(BackendSession *session, double own);

/* A rank that ended as soon as it had finished would be taken for one that crashed. */
void team_wait_for_dismissal(const BackendSession *session);

#endif
