#include "trends.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/text.h"
#include "store/places.h"
#include "store/points.h"
#include "store/runs.h"
#include "store/suites.h"

enum {
    LINES_MAX = 8,
    PLACES_SEARCHED = 200,
    RUNS_SEARCHED_FOR_NODES = 1000,

    /* Over all the lines. A large suite gets fewer runs, not a slower answer. */
    RUNS_MAX = 20000,
    FIGURES_MAX = 300000,
};

const char *const split_names[] = {"impl", "device", "node", "config", NULL};

typedef struct {
    Db *db;
    Trend *trend;
    Split split;
    const Side *side;
    const Run *anchor;  /* the run that the selector picked */
    Selector *narrowed; /* the selector's terms that every run must match too */
    RunFilter filter;
    int64_t run_limit;
} Search;

/* A run, commit or key only points at a history, and each line brings its own place. */
static Selector *narrowing_terms(const Selector *selector, Split split)
{
    Selector *narrowed = selector_parse(NULL, NULL);
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        bool is_node =
            g_str_equal(term->name, "node") && split != SPLIT_NODE && split != SPLIT_DEVICE;
        if (term->kind == TERM_ENV || term->kind == TERM_DEVICE_INDEX ||
            (term->kind == TERM_RUN_TEXT && (is_node || g_str_equal(term->name, "branch")))) {
            selector_add_term(narrowed, term);
        }
    }
    return narrowed;
}

static const char *split_value(const Search *search, const Run *run)
{
    return search->split < SPLIT_CONFIG
               ? run_text(run, run_text_field_find(split_names[search->split]))
               : NULL;
}

static void add_leader(const Search *search, GPtrArray *leaders, Run *run)
{
    for (guint i = 0; i < leaders->len; i++) {
        if (g_strcmp0(split_value(search, leaders->pdata[i]), split_value(search, run)) == 0) {
            return;
        }
    }
    if (leaders->len < LINES_MAX) {
        g_ptr_array_add(leaders, run_ref(run));
    }
}

static bool add_other_nodes(const Search *search, GPtrArray *leaders, GError **error)
{
    RunFilter filter = search->filter;
    filter.same_impl_and_device = search->anchor;
    g_autoptr(GArray) found = runs_find(search->db, &filter, RUNS_SEARCHED_FOR_NODES, error);
    for (guint i = 0; found != NULL && i < found->len; i++) {
        add_leader(search, leaders, g_array_index(found, RunListing, i).run);
    }
    return found != NULL;
}

static bool add_other_places(const Search *search, GPtrArray *leaders, GError **error)
{
    g_autoptr(GArray) places =
        places_list(search->db, search->filter.suite, NULL, PLACES_SEARCHED, error);
    for (guint i = 0; places != NULL && i < places->len && leaders->len < LINES_MAX; i++) {
        RunFilter filter = search->filter;
        const Run *names = filter.same_impl_and_device = g_array_index(places, Place, i).names;
        if (search->split == SPLIT_IMPL ? g_strcmp0(names->device, search->anchor->device) != 0
                                        : g_strcmp0(names->impl, search->anchor->impl) != 0) {
            continue;
        }
        g_autoptr(GArray) found = runs_find(search->db, &filter, 1, error);
        if (found == NULL) {
            return false;
        }
        if (found->len > 0) {
            add_leader(search, leaders, g_array_index(found, RunListing, 0).run);
        }
    }
    return places != NULL;
}

/* For each line, a run that says where it is. The anchor's comes first. */
static GPtrArray *find_leaders(const Search *search, GError **error)
{
    g_autoptr(GPtrArray) leaders = run_list_new();
    add_leader(search, leaders, (Run *)search->anchor);
    bool is_done = search->split == SPLIT_NODE  ? add_other_nodes(search, leaders, error)
                   : search->split < SPLIT_NODE ? add_other_places(search, leaders, error)
                                                : true;
    return is_done ? g_steal_pointer(&leaders) : NULL;
}

