/* Raising, resolving and triaging alerts. */
#ifndef SERVER_SERVICE_ALERTS_H
#define SERVER_SERVICE_ALERTS_H

#include "store/alerts.h"

/* Searches the history of one waiting run for steps. A BackgroundTask. */
bool alerts_scan_next(DbPool *pool, bool *did_work, GError **error);

/* A NULL `note` keeps the one that it has. */
Alert *alerts_triage(DbPool *pool, int64_t id, AlertState state, const char *note, GError **error);

#endif
