#include "timeline.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/noise.h"
#include "store/devices.h"
#include "store/medians.h"
#include "store/runs.h"

enum {
    PAGE_RUNS = 200,
    ANCESTOR_PAGES_MAX = 3,
    HISTORY_RUNS_MAX = 200,
    WHOLE_POINTS = 100,
};

/* The runs that a history is chosen from, read a page at a time. */
typedef struct {
    RunFilter filter;
    GPtrArray *runs;
    GHashTable *case_sets; /* Run * to its case set */
    RunPosition page_start;
    bool has_older_runs;
} Window;

typedef struct {
    History *history;
    bool is_full;
    bool follows_ancestor; /* or the run's own commit; otherwise time alone placed the run */
    bool misses_ancestor;  /* a branch's run has none among runs whose ancestry is known */
} Timeline;

static void timeline_clear(Timeline *timeline)
{
    g_clear_pointer(&timeline->history, history_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static void window_clear(Window *window)
{
    g_ptr_array_unref(window->runs);
    g_hash_table_unref(window->case_sets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

static bool window_add_page(Db *db, const RunPosition *end, Window *window, GError **error)
{
    RunFilter filter = window->filter;
    filter.before = end;
    g_autoptr(GArray) found = runs_find(db, &filter, PAGE_RUNS, error);
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        window->page_start = (RunPosition){listing->run->time_us, listing->run->id};
        if (!run_list_has_id(window->runs, listing->run->id)) {
            g_ptr_array_add(window->runs, run_ref(listing->run));
            g_hash_table_insert(window->case_sets, listing->run, g_strdup(listing->case_set));
        }
    }
    window->has_older_runs = found != NULL && found->len == PAGE_RUNS;
    return found != NULL;
}

/*
 * The runs up to the nearest ancestor's. If that was measured late, its own ancestors are not among
 * them, and a further page goes on from the nearest one that is older than this page.
 */
static bool window_add_ancestors(Db *db, const Run *run, bool is_first, Window *window,
                                 GError **error)
{
    RunFilter filter = window->filter;
    filter.before = is_first ? NULL : &window->page_start;
    RunPosition end = is_first ? (RunPosition){run->time_us, run->id} : window->page_start;
    return runs_find_last_ancestor(db, &filter, &end, error) &&
           window_add_page(db, &end, window, error);
}

static int by_time(gconstpointer left, gconstpointer right)
{
    const Run *first = *(Run *const *)left;
    const Run *second = *(Run *const *)right;
    if (first->time_us != second->time_us) {
        return first->time_us < second->time_us ? -1 : 1;
    }
    return (first->id > second->id) - (first->id < second->id);
}

static bool is_same_measurement(const Run *run, const Run *other)
{
    const char *key = run->rerun_of != NULL ? run->rerun_of : run->key;
    return key != NULL && (g_strcmp0(other->key, key) == 0 || g_strcmp0(other->rerun_of, key) == 0);
}

/* How many of the ordered runs come before the request's. */
static guint count_earlier(const GPtrArray *runs, const TimelineRequest *request,
                           GHashTable *ancestors, bool *follows_ancestor)
{
    const Run *run = request->run;
    guint own_position = 0;
    while (((const Run *)runs->pdata[own_position])->id != run->id) {
        own_position++;
    }
    const char *own_commit = ((const Run *)runs->pdata[own_position])->commit; /* spelled out */
    const char *ancestor = own_commit != NULL ? g_hash_table_lookup(ancestors, own_commit) : NULL;
    bool takes_own_commit = run->dirty || request->span == TIMELINE_EARLIER_RUNS;
    guint after_ancestor = 0;
    guint own_start = G_MAXUINT;
    for (guint position = 0; position < own_position; position++) {
        const char *commit = ((const Run *)runs->pdata[position])->commit;
        if (commit != NULL && commit_is_same(commit, ancestor)) {
            after_ancestor = position + 1;
        } else if (commit != NULL && commit_is_same(commit, run->commit)) {
            own_start = MIN(own_start, position);
        }
    }
    *follows_ancestor = after_ancestor > 0 || own_start < own_position;
    if (takes_own_commit && own_start < own_position) {
        return own_position;
    }
    return after_ancestor > 0 ? after_ancestor : MIN(own_start, own_position);
}

/*
 * The limit is for each case set, so that a suite in shards has as long a history as a whole one.
 * Returns whether a limit was reached.
 */
static bool choose_runs(const Window *window, const GPtrArray *ordered, guint end,
                        const TimelineRequest *request, History *history)
{
    guint limit = request->span == TIMELINE_WHOLE ? WHOLE_POINTS : HISTORY_USED_POINTS;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = end; i-- > 0 && history->runs->len < HISTORY_RUNS_MAX;) {
        Run *run = ordered->pdata[i];
        char *case_set = g_hash_table_lookup(window->case_sets, run);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, case_set));
        if (count == limit) {
            break;
        }
        if (run->origin == request->run->origin &&
            (request->span == TIMELINE_WHOLE || !is_same_measurement(request->run, run))) {
            g_hash_table_insert(counts, case_set, GUINT_TO_POINTER(count + 1));
            g_ptr_array_insert(history->runs, 0, run_ref(run));
            history->depth = MAX(history->depth, count + 1);
        }
    }
    return history->depth == limit || history->runs->len == HISTORY_RUNS_MAX;
}

