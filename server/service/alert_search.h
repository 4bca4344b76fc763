/* The steps in one history, made into alerts. */
#ifndef SERVER_SERVICE_ALERT_SEARCH_H
#define SERVER_SERVICE_ALERT_SEARCH_H

#include "db/db.h"
#include "gemmwatch/history.h"

/*
 * Under the alerts' lock: raises, narrows and resolves those of the run's history. `confirmed` maps
 * case keys to the CompareRow that the run's reruns confirmed, and may be NULL.
 */
bool alert_search(Db *db, const Run *run, const History *history, GHashTable *confirmed,
                  GError **error);

#endif
