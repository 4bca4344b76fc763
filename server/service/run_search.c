#include "run_search.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/results.h"

enum {
    OUTLINES_SEARCHED_MAX = 1000,
    SAME_COMMIT_RUNS_MAX = 256,
};

RunSearch run_search_new(Db *db, Comparison *comparison)
{
    return (RunSearch){db, comparison, run_list_new()};
}

void run_search_clear(RunSearch *search)
{
    g_ptr_array_unref(search->loaded);
}

/* A new reference to the run, with its results. */
static Run *load(const RunSearch *search, const RunListing *listing, GError **error)
{
    for (guint i = 0; i < search->loaded->len; i++) {
        Run *run = search->loaded->pdata[i];
        if (run->id == listing->run->id) {
            return run_ref(run);
        }
    }
    return results_load(search->db, listing->run, error) ? run_ref(listing->run) : NULL;
}

static void add_to_side(RunSearch *search, SideKind side, Run *run)
{
    g_ptr_array_add(search->comparison->sides[side].runs, run_ref(run));
    g_ptr_array_add(search->loaded, run_ref(run));
}

bool run_search_newest(RunSearch *search, SideKind side, RunFilter filter, const Side *overlapping,
                       GError **error)
{
    g_autoptr(GPtrArray) rejected = g_ptr_array_new_with_free_func(g_free);
    filter.other_than_outlines = rejected;
    while (rejected->len < OUTLINES_SEARCHED_MAX) {
        g_autoptr(GArray) found = runs_find(search->db, &filter, 1, error);
        if (found == NULL || found->len == 0) {
            return found != NULL;
        }
        const RunListing *listing = &g_array_index(found, RunListing, 0);
        g_autoptr(Run) run = load(search, listing, error);
        if (run == NULL) {
            return false;
        }
        if (comparison_selects(search->comparison, side, run) &&
            (overlapping == NULL || side_overlaps(overlapping, run))) {
            add_to_side(search, side, run);
            return true;
        }
        g_ptr_array_add(rejected, g_strdup(listing->outline));
    }
    return error_fail(error, ERROR_NOT_FOUND,
                      "%s: none of the newest %d kinds of run has a matching result; narrow the "
                      "search with run:, impl:, device: or commit:",
                      side_names[side], OUTLINES_SEARCHED_MAX);
}

bool run_search_add_same_commit(RunSearch *search, SideKind kind, RunFilter filter, GError **error)
{
    Side *side = &search->comparison->sides[kind];
    const Run *newest = side_run(side);
    if (newest == NULL || newest->commit == NULL || newest->dirty) {
        return true;
    }
    filter.same_impl_and_device = newest;
    filter.clean_commit = newest->commit;
    g_autoptr(GArray) found = runs_find(search->db, &filter, SAME_COMMIT_RUNS_MAX, error);
    if (found == NULL) {
        return false;
    }
    if (found->len == SAME_COMMIT_RUNS_MAX) {
        text_list_add(search->comparison->warnings,
                      "the %s uses only the newest %d runs of its commit", side_names[kind],
                      SAME_COMMIT_RUNS_MAX);
    }

    for (guint i = 0; i < found->len; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        if (listing->run->id == newest->id) {
            continue;
        }
        g_autoptr(Run) run = load(search, listing, error);
        if (run == NULL) {
            return false;
        }
        if (comparison_selects(search->comparison, kind, run)) {
            add_to_side(search, kind, run);
        }
    }
    return true;
}