static bool draw_timeline(Db *db, const TimelineRequest *request, const Window *window,
                          Timeline *timeline, GError **error)
{
    commits_spell_alike(window->runs);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    g_ptr_array_extend(ordered, window->runs, NULL, NULL);

    /* A pull request's run is not main's, but needs a place among them. */
    bool is_outsider =
        request->span != TIMELINE_WHOLE && !run_list_has_id(window->runs, request->run->id);
    if (is_outsider) {
        g_ptr_array_add(ordered, (Run *)request->run);
    }
    g_ptr_array_sort(ordered, by_time);
    g_autoptr(GHashTable) ancestors = runs_find_ancestors(db, ordered, error);
    if (ancestors == NULL) {
        return false;
    }
    history_order_runs(ordered, ancestors);
    guint end = request->span == TIMELINE_WHOLE
                    ? ordered->len
                    : count_earlier(ordered, request, ancestors, &timeline->follows_ancestor);
    timeline->misses_ancestor =
        is_outsider && !timeline->follows_ancestor && g_hash_table_size(ancestors) > 0;
    timeline_clear(timeline);
    timeline->history = history_new();
    timeline->history->is_one_node = window->filter.same_node != NULL;
    timeline->is_full = choose_runs(window, ordered, end, request, timeline->history);
    return true;
}

static bool find_timeline(Db *db, const TimelineRequest *request, bool is_one_node,
                          Timeline *timeline, GError **error)
{
    const Run *run = request->run;
    const char *suite_name = run->suite != NULL ? run->suite : "";
    g_autoptr(GPtrArray) branches = suite_main_branches(request->suite);
    g_auto(Window) window = {
        .filter.suite = request->takes_any_suite ? NULL : suite_name,
        .filter.same_impl_and_device = run,
        .filter.same_node = is_one_node ? run : NULL,
        .filter.branches = branches,
        .filter.is_clean_only = !run->dirty, /* a tree that is always patched still has a history */
        .runs = run_list_new(),
        .case_sets = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };

    /* The newest runs come first, since any ancestor may have been measured late. */
    if (!window_add_page(db, NULL, &window, error)) {
        return false;
    }
    if (!window.has_older_runs || request->span == TIMELINE_WHOLE) {
        return draw_timeline(db, request, &window, timeline, error);
    }
    for (guint page = 0; page < ANCESTOR_PAGES_MAX && window.has_older_runs && !timeline->is_full;
         page++) {
        if (!window_add_ancestors(db, run, page == 0, &window, error) ||
            !draw_timeline(db, request, &window, timeline, error)) {
            return false;
        }
    }
    return true;
}

static History *find_history(Db *db, const TimelineRequest *request, GError **error)
{
    g_auto(Timeline) own = {0};
    if (!find_timeline(db, request, !request->takes_all_nodes, &own, error)) {
        return NULL;
    }

    /* A search for steps needs runs after them as well. */
    guint enough = HISTORY_MIN_POINTS + (request->span == TIMELINE_WHOLE ? 2 : 0);
    bool is_short = own.history->depth < enough;
    if (request->takes_all_nodes || (!is_short && !own.misses_ancestor)) {
        return g_steal_pointer(&own.history);
    }
    g_auto(Timeline) pooled = {0};
    if (!find_timeline(db, request, false, &pooled, error)) {
        return NULL;
    }

    /* A node that came after a branch left has measured only later code. */
    if (own.misses_ancestor && pooled.follows_ancestor) {
        return g_steal_pointer(&pooled.history);
    }
    if (!is_short) {
        return g_steal_pointer(&own.history);
    }
    pooled.history->is_one_node = pooled.history->runs->len == own.history->runs->len;
    return g_steal_pointer(&pooled.history);
}

History *timeline_load(Db *db, const TimelineRequest *request, GError **error)
{
    g_autoptr(History) history = find_history(db, request, error);
    g_autoptr(Device) profile = NULL;
    if (history == NULL || !medians_load_history(db, history, error) ||
        !devices_find(db, request->run->device, &profile, error)) {
        return NULL;
    }
    history_drop_impossible(profile, history);
    return g_steal_pointer(&history);
}
