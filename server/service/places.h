/* How a suite stands for one impl on one device. */
#ifndef SERVER_SERVICE_PLACES_H
#define SERVER_SERVICE_PLACES_H

#include "db/db.h"
#include "gemmwatch/compare.h"

/*
 * The newest run of the main branch's latest commit, as a comparison's default candidate is; else
 * the run whose id `names` has.
 */
Run *place_standing_run(Db *db, const Run *names, GError **error);

/* Holds the run's commit against its default baseline. `*candidate` is the selector for that. */
Comparison *place_compare(DbPool *pool, const Run *run, char **candidate, GError **error);

#endif
