#include "gemmwatch/history.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"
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

int history_position(const History *history, int64_t run_id, const char *commit)
{
    int position = -1;
    for (guint i = history->runs->len; i-- > 0;) {
        const Run *run = history->runs->pdata[i];
        if (run->id == run_id) {
            return (int)i;
        }
        position = commit != NULL && commit_is_same(run->commit, commit) ? (int)i : position;
    }
    return position;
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

/* The median of its figures as a score, or NAN if it has too few or none lately. */
static double standing(const Result *series)
{
    guint length = series->samples->len;
    g_autofree double *values = g_memdup2(series->samples->data, length * sizeof(double));
    size_t lately = MIN(length, 2 * HISTORY_MIN_POINTS);
    size_t count = stats_keep_present(values + length - lately, lately);
    return count >= 2
               ? score_of(stats_median(values + length - lately, count), series->higher_is_better)
               : NAN;
}

static const Result *leading_config(const GPtrArray *configs, const char *preferred)
{
    const Result *leader = NULL;
    double leading_score = INFINITY;
    for (guint i = 0; configs->len > 1 && i < configs->len; i++) {
        const Result *series = configs->pdata[i];
        double score = standing(series);
        score = !isnan(score) && preferred != NULL && g_strcmp0(series->config, preferred) == 0
                    ? -INFINITY
                    : score;
        if (score < leading_score) {
            leader = series;
            leading_score = score;
        }
    }
    return leader;
}

/* Configs may be posted as separate runs. A run that lacks the leading one would look like a spike.
 */
static Result *best_of(const GPtrArray *configs, const char *preferred)
{
    Result *best = result_copy(configs->pdata[0]);
    for (guint i = 1; i < configs->len; i++) {
        if (g_str_equal(best->unit, ((const Result *)configs->pdata[i])->unit)) {
            keep_better(best, configs->pdata[i]);
        }
    }
    const Result *leader = leading_config(configs, preferred);
    g_autofree double *led = leader != NULL ? g_new0(double, best->samples->len) : NULL;
    for (guint i = 0; leader != NULL && i < best->samples->len; i++) {
        bool has_leader = false;
        for (guint j = 0; j < configs->len; j++) {
            const Result *series = configs->pdata[j];
            has_leader = has_leader || (g_strcmp0(series->config, leader->config) == 0 &&
                                        !isnan(g_array_index(series->samples, double, i)));
        }
        led[i] = has_leader ? g_array_index(best->samples, double, i) : NAN;
    }
    g_autofree double *present =
        led != NULL ? g_memdup2(led, best->samples->len * sizeof *led) : NULL;
    if (led != NULL && stats_keep_present(present, best->samples->len) >= HISTORY_MIN_POINTS) {
        memcpy(best->samples->data, led, best->samples->len * sizeof *led);
    }
    return best;
}

GPtrArray *history_best_series(const History *history, const Selector *selector,
                               GHashTable *configs)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < history->series->len; i++) {
        Result *series = history->series->pdata[i];
        if (selector != NULL && !selector_matches_result(selector, series)) {
            continue;
        }
        g_autofree char *key = case_key(&series->subject);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (group == NULL) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_key, key, group);
            g_ptr_array_add(keys, g_steal_pointer(&key));
        }
        g_ptr_array_add(group, series);
    }

    GPtrArray *best = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (guint i = 0; i < keys->len; i++) {
        g_ptr_array_add(
            best, best_of(g_hash_table_lookup(by_key, keys->pdata[i]),
                          configs != NULL ? g_hash_table_lookup(configs, keys->pdata[i]) : NULL));
    }
    return best;
}

/* Maps each commit to its runs, which stay in order of time. */
static GHashTable *group_by_commit(const GPtrArray *runs)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->commit == NULL) {
            continue;
        }
        if (!g_hash_table_contains(groups, run->commit)) {
            g_hash_table_insert(groups, run->commit, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(groups, run->commit), run);
    }
    return groups;
}

/* A commit leaves `unplaced` before its ancestors are sought, so a loop in them ends here. */
static void place_commit(const char *commit, GHashTable *ancestors, GHashTable *unplaced,
                         GPtrArray *ordered)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    gpointer group = NULL;
    while (commit != NULL && g_hash_table_steal_extended(unplaced, commit, NULL, &group)) {
        g_ptr_array_add(line, group);
        commit = g_hash_table_lookup(ancestors, commit);
    }
    for (guint i = line->len; i-- > 0;) {
        g_ptr_array_extend(ordered, line->pdata[i], NULL, NULL);
    }
}

void history_order_runs(GPtrArray *runs, GHashTable *ancestors)
{
    g_autoptr(GHashTable) unplaced = group_by_commit(runs);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->commit == NULL) {
            g_ptr_array_add(ordered, run);
        }
        place_commit(run->commit, ancestors, unplaced, ordered);
    }
    for (guint i = 0; i < runs->len; i++) {
        runs->pdata[i] = ordered->pdata[i];
    }
}
