/* Case sets: what a run's results are of, stored once for all the runs that are alike. */
#ifndef SERVER_STORE_CASE_SETS_H
#define SERVER_STORE_CASE_SETS_H

#include "db/db.h"
#include "gemmwatch/run.h"

/*
 * Sets the run's `case_set_id`, adding the set if it is new, and gives for each slot the position
 * (guint) of its result. Call it outside a transaction, so that runs which share a new set do not
 * wait for each other.
 */
GArray *case_sets_resolve(Db *db, Run *run, GError **error);

/* The ids, as text, of the sets that have any of the cases, which are Case *. */
GPtrArray *case_sets_holding(Db *db, const GPtrArray *cases, GError **error);

/* Binds the hashes of some Case *. `cases` may be NULL. */
void case_sets_bind_cases(DbParams *params, const GPtrArray *cases);

/* From op, metric and params. */
Case case_sets_read_case(DbRow row);

/* With no samples, from those and config, unit, higher_is_better and label. */
Result *case_sets_read_slot(DbRow row);

#endif
