/* Finds the stored runs that make up one side of a comparison. */
#ifndef SERVER_SERVICE_RUN_SEARCH_H
#define SERVER_SERVICE_RUN_SEARCH_H

#include "store/runs.h"

typedef struct {
    Db *db;
    Comparison *comparison;
    GPtrArray *loaded; /* each run once, so that both sides can tell when they share one */
} RunSearch;

RunSearch run_search_new(Db *db, Comparison *comparison);
void run_search_clear(RunSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunSearch, run_search_clear)

/*
 * Gives the side the newest run that passes `filter` and has a result that the side selects; with
 * `overlapping`, also a case in common with that side. Finding none is not a failure.
 */
bool run_search_newest(RunSearch *search, SideKind side, RunFilter filter, const Side *overlapping,
                       GError **error);

/* Adds the shards and reruns of the side's run that pass `filter`. */
bool run_search_add_same_commit(RunSearch *search, SideKind side, RunFilter filter, GError **error);

#endif