static int64_t affordable_runs(const Search *search, guint line_count)
{
    size_t configs = 1;
    for (guint i = 0; i < search->side->figures->len; i++) {
        configs = MAX(configs, ((const Figure *)search->side->figures->pdata[i])->config_count);
    }
    size_t figures_per_run = MAX(search->trend->cases->len, 1) * configs;
    int64_t affordable = (int64_t)(MIN(RUNS_MAX, FIGURES_MAX / figures_per_run) / line_count);
    return MIN(search->run_limit, MAX(affordable, HISTORY_MIN_POINTS));
}

static GArray *find_runs(const Search *search, const Run *leader, bool is_one_node, int64_t limit,
                         GError **error)
{
    RunFilter filter = search->filter;
    filter.same_impl_and_device = leader;
    filter.same_node = is_one_node ? leader : NULL;
    filter.is_clean_only = !leader->dirty;
    return runs_find(search->db, &filter, limit, error);
}

/* As in the gate: the node's own runs once it has enough, and until then every node's. */
static bool add_line(const Search *search, const Run *leader, int64_t limit, GError **error)
{
    History *history = trend_add_line(search->trend, split_value(search, leader))->history;
    int64_t asked = MAX(limit + 1, HISTORY_MIN_POINTS);
    g_autoptr(GArray) found = find_runs(search, leader, true, asked, error);
    history->is_one_node = true;
    if (found != NULL && found->len < HISTORY_MIN_POINTS && search->split != SPLIT_NODE) {
        g_autoptr(GArray) own = g_steal_pointer(&found);
        found = find_runs(search, leader, false, asked, error);
        history->is_one_node = found != NULL && found->len == own->len;
    }
    if (found == NULL) {
        return false;
    }
    search->trend->has_older = search->trend->has_older || found->len > limit;
    for (guint i = (guint)MIN(found->len, limit); i-- > 0;) {
        Run *run = g_array_index(found, RunListing, i).run;
        if (run->origin == leader->origin) {
            g_ptr_array_add(history->runs, run_ref(run));
        }
    }
    return true;
}

static int oldest_first(gconstpointer left, gconstpointer right)
{
    const Run *const runs[] = {*(Run *const *)left, *(Run *const *)right};
    bool is_tie = runs[0]->time_us == runs[1]->time_us;
    return (is_tie ? runs[0]->id < runs[1]->id : runs[0]->time_us < runs[1]->time_us) ? -1 : 1;
}

static int by_rank(gconstpointer left, gconstpointer right, gpointer ranks)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(ranks, *(Run *const *)left)) -
           GPOINTER_TO_INT(g_hash_table_lookup(ranks, *(Run *const *)right));
}

/* Every line's runs in one order of commit, which each line then follows. */
static GPtrArray *order_runs(const Search *search, GError **error)
{
    const GPtrArray *lines = search->trend->lines;
    g_autoptr(GPtrArray) order = run_list_new();
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *runs = ((const TrendLine *)lines->pdata[i])->history->runs;
        for (guint j = 0; j < runs->len; j++) {
            g_ptr_array_add(order, run_ref(runs->pdata[j]));
        }
    }
    g_ptr_array_sort(order, oldest_first);
    commits_spell_alike(order);
    g_autoptr(GHashTable) ancestors = runs_find_ancestors(search->db, order, error);
    if (ancestors == NULL) {
        return NULL;
    }
    history_order_runs(order, ancestors);

    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < order->len; i++) {
        g_hash_table_insert(ranks, order->pdata[i], GUINT_TO_POINTER(i));
    }
    for (guint i = 0; i < lines->len; i++) {
        g_ptr_array_sort_with_data(((TrendLine *)lines->pdata[i])->history->runs, by_rank, ranks);
    }
    return g_steal_pointer(&order);
}

