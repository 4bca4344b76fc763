#include "run_search.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/suites.h"

#include <inttypes.h>

enum {
    KINDS_SEARCHED_MAX = 1000,
    SAME_COMMIT_RUNS_MAX = 1024,
};

RunSearch run_search_new(Db *db, Comparison *comparison)
{
    return (RunSearch){.db = db, .comparison = comparison, .loaded = run_list_new()};
}

void run_search_clear(RunSearch *search)
{
    g_ptr_array_unref(search->loaded);
    g_clear_pointer(&search->other_suite, suite_free);
}

bool run_search_suite_of(RunSearch *search, const Run *run, const Suite **suite, GError **error)
{
    *suite = NULL;
    if (run->suite == NULL) {
        return true;
    }
    if (g_strcmp0(run->suite, search->comparison->suite_name) == 0) {
        *suite = search->comparison->suite;
        return true;
    }
    if (search->other_suite == NULL || !g_str_equal(search->other_suite->name, run->suite)) {
        g_clear_pointer(&search->other_suite, suite_free);
        if (!suites_find(search->db, run->suite, &search->other_suite, error)) {
            return false;
        }
    }
    *suite = search->other_suite;
    return true;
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
    return runs_load_listed(search->db, listing, error) ? run_ref(listing->run) : NULL;
}

static void keep(RunSearch *search, Run *run, GPtrArray *runs)
{
    g_ptr_array_add(runs, run_ref(run));
    g_ptr_array_add(search->loaded, run_ref(run));
}

static bool asks_for_tags(const Selector *selector)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        if (g_array_index(selector->terms, Term, i).kind == TERM_TAG) {
            return true;
        }
    }
    return false;
}

/* One run that does not match answers for all of its kind. */
bool run_search_newest(RunSearch *search, SideKind side, RunFilter filter, GError **error)
{
    g_autoptr(GPtrArray) rejected = g_ptr_array_new_with_free_func(g_free);
    bool goes_by_outline = asks_for_tags(search->comparison->sides[side].selector);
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
        g_ptr_array_add(rejected, goes_by_outline ? g_strdup(listing->outline)
                                                  : g_strdup_printf("%" PRId64, run->case_set_id));
    }
    return error_fail(error, ERROR_NOT_FOUND,
                      "%s: none of the newest %d kinds of run has a matching result; narrow the "
                      "search with run:, impl:, device: or commit:",
                      side_names[side], KINDS_SEARCHED_MAX);
}

static gboolean is_same_method(gconstpointer run, gconstpointer other)
{
    return runs_share_a_method(run, other);
}

static void note_other_method(const RunSearch *search, Run *run)
{
    GPtrArray *others = search->comparison->other_methods;
    if (g_ptr_array_find_with_equal_func(others, run, is_same_method, NULL)) {
        return;
    }
    if (others->len + 1 < METHODS_MAX) {
        g_ptr_array_add(others, run_ref(run));
    } else {
        search->comparison->context.lacks_runs = true;
    }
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
    filter.origin = origin_names[newest->origin];

    /* Other names' runs stand in for a defined suite's own, and never beside them. */
    if (newest->suite != NULL && g_strcmp0(newest->suite, search->comparison->suite_name) == 0) {
        filter.suite = newest->suite;
    }
    g_autoptr(GArray) found = runs_find(search->db, &filter, SAME_COMMIT_RUNS_MAX + 1, error);
    if (found == NULL) {
        return false;
    }
    if (found->len > SAME_COMMIT_RUNS_MAX) {
        g_array_set_size(found, SAME_COMMIT_RUNS_MAX);
        search->comparison->context.lacks_runs |= kind == CANDIDATE && runs == side->runs;
        text_list_add(search->comparison->warnings,
                      "the %s uses only the newest %d runs of its commit", side_names[kind],
                      SAME_COMMIT_RUNS_MAX);
    }

    for (guint i = 0; i < found->len; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        if (run_list_has_id(side->runs, listing->run->id)) {
            continue;
        }
        g_autoptr(Run) run = load(search, listing, error);
        if (run == NULL) {
            return false;
        }
        if (!comparison_selects(search->comparison, kind, run)) {
            continue;
        }
        if (runs_share_a_method(run, newest)) {
            keep(search, run, runs);
        } else if (kind == CANDIDATE && runs == side->runs) {
            note_other_method(search, run);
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
