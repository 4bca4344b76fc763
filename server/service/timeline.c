#include "timeline.h"

#include "gemmwatch/noise.h"
#include "store/devices.h"
#include "store/results.h"
#include "store/runs.h"

enum {
    WINDOW_RUNS = 200,
    WHOLE_POINTS = 100,
};

typedef struct {
    GPtrArray *runs;
    GHashTable *outlines; /* Run * to its outline */
} Window;

static void window_clear(Window *window)
{
    g_ptr_array_unref(window->runs);
    g_hash_table_unref(window->outlines);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

static bool window_add(Db *db, const RunFilter *filter, Window *window, GError **error)
{
    g_autoptr(GArray) found = runs_find(db, filter, WINDOW_RUNS, error);
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        if (!run_list_has_id(window->runs, listing->run->id)) {
            g_ptr_array_add(window->runs, run_ref(listing->run));
            g_hash_table_insert(window->outlines, listing->run, g_strdup(listing->outline));
        }
    }
    return found != NULL;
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

/* The newest runs, since an ancestor may have been measured late, and those up to an old ancestor.
 */
static bool window_fill(Db *db, const TimelineRequest *request, bool is_one_node, Window *window,
                        GError **error)
{
    const Run *run = request->run;
    const char *suite_name = run->suite != NULL ? run->suite : "";
    g_autoptr(GPtrArray) branches = suite_main_branches(request->suite);
    RunFilter filter = {
        .suite = request->takes_any_suite ? NULL : suite_name,
        .same_impl_and_device = run,
        .same_node = is_one_node ? run : NULL,
        .branches = branches,
        .is_clean_only = !run->dirty, /* a tree that is always patched still gets a history */
    };
    if (!window_add(db, &filter, window, error)) {
        return false;
    }
    if (window->runs->len == WINDOW_RUNS && request->span != TIMELINE_WHOLE) {
        RunPosition end = {run->time_us, run->id};
        filter.before = &end;
        if (!runs_find_last_ancestor(db, run, &end, error) ||
            !window_add(db, &filter, window, error)) {
            return false;
        }
    }

    /* A pull request's run is not main's, but needs a place among them. */
    if (request->span != TIMELINE_WHOLE && !run_list_has_id(window->runs, run->id)) {
        g_ptr_array_add(window->runs, run_ref((Run *)run));
    }
    g_ptr_array_sort(window->runs, by_time);
    return true;
}

static bool is_same_measurement(const Run *run, const Run *other)
{
    const char *key = run->rerun_of != NULL ? run->rerun_of : run->key;
    return key != NULL && (g_strcmp0(other->key, key) == 0 || g_strcmp0(other->rerun_of, key) == 0);
}

/* How many of the ordered runs come before the request's. */
static guint count_earlier(const GPtrArray *runs, const TimelineRequest *request,
                           GHashTable *ancestors)
{
    const Run *run = request->run;
    const char *ancestor = run->commit != NULL ? g_hash_table_lookup(ancestors, run->commit) : NULL;
    bool takes_own_commit = run->dirty || request->span == TIMELINE_EARLIER_RUNS;
    guint after_ancestor = 0;
    guint own_start = G_MAXUINT;
    guint position = 0;
    for (; ((const Run *)runs->pdata[position])->id != run->id; position++) {
        const char *commit = ((const Run *)runs->pdata[position])->commit;
        if (commit != NULL && g_strcmp0(commit, ancestor) == 0) {
            after_ancestor = position + 1;
        } else if (commit != NULL && g_strcmp0(commit, run->commit) == 0) {
            own_start = MIN(own_start, position);
        }
    }
    if (takes_own_commit && own_start < position) {
        return position;
    }
    return after_ancestor > 0 ? after_ancestor : MIN(own_start, position);
}

/* The limit is for each outline, so that a suite in shards has as long a history as a whole one. */
static void choose_runs(const Window *window, const TimelineRequest *request, guint end,
                        History *history)
{
    guint limit = request->span == TIMELINE_WHOLE ? WHOLE_POINTS : HISTORY_USED_POINTS;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = end; i-- > 0;) {
        Run *run = window->runs->pdata[i];
        char *outline = g_hash_table_lookup(window->outlines, run);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, outline));
        if (count == limit) {
            break;
        }
        if (run->origin == request->run->origin &&
            (request->span == TIMELINE_WHOLE || !is_same_measurement(request->run, run))) {
            g_hash_table_insert(counts, outline, GUINT_TO_POINTER(count + 1));
            g_ptr_array_insert(history->runs, 0, run_ref(run));
            history->depth = MAX(history->depth, count + 1);
        }
    }
}

static History *find_runs(Db *db, const TimelineRequest *request, bool is_one_node, GError **error)
{
    g_auto(Window) window = {run_list_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) ancestors = window_fill(db, request, is_one_node, &window, error)
                                          ? runs_find_ancestors(db, window.runs, error)
                                          : NULL;
    if (ancestors == NULL) {
        return NULL;
    }
    history_order_runs(window.runs, ancestors);
    History *history = history_new();
    history->is_one_node = is_one_node;
    choose_runs(&window, request,
                request->span == TIMELINE_WHOLE ? window.runs->len
                                                : count_earlier(window.runs, request, ancestors),
                history);
    return history;
}

History *timeline_load(Db *db, const TimelineRequest *request, GError **error)
{
    g_autoptr(History) history = find_runs(db, request, !request->takes_all_nodes, error);

    /* A search for steps needs runs after them as well. */
    guint enough = HISTORY_MIN_POINTS + (request->span == TIMELINE_WHOLE ? 2 : 0);
    if (history != NULL && history->is_one_node && history->depth < enough) {
        g_autoptr(History) own = g_steal_pointer(&history);
        history = find_runs(db, request, false, error);
        if (history != NULL && history->runs->len == own->runs->len) {
            history->is_one_node = true;
        }
    }
    g_autoptr(Device) profile = NULL;
    if (history == NULL || !results_load_history(db, history, error) ||
        !devices_find(db, request->run->device, &profile, error)) {
        return NULL;
    }
    history_drop_impossible(profile, history);
    return g_steal_pointer(&history);
}
