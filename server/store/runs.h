/* Stored runs. */
#ifndef SERVER_STORE_RUNS_H
#define SERVER_STORE_RUNS_H

#include "db/db.h"
#include "gemmwatch/compare.h"

/* Runs are ordered by time, and within one time by id. */
typedef struct {
    int64_t time_us;
    int64_t id;
} RunPosition;

/* Zeroed, it lets every run through. */
typedef struct {
    const Selector *selector; /* only its terms about runs apply */
    const char *suite;
    const Run *same_impl_and_device;
    const Run *same_node;
    const GPtrArray *branches; /* "" stands for no branch */
    const char *clean_commit;  /* of exactly this commit, with no local changes */
    const char *other_than_commit;
    const RunPosition *before;
    const GPtrArray *other_than_outlines;
} RunFilter;

typedef struct {
    Run *run; /* without its results */
    int64_t received_us;
    int64_t result_count;
    int64_t failed_count;
    char *outline; /* shared by runs whose results differ only in their figures */
} RunListing;

/* At most `limit` RunListing, newest first. */
GArray *runs_find(Db *db, const RunFilter *filter, int64_t limit, GError **error);

/* With its results. Use a transaction or snapshot, or a run being deleted may come back empty. */
Run *runs_load(Db *db, int64_t id, GError **error);

/*
 * Stores the run, less its results, and sets its id. If `identity` is taken, it stores nothing and
 * gives the id of the run that has it in `*existing_id`; otherwise that is 0.
 */
bool runs_insert(Db *db, Run *run, const char *identity, int64_t *existing_id, GError **error);

bool runs_delete(Db *db, int64_t id, GError **error);

/* Appends an Available for each impl and device under a suite's name; NULL is any name. */
bool runs_list_places(Db *db, const char *suite, GArray *available, GError **error);

/* Sets, for each name that runs were posted under, how many. */
bool runs_count_by_suite(Db *db, Fields *counts, GError **error);

#endif
