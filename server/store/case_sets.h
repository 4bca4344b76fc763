/* Case sets: what a run's results are of, stored once for all the runs that are alike. */
#ifndef SERVER_STORE_CASE_SETS_H
#define SERVER_STORE_CASE_SETS_H

#include "db/db.h"
#include "gemmwatch/run.h"

typedef struct {
    int64_t project_id;
    int64_t id;
    int64_t stamp; /* tells it from a set that had this id before a restore or a failover */
    guint slot_count;
} CaseSet;

/*
 * Sets the run's `case_set_id`, adding the set if it is new, and gives each result's slot (guint).
 * Call it outside a transaction, so that runs which share a new set do not wait for each other.
 */
GArray *case_sets_resolve(Db *db, Run *run, GError **error);

/* Each CaseSet of some stored runs, once, in no order. */
GArray *case_sets_of_runs(Db *db, Run *const *runs, guint count, GError **error);

/* The ids, as text, of the sets that have any of the cases, which are Case *. */
GPtrArray *case_sets_holding(Db *db, const GPtrArray *cases, GError **error);

/* Binds the hashes of some Case *. */
void case_sets_bind_cases(DbParams *params, const GPtrArray *cases);

/* From op, metric and params. */
Case case_sets_read_case(DbRow row);

#endif
