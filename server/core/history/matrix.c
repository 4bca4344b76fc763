/* The matrix of runs by series. */
#include "gemmwatch/history.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>

History *history_new(const GPtrArray *runs)
{
    History *history = g_new0(History, 1);
    history->runs = run_list_new();
    for (guint i = 0; i < runs->len; i++) {
        g_ptr_array_add(history->runs, run_ref(runs->pdata[i]));
    }
    history->series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);
    history->cases = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    history->by_case = case_table_new(NULL);
    return history;
}

void history_free(History *history)
{
    g_ptr_array_unref(history->runs);
    g_ptr_array_unref(history->series);
    g_ptr_array_unref(history->cases);
    g_hash_table_unref(history->by_case);
    g_free(history);
}

static Series *series_new(const Case *subject, guint case_number, guint run_count)
{
    Series *series = g_new0(Series, 1);
    series->case_number = case_number;
    series->subject = case_copy(subject);
    series->values = g_new(double, run_count);
    for (guint i = 0; i < run_count; i++) {
        series->values[i] = NAN;
    }
    return series;
}

void series_free(Series *series)
{
    case_clear(&series->subject);
    g_free(series->label);
    g_free(series->config);
    g_free(series->unit);
    g_free(series->values);
    g_free(series->failures);
    g_free(series);
}

bool series_is_time(const Series *series)
{
    return g_strcmp0(series->unit, UNIT_SECONDS) == 0;
}

bool series_has_unit_of(const Series *series, const Result *result)
{
    return g_strcmp0(series->unit, result->unit) == 0 &&
           series->higher_is_better == result->higher_is_better;
}

Series *history_intern(History *history, const Case *subject, const char *config, const char *label)
{
    GPtrArray *configs = g_hash_table_lookup(history->by_case, subject);
    Series *series = (Series *)series_with_config(configs, config);
    if (series == NULL) {
        guint case_number = configs != NULL ? ((const Series *)configs->pdata[0])->case_number
                                            : history->cases->len;
        series = series_new(subject, case_number, history->runs->len);
        series->number = history->series->len;
        series->config = g_strdup(config);
        if (configs == NULL) {
            configs = g_ptr_array_sized_new(1);
            g_ptr_array_add(history->cases, configs);
            g_hash_table_insert(history->by_case, &series->subject, configs);
        }
        g_ptr_array_add(configs, series);
        g_ptr_array_add(history->series, series);
    }

    /* Selectors and thresholds go by labels, so one run without them must not hide them. */
    if (series->label == NULL) {
        series->label = g_strdup(label);
    }
    return series;
}

void series_record(Series *series, guint run, double value, const char *unit, bool higher_is_better)
{
    if (isnan(value)) {
        return;
    }
    if (series->unit == NULL) {
        series->unit = g_strdup(unit);
        series->higher_is_better = higher_is_better;
    }
    if (text_equal(series->unit, unit) && series->higher_is_better == higher_is_better) {
        series->values[run] = value;
    }
}

void history_record_failure(const History *history, Series *series, guint run)
{
    if (series->failures == NULL) {
        series->failures = g_new0(bool, history->runs->len);
    }
    series->failures[run] = true;
}

const GPtrArray *history_find_case(const History *history, const Case *subject)
{
    return g_hash_table_lookup(history->by_case, subject);
}

const Series *series_with_config(const GPtrArray *configs, const char *config)
{
    for (guint i = 0; configs != NULL && i < configs->len; i++) {
        if (g_strcmp0(((const Series *)configs->pdata[i])->config, config) == 0) {
            return configs->pdata[i];
        }
    }
    return NULL;
}

Series *series_best_of(const GPtrArray *configs, guint run_count)
{
    const Series *first = configs->pdata[0];
    Series *best = series_new(&first->subject, first->case_number, run_count);
    best->label = g_strdup(first->label);
    best->config = g_strdup(configs->len == 1 ? first->config : NULL);
    for (guint i = 0; i < configs->len; i++) {
        const Series *series = configs->pdata[i];
        if (best->unit == NULL) {
            best->unit = g_strdup(series->unit);
            best->higher_is_better = series->higher_is_better;
        }
        for (guint run = 0; run < run_count && g_strcmp0(series->unit, best->unit) == 0; run++) {
            best->values[run] =
                (best->higher_is_better ? fmax : fmin)(best->values[run], series->values[run]);
        }
    }
    return best;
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

GArray *history_rows_of_stream(const History *history, int64_t stream_id)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < history->runs->len; i++) {
        if (stream_id == 0 || ((const Run *)history->runs->pdata[i])->stream_id == stream_id) {
            g_array_append_val(rows, i);
        }
    }
    return rows;
}

guint configs_count_figures(const GPtrArray *configs, const GArray *rows, guint limit)
{
    guint count = 0;
    for (guint i = 0; configs != NULL && i < rows->len && count < limit; i++) {
        bool has_figure = false;
        for (guint j = 0; j < configs->len && !has_figure; j++) {
            has_figure =
                !isnan(((const Series *)configs->pdata[j])->values[g_array_index(rows, guint, i)]);
        }
        count += has_figure;
    }
    return count;
}

bool history_is_one_stream(const History *history)
{
    const Run *const *runs = (const Run *const *)history->runs->pdata;
    for (guint i = 1; i < history->runs->len; i++) {
        if (runs[i]->stream_id != runs[0]->stream_id) {
            return false;
        }
    }
    return true;
}

guint *history_number_commits(const History *history)
{
    guint *numbers = g_new0(guint, history->runs->len + 1);
    for (guint i = 1; i < history->runs->len; i++) {
        const Run *run = history->runs->pdata[i];
        const Run *previous = history->runs->pdata[i - 1];
        bool is_same = run->commit != NULL ? commit_is_same(run->commit, previous->commit)
                                           : run->rerun_of != NULL;
        numbers[i] = numbers[i - 1] + !is_same;
    }
    return numbers;
}

static bool share_a_series(const History *history, guint run, guint other)
{
    for (guint i = 0; i < history->series->len; i++) {
        const double *values = ((const Series *)history->series->pdata[i])->values;
        if (!isnan(values[run]) && !isnan(values[other])) {
            return true;
        }
    }
    return false;
}

static bool is_further_shard(const History *history, const guint *rows, guint first, guint next)
{
    const Run *run = history->runs->pdata[rows[next]];
    bool is_shard = run->commit != NULL &&
                    commit_is_same(run->commit, ((Run *)history->runs->pdata[rows[first]])->commit);
    for (guint i = first; i < next && is_shard; i++) {
        is_shard = !share_a_series(history, rows[i], rows[next]);
    }
    return is_shard;
}

guint *history_number_points(const History *history, const GArray *rows, guint *point_count)
{
    guint *points = g_new0(guint, rows->len + 1);
    *point_count = 0;
    for (guint i = 0, first = 0; i < rows->len; i++) {
        if (i == 0 || !is_further_shard(history, (const guint *)rows->data, first, i)) {
            first = i;
            ++*point_count;
        }
        points[i] = *point_count - 1;
    }
    return points;
}
