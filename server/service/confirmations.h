/* Ruling out noise: an agent measures a run's suspects again until the gate can decide. */
#ifndef SERVER_SERVICE_CONFIRMATIONS_H
#define SERVER_SERVICE_CONFIRMATIONS_H

#include "db/db.h"

/* Takes one confirmation a step further. A BackgroundTask. */
bool confirmations_advance(DbPool *pool, bool *did_work, GError **error);

/* Within a transaction: calls it off, with its rerun. */
bool confirmations_cancel(Db *db, int64_t run_id, bool *was_open, GError **error);

#endif
