/* From many runs to one trustworthy time for each case. */
#include "calibration.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/sweep.h"
#include "gemmwatch/text.h"

#include <math.h>

static bool spans_nodes(const Run *run)
{
    return run->nodes->len > 1;
}

/* The median over the runs that span nodes, or over those that do not. */
static double typical_time_s(const History *matrix, const Series *series, bool is_spanning)
{
    g_autofree double *times = g_new(double, matrix->runs->len);
    for (guint i = 0; i < matrix->runs->len; i++) {
        times[i] = spans_nodes(matrix->runs->pdata[i]) == is_spanning ? series->values[i] : NAN;
    }
    return stats_median(times, stats_keep_present(times, matrix->runs->len));
}

/* A run of each case's best config. `origins` maps its results to the matrix's cases. */
static Run *typical_run(const History *matrix, bool is_spanning, GHashTable *origins)
{
    Run *run = run_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < matrix->series->len; i++) {
        Series *series = matrix->series->pdata[i];
        double time_s = typical_time_s(matrix, series, is_spanning);
        if (!(time_s > 0) || !series_is_time(series) ||
            !(case_is_gemm(&series->subject) || case_is_collective(&series->subject)) ||
            !g_str_equal(series->subject.metric, METRIC_TIME)) {
            continue;
        }
        g_autofree char *key = case_key(&series->subject);
        Result *result = g_hash_table_lookup(by_key, key);
        if (result == NULL) {
            result = result_new(case_copy(&series->subject));
            result_add_sample(result, time_s);
            g_ptr_array_add(run->results, result);
            g_hash_table_insert(by_key, g_steal_pointer(&key), result);
            g_hash_table_insert(origins, result, &series->subject);
        }
        double *best_s = &result_samples(result)[0];
        *best_s = fmin(*best_s, time_s);
    }
    return run;
}

/* Run by run, since a sweep is condemned by its own large sizes. Gives how many it dropped. */
static size_t drop_flagged_points(const Device *device, History *matrix, guint position)
{
    g_autoptr(Run) run = run_new();
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < matrix->series->len; i++) {
        Series *series = matrix->series->pdata[i];
        double *value = &series->values[position];
        if (!isnan(*value) && series_is_time(series) && case_is_collective(&series->subject)) {
            Result *result = result_new(case_copy(&series->subject));
            result->config = name_copy(series->config);
            result_add_sample(result, *value);
            g_ptr_array_add(run->results, result);
            g_hash_table_insert(values, result, value);
        }
    }
    size_t count = 0;
    g_autoptr(GPtrArray) sweeps = sweeps_fit(run, device, &(FitOptions){.max_bytes = INFINITY});
    for (guint i = 0; i < sweeps->len; i++) {
        const GArray *points = ((const Sweep *)sweeps->pdata[i])->points;
        for (guint j = 0; j < points->len; j++) {
            const SweepPoint *point = &g_array_index(points, SweepPoint, j);
            if (point->flag != FLAG_NONE) {
                *(double *)g_hash_table_lookup(values, point->result) = NAN;
                count++;
            }
        }
    }
    return count;
}

/* A level that results show to exist is added, with its whole latency left to the static cost. */
static void make_room(Device *device, const Run *run, bool is_spanning)
{
    double most_ranks = 0;
    for (guint i = 0; i < run->results->len; i++) {
        const Case *subject = &((const Result *)run->results->pdata[i])->subject;
        if (case_is_collective(subject)) {
            most_ranks = fmax(most_ranks, fields_number(&subject->params, "ranks"));
        }
    }
    GridLevel *level = &device->grid[is_spanning ? LEVEL_NODES : LEVEL_CARDS];
    if (level->size == 0 && most_ranks > 1) {
        double inner = is_spanning ? fmax(1, (double)device->grid[LEVEL_CARDS].size) : 1;
        level->size = (int64_t)CLAMP(ceil(most_ranks / inner), 2, LEVEL_SIZE_MAX);
        level->latency = quantity_of(0, DIMENSION_TIME, QUANTITY_ASSUMED);
        device_assume_defaults(device);
    }
}

static void add_samples(Device *device, const History *matrix, bool is_spanning, GArray *samples,
                        GPtrArray *notes)
{
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    g_autoptr(Run) run = typical_run(matrix, is_spanning, origins);
    make_room(device, run, is_spanning);
    g_autoptr(GError) trouble = NULL;
    size_t unmodelled = 0;
    for (guint i = 0; i < run->results->len; i++) {
        Sample sample = {.subject = g_hash_table_lookup(origins, run->results->pdata[i]),
                         .node_count = is_spanning ? 2 : 0,
                         .time_s = result_value(run->results->pdata[i])};
        if (!work_of(device, sample.subject, sample.node_count, &sample.work,
                     trouble == NULL ? &trouble : NULL)) {
            unmodelled++;
        } else if (sample.work.flop > 0 || sample.work.ring.link_bytes > 0) {
            g_array_append_val(samples, sample);
        }
    }
    if (trouble != NULL) {
        text_list_add(notes, "%zu case%s left out, the first because %s", unmodelled,
                      text_plural(unmodelled), trouble->message);
    }
}

/* A run by the method that most of them state, the latest between equals; or NULL. */
static const Run *find_usual_method(const GPtrArray *runs)
{
    const Run *usual = NULL;
    guint most = 0;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        guint count = 0;
        for (guint j = 0; j < runs->len; j++) {
            count += runs_share_a_method(run, runs->pdata[j]);
        }
        if (run_states_method(run) &&
            (usual == NULL || count > most || (count == most && run->order_us > usual->order_us))) {
            usual = run;
            most = count;
        }
    }
    return usual;
}

/* Runs that state no method stay, since a device's collectives are often imported. */
static void drop_other_methods(History *matrix, GPtrArray *notes)
{
    const Run *usual = find_usual_method(matrix->runs);
    size_t count = 0;
    for (guint i = 0; i < matrix->runs->len; i++) {
        const Run *run = matrix->runs->pdata[i];
        if (!run_states_method(run) || runs_share_a_method(run, usual)) {
            continue;
        }
        for (guint j = 0; j < matrix->series->len; j++) {
            ((Series *)matrix->series->pdata[j])->values[i] = NAN;
        }
        count++;
    }
    if (count > 0) {
        g_autofree char *method = run_method(usual);
        text_list_add(notes, "%zu run%s left out, as measured by another method than %s", count,
                      text_plural(count), method);
    }
}

GArray *calibration_samples(Device *device, History *matrix, GPtrArray *notes)
{
    drop_other_methods(matrix, notes);
    size_t flagged = 0;
    for (guint i = 0; i < matrix->runs->len; i++) {
        flagged += drop_flagged_points(device, matrix, i);
    }
    if (flagged > 0) {
        text_list_add(notes,
                      "%zu collective result%s left out as outliers, or with an impossible "
                      "sweep",
                      flagged, text_plural(flagged));
    }
    history_drop_impossible(device, matrix);
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    add_samples(device, matrix, false, samples, notes);
    add_samples(device, matrix, true, samples, notes);
    return samples;
}
