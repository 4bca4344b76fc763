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
    const char *suite;        /* "" for runs posted under no name */
    const Run *same_impl_and_device;
    const char *device; /* in place of that run's */
    const Run *same_node;
    const GPtrArray *branches; /* "" stands for no branch */
    const Run *same_code; /* of its commit with no local changes, or reruns that belong with it */
    bool is_clean_only;
    bool skips_reruns;
    const RunPosition *before;
    const int64_t *since_us;
    const GPtrArray *other_than_outlines;
    const GPtrArray *other_than_case_sets;
} RunFilter;

typedef struct {
    Run *run; /* without its results */
    int64_t received_us;
    int64_t result_count;
    int64_t failed_count;
    char *outline;  /* shared by runs whose results differ only in their figures */
    char *case_set; /* shared by runs of the same cases and configs, however described */
} RunListing;

/* At most `limit` RunListing, newest first. */
GArray *runs_find(Db *db, const RunFilter *filter, int64_t limit, GError **error);

/* Without its results. */
Run *runs_load_header(Db *db, int64_t id, GError **error);

/* With its results. Use a transaction or snapshot, or a run being deleted may come back empty. */
Run *runs_load(Db *db, int64_t id, GError **error);

/*
 * Stores the run, less its results, and sets its id. If `identity` is taken, it stores nothing and
 * gives the id of the run that has it in `*existing_id`; otherwise that is 0.
 */
bool runs_insert(Db *db, Run *run, const char *identity, int64_t *existing_id, GError **error);

/* Records the run's line of commits. Like series_resolve, it belongs outside the transaction. */
bool runs_record_ancestry(Db *db, const Run *run, GError **error);

/* Maps each of the runs' commits to the nearest of its ancestors that one of them measured. */
GHashTable *runs_find_ancestors(Db *db, const GPtrArray *runs, GError **error);

/*
 * Follows the ancestry of the filter's `same_impl_and_device` to the nearest commit with runs that
 * pass its suite, node, branches, `is_clean_only` and `before`. If there is one, `*position` moves
 * to just after the newest of them.
 */
bool runs_find_last_ancestor(Db *db, const RunFilter *filter, RunPosition *position,
                             GError **error);

bool runs_delete(Db *db, int64_t id, GError **error);

/* Appends an Available for each impl and device under a suite's name; NULL is any name. */
bool runs_list_places(Db *db, const char *suite, GArray *available, GError **error);

/* Sets, for each name that runs were posted under, how many. */
bool runs_count_by_suite(Db *db, Fields *counts, GError **error);

#endif
