/* The figures of chosen cases over many runs, read without the rest of those runs. */
#ifndef SERVER_STORE_POINTS_H
#define SERVER_STORE_POINTS_H

#include "db/db.h"
#include "gemmwatch/history.h"

/*
 * Fills in the series of a history whose runs are of one impl and device. `cases` holds Result *,
 * for their case and unit. A NULL `config` takes them all. Impossible times are left out.
 */
bool points_load(Db *db, const GPtrArray *cases, const char *config, History *history,
                 GError **error);

#endif
