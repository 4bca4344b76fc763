#include "gemmwatch/history.h"

#include "gemmwatch/text.h"

#include <math.h>

History *history_new(void)
{
    History *history = g_new0(History, 1);
    history->runs = run_list_new();
    history->series = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    return history;
}

void history_free(History *history)
{
    g_ptr_array_unref(history->runs);
    g_ptr_array_unref(history->series);
    g_free(history);
}

int history_position(const History *history, int64_t run_id)
{
    for (guint i = 0; i < history->runs->len; i++) {
        if (((const Run *)history->runs->pdata[i])->id == run_id) {
            return (int)i;
        }
    }
    return -1;
}

bool history_overlaps(const History *history, const Selector *selector, const Run *run)
{
    for (guint i = 0; i < history->series->len; i++) {
        const Result *series = history->series->pdata[i];
        for (guint j = 0; j < run->results->len && selector_matches_result(selector, series); j++) {
            const Case *subject = &((const Result *)run->results->pdata[j])->subject;
            if (g_str_equal(subject->op, series->subject.op) &&
                fields_equal(&subject->params, &series->subject.params)) {
                return true;
            }
        }
    }
    return false;
}

static void keep_better(Result *best, const Result *other)
{
    if (g_strcmp0(best->config, other->config) != 0) {
        text_replace(&best->config, NULL);
        fields_clear(&best->tags);
    }
    for (guint i = 0; i < best->samples->len; i++) {
        double *held = &g_array_index(best->samples, double, i);
        double offered = g_array_index(other->samples, double, i);
        *held = best->higher_is_better ? fmax(*held, offered) : fmin(*held, offered);
    }
}

GPtrArray *history_best_series(const History *history, const Selector *selector)
{
    GPtrArray *best = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->series->len; i++) {
        const Result *series = history->series->pdata[i];
        if (selector != NULL && !selector_matches_result(selector, series)) {
            continue;
        }
        char *key = case_key(&series->subject);
        Result *held = g_hash_table_lookup(by_key, key);
        if (held == NULL) {
            held = result_copy(series);
            g_ptr_array_add(best, held);
        } else if (g_str_equal(held->unit, series->unit)) {
            keep_better(held, series);
        }
        g_hash_table_insert(by_key, key, held);
    }
    return best;
}

typedef struct {
    const GPtrArray *by_time;
    GHashTable *ancestors;
    GHashTable *placed_commits;
    GPtrArray *ordered;
} Ordering;

/* A commit is marked before its ancestors are placed, so a loop in what clients sent ends here. */
static void place_commit(Ordering *ordering, const char *commit)
{
    if (commit == NULL || !g_hash_table_add(ordering->placed_commits, (char *)commit)) {
        return;
    }
    place_commit(ordering, g_hash_table_lookup(ordering->ancestors, commit));
    for (guint i = 0; i < ordering->by_time->len; i++) {
        Run *run = ordering->by_time->pdata[i];
        if (g_strcmp0(run->commit, commit) == 0) {
            g_ptr_array_add(ordering->ordered, run);
        }
    }
}

void history_order_runs(GPtrArray *runs, GHashTable *ancestors)
{
    g_autoptr(GHashTable) placed_commits = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    Ordering ordering = {runs, ancestors, placed_commits, ordered};
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->commit == NULL) {
            g_ptr_array_add(ordered, run);
        }
        place_commit(&ordering, run->commit);
    }
    for (guint i = 0; i < runs->len; i++) {
        runs->pdata[i] = ordered->pdata[i];
    }
}
