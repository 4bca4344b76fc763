/* A stored run's results. */
#ifndef SERVER_STORE_RESULTS_H
#define SERVER_STORE_RESULTS_H

#include "db/db.h"
#include "gemmwatch/run.h"

/* `run` has its id; `slots` comes from case_sets_resolve. */
bool results_insert(Db *db, const Run *run, const GArray *slots, GError **error);

/* Fills a run that runs_find gave. */
bool results_load(Db *db, Run *run, GError **error);

/* Where a reading of a run in bounded pages has got to. It starts zeroed. */
typedef struct {
    guint block;
    guint result_count;
    bool is_at_end;
} ResultCursor;

/*
 * The next Result *, in the order of the document. Each page may come from another connection. A
 * run that is deleted before its first page has none, and one that is deleted later gives an error.
 */
GPtrArray *results_next_page(Db *db, Run *run, ResultCursor *cursor, GError **error);

typedef struct {
    int64_t id; /* 0 if no run was due */
    int64_t received_us;
    int64_t result_count; /* that lost their samples */
    int64_t sample_count;
} AgedRun;

/* Within a transaction: those of one run that was received more than `kept_days` ago, if any is. */
bool results_drop_old_samples(Db *db, int kept_days, AgedRun *aged, GError **error);

#endif
