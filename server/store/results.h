/* A stored run's results. */
#ifndef SERVER_STORE_RESULTS_H
#define SERVER_STORE_RESULTS_H

#include "db/db.h"
#include "gemmwatch/history.h"

/* `run` has its id and time; `series_ids` comes from series_resolve. */
bool results_insert(Db *db, const Run *run, const GArray *series_ids, GError **error);

/* Fills a run that runs_find gave. */
bool results_load(Db *db, Run *run, GError **error);

/* Fills in the series of a history that has its runs. */
bool results_load_history(Db *db, History *history, GError **error);

/* The same, but with one series for a case and config, wherever and by whom it was run. */
bool results_load_matrix(Db *db, History *history, GError **error);

#endif
