/* A stored run's results. */
#ifndef SERVER_STORE_RESULTS_H
#define SERVER_STORE_RESULTS_H

#include "db/db.h"
#include "gemmwatch/run.h"

/* `run` has its id; `positions` comes from case_sets_resolve. */
bool results_insert(Db *db, const Run *run, const GArray *positions, GError **error);

/* Fills a run that runs_find gave. */
bool results_load(Db *db, Run *run, GError **error);

/* From a slot's columns, and check, samples, tags, reason and dropped. */
Result *results_read(DbRow row);

typedef struct {
    int64_t id; /* 0 if no run was due */
    int64_t received_us;
    int64_t result_count; /* that lost their samples */
    int64_t sample_count;
} AgedRun;

/* Within a transaction: those of one run that was received more than `kept_days` ago, if any is. */
bool results_drop_old_samples(Db *db, int kept_days, AgedRun *aged, GError **error);

#endif