static TrendLine *config_line(Trend *trend, const History *whole, const char *config)
{
    for (guint i = 0; i < trend->lines->len; i++) {
        if (g_strcmp0(((const TrendLine *)trend->lines->pdata[i])->name, config) == 0) {
            return trend->lines->pdata[i];
        }
    }
    if (trend->lines->len == LINES_MAX) {
        return NULL;
    }
    TrendLine *line = trend_add_line(trend, config);
    line->history->is_one_node = whole->is_one_node;
    for (guint i = 0; i < whole->runs->len; i++) {
        g_ptr_array_add(line->history->runs, run_ref(whole->runs->pdata[i]));
    }
    return line;
}

static void split_by_config(Trend *trend, const char *first_config)
{
    TrendLine *only = trend->lines->pdata[0];
    g_autoptr(History) whole = only->history;
    only->history = history_new();
    g_ptr_array_set_size(trend->lines, 0);
    config_line(trend, whole, first_config);
    for (guint i = 0; i < whole->series->len; i++) {
        const Result *series = whole->series->pdata[i];
        TrendLine *line = config_line(trend, whole, series->config);
        if (line != NULL) {
            g_ptr_array_add(line->history->series, result_copy(series));
        }
    }
}

static bool load_lines(const Search *search, GError **error)
{
    Trend *trend = search->trend;
    g_autoptr(GPtrArray) leaders = find_leaders(search, error);
    for (guint i = 0; leaders != NULL && i < leaders->len; i++) {
        if (!add_line(search, leaders->pdata[i], affordable_runs(search, leaders->len), error)) {
            return false;
        }
    }
    g_autoptr(GPtrArray) order = leaders != NULL ? order_runs(search, error) : NULL;
    if (order == NULL) {
        return false;
    }
    const char *config = selector_value(search->side->selector, TERM_CONFIG, "config");
    for (guint i = 0; i < trend->lines->len; i++) {
        if (!points_load(search->db, trend->cases, search->split == SPLIT_CONFIG ? NULL : config,
                         ((TrendLine *)trend->lines->pdata[i])->history, error)) {
            return false;
        }
    }
    if (search->split == SPLIT_CONFIG) {
        split_by_config(trend, config);
    }
    trend_compute(trend, order);
    return true;
}

/* The main branch, unless one was asked for or this place has only been run on others. */
static bool choose_branches(Search *search, const GPtrArray *main_branches, GError **error)
{
    if (selector_value(search->narrowed, TERM_RUN_TEXT, "branch") != NULL) {
        return true;
    }
    search->filter.branches = main_branches;
    g_autoptr(GArray) found = find_runs(search, search->anchor, false, 1, error);
    if (found != NULL && found->len == 0) {
        search->filter.branches = NULL;
    }
    return found != NULL;
}

Trend *trends_load(DbPool *pool, const Comparison *comparison, Split split, int64_t run_limit,
                   GError **error)
{
    const Side *side = &comparison->sides[CANDIDATE];
    const Run *anchor = side_run(side);
    const char *suite_name = anchor->suite != NULL ? anchor->suite : "";
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(Suite) suite = NULL;
    if (db == NULL || !db_begin_snapshot(db, error) ||
        !suites_find(db, suite_name, &suite, error)) {
        return NULL;
    }
    g_autoptr(Trend) trend = trend_new(comparison);
    g_autoptr(Selector) narrowed = narrowing_terms(side->selector, split);
    g_autoptr(GPtrArray) main_branches = suite_main_branches(suite);
    Search search = {.db = db,
                     .trend = trend,
                     .split = split,
                     .side = side,
                     .anchor = anchor,
                     .narrowed = narrowed,
                     .filter = {.selector = narrowed, .suite = suite_name},
                     .run_limit = run_limit};
    return choose_branches(&search, main_branches, error) && load_lines(&search, error)
               ? g_steal_pointer(&trend)
               : NULL;
}
