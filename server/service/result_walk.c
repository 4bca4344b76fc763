#include "result_walk.h"

#include "store/devices.h"
#include "store/result_pages.h"
#include "store/results.h"

enum {
    PAGE_RUNS = 200
};

struct ResultWalk {
    DbPool *pool;
    const RunRange *range;
    GPtrArray *profiles;

    GArray *runs; /* RunListing: a page of them */
    guint next_run;
    int64_t run_count; /* arrived at so far */

    const RunListing *listing; /* NULL between runs */
    const Device *profile;
    ResultPages *pages;
    DbRows *rows;
    int next_row;
    Result *result;
};

ResultWalk *result_walk_new(DbPool *pool, const RunRange *range)
{
    ResultWalk *walk = g_new(ResultWalk, 1);
    *walk = (ResultWalk){.pool = pool, .range = range};
    return walk;
}

void result_walk_skip_run(ResultWalk *walk)
{
    walk->listing = NULL;
    g_clear_pointer(&walk->pages, result_pages_free);
    g_clear_pointer(&walk->rows, db_rows_free);
}

void result_walk_free(ResultWalk *walk)
{
    result_walk_skip_run(walk);
    g_clear_pointer(&walk->result, result_free);
    g_clear_pointer(&walk->runs, g_array_unref);
    g_clear_pointer(&walk->profiles, g_ptr_array_unref);
    g_free(walk);
}

static bool load_runs(ResultWalk *walk, GError **error)
{
    const RunRange *range = walk->range;
    RunFilter filter = {.selector = range->selector,
                        .since_us = range->since_us != RUN_TIME_NONE ? &range->since_us : NULL};
    RunPosition after = {0};
    if (walk->runs != NULL) {
        const Run *last = g_array_index(walk->runs, RunListing, walk->runs->len - 1).run;
        after = (RunPosition){last->order_us, last->id};
        filter.before = &after;
        g_clear_pointer(&walk->runs, g_array_unref);
    }
    g_autoptr(Db) db = db_acquire(walk->pool, error);
    if (db != NULL && walk->profiles == NULL) {
        walk->profiles = devices_list(db, error);
    }
    if (db != NULL && walk->profiles != NULL) {
        walk->runs = runs_find(db, &filter, PAGE_RUNS, error);
    }
    walk->next_run = 0;
    return walk->runs != NULL;
}

static bool go_to_next_run(ResultWalk *walk, WalkStep *step, GError **error)
{
    bool has_more = walk->runs != NULL && walk->next_run < walk->runs->len;
    bool is_last_page = walk->runs != NULL && walk->runs->len < PAGE_RUNS;
    step->is_done = walk->run_count == walk->range->run_limit || (is_last_page && !has_more);
    if (step->is_done || !has_more) {
        return step->is_done || load_runs(walk, error);
    }
    const RunListing *listing = &g_array_index(walk->runs, RunListing, walk->next_run++);
    if (listing->run->id <= walk->range->last_run_id) {
        walk->run_count++;
        walk->listing = listing;
        walk->profile = devices_match(walk->profiles, listing->run->device);
        step->listing = listing;
    }
    return true;
}

static bool load_rows(ResultWalk *walk, GError **error)
{
    g_clear_pointer(&walk->rows, db_rows_free);
    walk->next_row = 0;
    g_autoptr(Db) db = db_acquire(walk->pool, error);
    if (db == NULL || !db_begin_snapshot(db, error)) {
        return false;
    }
    if (walk->pages == NULL) {
        walk->pages = result_pages_open(db, walk->listing->run, error);
    }
    if (walk->pages == NULL || !result_pages_has_more(walk->pages)) {
        return walk->pages != NULL;
    }
    walk->rows = result_pages_next(db, walk->pages, error);
    return walk->rows != NULL;
}

bool result_walk_step(ResultWalk *walk, WalkStep *step, GError **error)
{
    *step = (WalkStep){0};
    g_clear_pointer(&walk->result, result_free);
    if (walk->rows != NULL && walk->next_row < db_row_count(walk->rows)) {
        walk->result = results_read((DbRow){walk->rows, walk->next_row++});
        *step =
            (WalkStep){.listing = walk->listing, .profile = walk->profile, .result = walk->result};
        return true;
    }
    if (walk->listing != NULL && (walk->pages == NULL || result_pages_has_more(walk->pages))) {
        return load_rows(walk, error);
    }
    result_walk_skip_run(walk);
    return go_to_next_run(walk, step, error);
}
