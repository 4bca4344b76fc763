/* Gives figures their past, and makes a baseline of a history. */
#include "stages.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* A case is still expected, and so reported as missing, for this many commits after its last. */
enum {
    EXPECTED_COMMITS = 3
};

/* Runs without a commit count as one each. */
static guint start_of_last_commits(const History *history)
{
    guint position = history->runs->len;
    for (int commits = 0; position > 0 && commits < EXPECTED_COMMITS; commits++) {
        const Run *last = history->runs->pdata[--position];
        while (position > 0 && last->commit != NULL &&
               commit_is_same(((const Run *)history->runs->pdata[position - 1])->commit,
                              last->commit)) {
            position--;
        }
    }
    return position;
}

static bool has_figure_from(const Result *series, guint start)
{
    for (guint i = start; i < series->samples->len; i++) {
        if (!isnan(g_array_index(series->samples, double, i))) {
            return true;
        }
    }
    return false;
}

static GHashTable *figures_by_key(const GPtrArray *figures)
{
    GHashTable *by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < figures->len; i++) {
        g_hash_table_insert(by_key, case_key(&((Figure *)figures->pdata[i])->subject),
                            figures->pdata[i]);
    }
    return by_key;
}

/* Where there are too few runs to find a level in, the median of the last three has to do. */
static Figure *figure_of_series(const Result *series)
{
    g_autofree double *values =
        g_memdup2(series->samples->data, series->samples->len * sizeof(double));
    size_t count = stats_keep_present(values, series->samples->len);
    size_t recent = count >= 3 ? 3 : 1;
    Figure figure = {
        .subject = case_copy(&series->subject),
        .label = g_strdup(series->label),
        .config = g_strdup(series->config),
        .result = series,
        .value = stats_median(values + count - recent, recent),
        .run_count = MIN(count, HISTORY_USED_POINTS),
        .config_count = 1,
        .is_from_history = true,
        .past = g_array_ref(series->samples),
    };
    figure.scatter = stats_deviation(values + count - recent, recent) / fabs(figure.value);
    return g_memdup2(&figure, sizeof figure);
}

void past_find_series(Comparison *comparison)
{
    const GPtrArray *candidates = comparison->sides[CANDIDATE].figures;
    g_autoptr(GHashTable) configs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < candidates->len; i++) {
        const Figure *figure = candidates->pdata[i];
        g_hash_table_insert(configs, case_key(&figure->subject), figure->config);
    }
    comparison->past_series =
        history_best_series(comparison->history, comparison->sides[BASELINE].selector, configs);
}

void past_add_figures(const Comparison *comparison, GPtrArray *figures)
{
    const Side *candidate = &comparison->sides[CANDIDATE];
    g_autoptr(GHashTable) wanted = figures_by_key(candidate->figures);
    g_autoptr(GHashTable) present = figures_by_key(figures);
    g_autoptr(GPtrArray) of_reruns =
        figures_from_runs(comparison->reruns, candidate->selector, candidate->profile);
    g_autoptr(GHashTable) in_other_shards = figures_by_key(of_reruns);
    guint start = start_of_last_commits(comparison->history);
    for (guint i = 0; i < comparison->past_series->len; i++) {
        const Result *series = comparison->past_series->pdata[i];
        g_autofree char *key = case_key(&series->subject);
        bool is_wanted = g_hash_table_contains(wanted, key);
        if (!g_hash_table_contains(present, key) &&
            (is_wanted || !g_hash_table_contains(in_other_shards, key)) &&
            has_figure_from(series, is_wanted ? 0 : start)) {
            g_ptr_array_add(figures, figure_of_series(series));
        }
    }
}

void past_attach(const Comparison *comparison, GPtrArray *figures)
{
    g_autoptr(GHashTable) by_key = figures_by_key(figures);
    for (guint i = 0; i < comparison->past_series->len; i++) {
        const Result *series = comparison->past_series->pdata[i];
        g_autofree char *key = case_key(&series->subject);
        Figure *figure = g_hash_table_lookup(by_key, key);
        if (figure != NULL && g_str_equal(figure->result->unit, series->unit)) {
            figure->past = g_array_ref(series->samples);
        }
    }
}

/* A history follows a step by itself after two runs, and is then nearer its end than its start. */
static bool has_made_step(const Figure *figure, const Result *step)
{
    double before = g_array_index(step->samples, double, 0);
    double after = g_array_index(step->samples, double, 1);
    return figure->is_from_history &&
           fabs(log(figure->value / after)) < fabs(log(figure->value / before));
}

void past_accept_levels(const Comparison *comparison, GPtrArray *figures)
{
    g_autoptr(GHashTable) by_key = comparison->accepted->len > 0 ? figures_by_key(figures) : NULL;
    for (guint i = 0; i < comparison->accepted->len; i++) {
        const Result *level = comparison->accepted->pdata[i];
        g_autofree char *key = case_key(&level->subject);
        Figure *figure = g_hash_table_lookup(by_key, key);
        if (figure_has_value(figure) && !has_made_step(figure, level)) {
            /* By the step alone, so that a pin still catches whatever drift came before. */
            figure->value *=
                g_array_index(level->samples, double, 1) / g_array_index(level->samples, double, 0);
            figure->is_accepted = true;
        }
    }
}

void past_add_reruns(const Comparison *comparison, GPtrArray *figures)
{
    const Side *side = &comparison->sides[CANDIDATE];
    if (comparison->reruns->len == 0) {
        return;
    }
    g_autoptr(GHashTable) by_key = figures_by_key(figures);
    g_autoptr(GPtrArray) others =
        figures_from_runs(comparison->reruns, side->selector, side->profile);
    for (guint i = 0; i < others->len; i++) {
        const Figure *other = others->pdata[i];
        g_autofree char *key = case_key(&other->subject);
        Figure *figure = g_hash_table_lookup(by_key, key);
        if (!figure_has_value(figure)) {
            continue;
        }
        if (other->check == CHECK_FAILED) {
            figure->check = CHECK_FAILED;
            figure->value = NAN;
            g_free(figure->reason);
            figure->reason = g_strconcat("in a rerun: ", other->reason, NULL);
            continue;
        }
        if (other->checks[CHECK_FAILED] > 0 && figure->checks[CHECK_FAILED] == 0) {
            figure->checks[CHECK_FAILED] = other->checks[CHECK_FAILED];
            text_replace(&figure->reason, other->reason);
        }

        /* A run of some other configuration alone says nothing about this one. */
        bool is_alike = other->config_count > 1 || g_strcmp0(other->config, figure->config) == 0;
        if (is_alike && figure_has_value(other) &&
            g_str_equal(other->result->unit, figure->result->unit)) {
            g_array_append_vals(figure->run_values, other->run_values->data,
                                other->run_values->len);
        }
    }
}
