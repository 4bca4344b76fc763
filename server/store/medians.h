/* The figures of many runs, a series for each case. */
#ifndef SERVER_STORE_MEDIANS_H
#define SERVER_STORE_MEDIANS_H

#include "db/db.h"
#include "gemmwatch/history.h"

/*
 * Fills in the series of a history that has its runs, with the labels and tags that they had last.
 * The newest come first, so that their unit is the one kept if it has changed.
 */
bool medians_load_history(Db *db, History *history, GError **error);

/*
 * The same, but with one series for a case and config, wherever and by whom it was run. `only`
 * holds a Result for each case that is wanted, or is NULL for all.
 */
bool medians_load_matrix(Db *db, const GPtrArray *only, History *history, GError **error);

#endif
