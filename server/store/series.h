/* Series: one case, run by one piece of code in one place. */
#ifndef SERVER_STORE_SERIES_H
#define SERVER_STORE_SERIES_H

#include "db/db.h"
#include "gemmwatch/run.h"

/*
 * The series id (int64_t) of each of the run's results, adding those that are new. Call it outside
 * a transaction, so that runs which share new series do not wait for each other.
 */
GArray *series_resolve(Db *db, const Run *run, GError **error);

#endif
