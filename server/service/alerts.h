/* Raising, resolving and triaging alerts. */
#ifndef SERVER_SERVICE_ALERTS_H
#define SERVER_SERVICE_ALERTS_H

#include "gemmwatch/compare.h"
#include "store/alerts.h"

/* Each searches one waiting stream for steps, and is a BackgroundTask. Large ones queue apart. */
bool alerts_scan_next(DbPool *pool, bool *did_work, GError **error);
bool alerts_scan_next_large(DbPool *pool, bool *did_work, GError **error);

/* Within a transaction: the same for a comparison's candidate, whose reruns have failed the gate.
 */
bool alerts_raise_confirmed(Db *db, const Comparison *comparison, GError **error);

/* Within a transaction. A NULL `note` keeps the one that it has. */
Alert *alerts_triage(Db *db, int64_t id, AlertState state, const char *note, GError **error);

#endif
