#include "comparisons.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "run_search.h"
#include "store/suites.h"

static Side *side_of(const RunSearch *search, SideKind kind)
{
    return &search->comparison->sides[kind];
}

static bool is_resolved(const RunSearch *search, SideKind kind)
{
    return side_run(side_of(search, kind)) != NULL;
}

/* A suite with a definition filters cases, whatever name a run was posted under. */
static RunFilter base_filter(const RunSearch *search, SideKind kind)
{
    const Comparison *comparison = search->comparison;
    return (RunFilter){.selector = side_of(search, kind)->selector,
                       .suite = comparison->suite == NULL ? comparison->suite_name : NULL};
}

static GPtrArray *main_branches(const Suite *suite)
{
    static const char *const usual[] = {"main", "master", "develop"};
    GPtrArray *branches = g_ptr_array_new();
    g_ptr_array_add(branches, "");
    if (suite != NULL && suite->main_branch != NULL) {
        g_ptr_array_add(branches, suite->main_branch);
        return branches;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        g_ptr_array_add(branches, (char *)usual[i]);
    }
    return branches;
}

/* Does nothing once the side is resolved, so that choices can be tried in order of preference. */
static bool try_newest(RunSearch *search, SideKind kind, RunFilter filter, const char *reason,
                       GError **error)
{
    if (is_resolved(search, kind)) {
        return true;
    }
    text_replace(&side_of(search, kind)->reason, reason);
    return run_search_newest(search, kind, filter, NULL, error);
}

static bool resolve_selector(RunSearch *search, SideKind kind, GError **error)
{
    Comparison *comparison = search->comparison;
    const Selector *selector = side_of(search, kind)->selector;
    g_autofree char *text = selector_print(selector);
    g_autofree char *reason = selector_value(selector, TERM_RUN_ID, "run") != NULL
                                  ? g_strdup("the run asked for")
                                  : g_strdup_printf("the newest run that matches %s", text);
    if (!selector->is_reference &&
        (!try_newest(search, kind, base_filter(search, kind), reason, error) ||
         !run_search_add_same_commit(search, kind, base_filter(search, kind), error))) {
        return false;
    }
    return is_resolved(search, kind) ||
           comparison_use_reference(comparison, kind, comparison->suite, "the suite's reference") ||
           comparison_fail_unmatched(comparison, kind, "the server", error);
}

static bool resolve_default_candidate(RunSearch *search, GError **error)
{
    const Comparison *comparison = search->comparison;
    g_autoptr(GPtrArray) branches = main_branches(comparison->suite);
    RunFilter under_name = {.suite = comparison->suite_name};
    RunFilter on_main = {.suite = comparison->suite_name, .branches = branches};
    RunFilter anywhere = base_filter(search, CANDIDATE);
    if (!try_newest(search, CANDIDATE, on_main, "the newest run on the main branch", error) ||
        !try_newest(search, CANDIDATE, under_name, "the newest run; none is on the main branch",
                    error) ||
        !try_newest(search, CANDIDATE, anywhere,
                    "the newest run with cases of the suite; none was posted under its name",
                    error)) {
        return false;
    }
    if (!is_resolved(search, CANDIDATE)) {
        return error_fail(error, ERROR_NOT_FOUND,
                          "there are no results%s%s yet; post some with `gemmwatch run` or "
                          "`gemmwatch submit`",
                          comparison->suite_name ? " for the suite " : "",
                          comparison->suite_name ? comparison->suite_name : "");
    }
    return run_search_add_same_commit(search, CANDIDATE, anywhere, error);
}

static bool resolve_candidate(RunSearch *search, GError **error)
{
    return selector_is_empty(side_of(search, CANDIDATE)->selector)
               ? resolve_default_candidate(search, error)
               : resolve_selector(search, CANDIDATE, error);
}

