/* A stored run's results. */
#ifndef SERVER_STORE_RESULTS_H
#define SERVER_STORE_RESULTS_H

#include "db/db.h"
#include "gemmwatch/run.h"

/* `run` has its id and time; `series_ids` comes from series_resolve. */
bool results_insert(Db *db, const Run *run, const GArray *series_ids, GError **error);

/* Fills a run that runs_find gave. */
bool results_load(Db *db, Run *run, GError **error);

/* Within a transaction: those of one run that was received more than `kept_days` ago, if any is. */
bool results_drop_old_samples(Db *db, int kept_days, bool *was_found, GError **error);

/* With no samples, from op, metric, params, config, unit, higher_is_better, label and tags. */
Result *results_read_series(DbRow row);

#endif
