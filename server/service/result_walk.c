#include "result_walk.h"

#include "store/devices.h"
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
    ResultCursor cursor;
    GPtrArray *page; /* Result * */
    guint next_result;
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
    walk->cursor = (ResultCursor){0};
    g_clear_pointer(&walk->page, g_ptr_array_unref);
}

void result_walk_free(ResultWalk *walk)
{
    result_walk_skip_run(walk);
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

static bool load_page(ResultWalk *walk, GError **error)
{
    g_clear_pointer(&walk->page, g_ptr_array_unref);
    walk->next_result = 0;
    g_autoptr(Db) db = db_acquire(walk->pool, error);
    if (db != NULL && db_begin_snapshot(db, error)) {
        walk->page = results_next_page(db, walk->listing->run, &walk->cursor, error);
    }
    return walk->page != NULL;
}

bool result_walk_step(ResultWalk *walk, WalkStep *step, GError **error)
{
    *step = (WalkStep){0};
    if (walk->page != NULL && walk->next_result < walk->page->len) {
        *step = (WalkStep){.listing = walk->listing,
                           .profile = walk->profile,
                           .result = walk->page->pdata[walk->next_result++]};
        return true;
    }
    if (walk->listing != NULL && !walk->cursor.is_at_end) {
        return load_page(walk, error);
    }
    result_walk_skip_run(walk);
    return go_to_next_run(walk, step, error);
}
