#include "run_search.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/results.h"

enum {
    KINDS_SEARCHED_MAX = 1000,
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

static void keep(RunSearch *search, Run *run, GPtrArray *runs)
{
    g_ptr_array_add(runs, run_ref(run));
    g_ptr_array_add(search->loaded, run_ref(run));
}

static bool asks_for_descriptions(const Selector *selector)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        TermKind kind = g_array_index(selector->terms, Term, i).kind;
        if (kind == TERM_LABEL || kind == TERM_TAG) {
            return true;
        }
    }
    return false;
}

/* One run that does not match answers for all of its kind. */
bool run_search_newest(RunSearch *search, SideKind side, RunFilter filter, GError **error)
{
    g_autoptr(GPtrArray) rejected = g_ptr_array_new_with_free_func(g_free);
    bool goes_by_outline = asks_for_descriptions(search->comparison->sides[side].selector);
    filter.other_than_outlines = goes_by_outline ? rejected : NULL;
    filter.other_than_case_sets = goes_by_outline ? NULL : rejected;
    while (rejected->len < KINDS_SEARCHED_MAX) {
        g_autoptr(GArray) found = runs_find(search->db, &filter, 1, error);
        if (found == NULL || found->len == 0) {
            return found != NULL;
        }
        const RunListing *listing = &g_array_index(found, RunListing, 0);
        g_autoptr(Run) run = load(search, listing, error);
        if (run == NULL) {
            return false;
        }
        if (comparison_selects(search->comparison, side, run)) {
            keep(search, run, search->comparison->sides[side].runs);
            return true;
        }
        g_ptr_array_add(rejected, g_strdup(goes_by_outline ? listing->outline : listing->case_set));
    }
    return error_fail(error, ERROR_NOT_FOUND,
                      "%s: none of the newest %d kinds of run has a matching result; narrow the "
                      "search with run:, impl:, device: or commit:",
                      side_names[side], KINDS_SEARCHED_MAX);
}

bool run_search_same_code(RunSearch *search, SideKind kind, RunFilter filter, GPtrArray *runs,
                          GError **error)
{
    Side *side = &search->comparison->sides[kind];
    const Run *newest = side_run(side);
    if (newest == NULL || newest->id == 0) {
        return true;
    }
    filter.same_impl_and_device = newest;
    filter.same_code = newest;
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
        if (run_list_has_id(side->runs, listing->run->id) ||
            listing->run->origin != newest->origin) {
            continue;
        }
        g_autoptr(Run) run = load(search, listing, error);
        if (run == NULL) {
            return false;
        }
        if (comparison_selects(search->comparison, kind, run)) {
            keep(search, run, runs);
        }
    }
    return true;
}

/* A suite with a definition filters cases, whatever name a run was posted under. */
RunFilter run_search_filter(const RunSearch *search, SideKind kind)
{
    const Comparison *comparison = search->comparison;
    return (RunFilter){.selector = comparison->sides[kind].selector,
                       .suite = comparison->suite == NULL ? comparison->suite_name : NULL};
}