/* The last measurement on the main branch before the candidate, from its own node if possible. */
static bool try_history(RunSearch *search, const Suite *suite, GError **error)
{
    const Side *candidate = side_of(search, CANDIDATE);
    const Run *newest = side_run(candidate);
    if (newest->id == 0) {
        return true;
    }
    g_autoptr(GPtrArray) branches = main_branches(suite);
    RunFilter filter = base_filter(search, BASELINE);
    filter.same_impl_and_device = newest;
    filter.same_node = newest;
    filter.branches = branches;
    filter.other_than_commit = newest->dirty ? NULL : newest->commit;
    filter.before = &(RunPosition){newest->time_us, newest->id};
    if (!run_search_newest(search, BASELINE, filter, candidate, error)) {
        return false;
    }
    if (!is_resolved(search, BASELINE)) {
        filter.same_node = NULL;
        if (!run_search_newest(search, BASELINE, filter, candidate, error)) {
            return false;
        }
    }
    text_replace(
        &side_of(search, BASELINE)->reason,
        "history: the main branch's last run of this impl and device before the candidate");
    return run_search_add_same_commit(search, BASELINE, filter, error);
}

static bool resolve_default_baseline(RunSearch *search, GError **error)
{
    Comparison *comparison = search->comparison;
    Side *baseline = side_of(search, BASELINE);

    /* With no suite asked for, the candidate's own still says what main is, and may have a
     * reference. */
    const char *posted_under = side_run(side_of(search, CANDIDATE))->suite;
    g_autoptr(Suite) own_suite = NULL;
    if (comparison->suite_name == NULL && posted_under != NULL &&
        !suites_find(search->db, posted_under, &own_suite, error)) {
        return false;
    }
    const Suite *suite = comparison->suite != NULL ? comparison->suite : own_suite;

    /* The history of config:tuned is config:tuned. A reference knows nothing of our configs. */
    g_autoptr(Selector) everything = baseline->selector;
    baseline->selector = selector_within_run(side_of(search, CANDIDATE)->selector);
    if (!try_history(search, suite, error)) {
        return false;
    }
    if (is_resolved(search, BASELINE)) {
        return true;
    }
    selector_free(baseline->selector);
    baseline->selector = g_steal_pointer(&everything);
    if (!comparison_use_reference(
            comparison, BASELINE, suite,
            "the suite's reference, as this impl and device have no history")) {
        text_replace(&baseline->reason,
                     "this impl and device have no earlier commit on the main branch, and there is "
                     "no reference; choose a baseline, such as run:ID");
    }
    return true;
}

static bool resolve_baseline(RunSearch *search, GError **error)
{
    return selector_is_empty(side_of(search, BASELINE)->selector)
               ? resolve_default_baseline(search, error)
               : resolve_selector(search, BASELINE, error);
}

/* On one snapshot, so that a run deleted meanwhile is there whole or not at all. */
static bool resolve(DbPool *pool, Comparison *comparison, bool wants_baseline, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    if (db == NULL || !db_begin_snapshot(db, error)) {
        return false;
    }
    if (comparison->suite_name != NULL &&
        !suites_find(db, comparison->suite_name, &comparison->suite, error)) {
        return false;
    }
    g_auto(RunSearch) search = run_search_new(db, comparison);
    return resolve_candidate(&search, error) &&
           (!wants_baseline || resolve_baseline(&search, error)) &&
           runs_list_places(db, comparison->suite_name, comparison->available, error);
}

static Comparison *make(DbPool *pool, const CompareRequest *request, bool wants_baseline,
                        GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(request, error);
    if (comparison == NULL || !resolve(pool, comparison, wants_baseline, error)) {
        return NULL;
    }
    comparison_compute(comparison);
    return g_steal_pointer(&comparison);
}

Comparison *comparisons_make(DbPool *pool, const CompareRequest *request, GError **error)
{
    return make(pool, request, true, error);
}

Comparison *comparisons_make_one_sided(DbPool *pool, const CompareRequest *request, GError **error)
{
    return make(pool, request, false, error);
}
