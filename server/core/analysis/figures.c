/* From a side's results to one figure for each case: reruns pooled, the best configuration kept. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* The readings of one case under one configuration, newest first, before they have values. */
typedef GArray Reruns;

static const Result *result_at(const Reruns *reruns, guint position)
{
    return g_array_index(reruns, Reading, position).result;
}

void figure_free(Figure *figure)
{
    case_clear(&figure->subject);
    g_free(figure->label);
    g_free(figure->config);
    g_free(figure->reason);
    g_free(figure->impossible);
    g_clear_pointer(&figure->readings, g_array_unref);
    g_clear_pointer(&figure->skips, g_array_unref);
    g_clear_pointer(&figure->history, g_ptr_array_unref);
    g_free(figure);
}

bool figure_has_value(const Figure *figure)
{
    return figure != NULL && !isnan(figure->value);
}

static double figure_time_s(const Figure *figure)
{
    return figure_has_value(figure) && result_is_time(figure->result) ? figure->value : NAN;
}

double figure_tflops(const Figure *figure)
{
    return figure != NULL ? case_flop(&figure->subject) / figure_time_s(figure) / 1e12 : NAN;
}

double figure_bus_bytes_per_s(const Figure *figure)
{
    return figure != NULL ? case_bus_bytes(&figure->subject) / figure_time_s(figure) : NAN;
}

static bool is_stop(const Result *result)
{
    return result->check == CHECK_SKIPPED && g_strcmp0(result->reason, SKIPPED_BY_STOP) == 0;
}

static bool is_among(const GPtrArray *runs, const Reading *reading)
{
    return runs == NULL || g_ptr_array_find((GPtrArray *)runs, reading->run, NULL);
}

static bool has_reached(const GArray *readings, const GPtrArray *runs, const char *config)
{
    for (guint i = 0; readings != NULL && i < readings->len; i++) {
        const Reading *reading = &g_array_index(readings, Reading, i);
        if (g_strcmp0(reading->result->config, config) == 0 && !is_stop(reading->result) &&
            is_among(runs, reading)) {
            return true;
        }
    }
    return false;
}

const Reading *figure_next_unreached(const Figure *figure, const GPtrArray *runs, guint *position)
{
    while (figure != NULL && figure->skips != NULL && *position < figure->skips->len) {
        const Reading *skip = &g_array_index(figure->skips, Reading, (*position)++);
        if (is_stop(skip->result) && is_among(runs, skip) &&
            !has_reached(figure->readings, runs, skip->result->config) &&
            !has_reached(figure->skips, runs, skip->result->config)) {
            return skip;
        }
    }
    return NULL;
}

/* A wrong answer in any run stands. Otherwise it is the newest that measured something. */
static const Result *deciding_result(const Reruns *reruns)
{
    const Result *deciding = result_at(reruns, 0);
    for (guint i = 0; i < reruns->len && deciding->check != CHECK_FAILED; i++) {
        const Result *result = result_at(reruns, i);
        if (result->check == CHECK_FAILED || deciding->check == CHECK_SKIPPED) {
            deciding = result;
        }
    }
    return deciding;
}

/* The median of the runs' medians, so that a run with many samples does not outvote the rest. */
static Figure pool(const Reruns *reruns, double least_s, GArray *readings)
{
    const Result *deciding = deciding_result(reruns);
    Figure figure = {.result = deciding, .check = deciding->check, .value = NAN, .reported_s = NAN};
    if (deciding->check == CHECK_FAILED || deciding->check == CHECK_SKIPPED) {
        return figure;
    }
    g_autofree double *values = g_new(double, reruns->len);
    for (guint i = 0; i < reruns->len; i++) {
        Reading reading = g_array_index(reruns, Reading, i);
        const Result *result = reading.result;
        if (result->check == CHECK_SKIPPED || !g_str_equal(result->unit, deciding->unit)) {
            continue;
        }
        reading.value = result_value(result);
        reading.is_impossible = least_s > 0 && reading.value < least_s && result_is_time(result);
        g_array_append_val(readings, reading);
        if (reading.is_impossible) {
            figure.reported_s = reading.value;
        } else {
            values[figure.run_count++] = reading.value;
            figure.sample_count += result_measured_count(result);
        }
    }
    figure.value = stats_median(values, figure.run_count);
    figure.scatter = result_deviation(deciding) / fabs(figure.value);
    return figure;
}

static bool beats(const Figure *challenger, const Figure *holder)
{
    if (!figure_has_value(holder)) {
        return figure_has_value(challenger) ||
               (challenger->check == CHECK_FAILED
                    ? holder->check != CHECK_FAILED
                    : holder->check == CHECK_SKIPPED && challenger->check != CHECK_SKIPPED);
    }
    if (!figure_has_value(challenger) ||
        !g_str_equal(challenger->result->unit, holder->result->unit)) {
        return false;
    }
    return holder->result->higher_is_better ? challenger->value > holder->value
                                            : challenger->value < holder->value;
}

static GArray *find_skips(const GPtrArray *configs)
{
    GArray *skips = NULL;
    for (guint i = 0; i < configs->len; i++) {
        const Reruns *reruns = configs->pdata[i];
        for (guint j = 0; j < reruns->len; j++) {
            if (result_at(reruns, j)->check == CHECK_SKIPPED) {
                skips = skips != NULL ? skips : g_array_new(FALSE, FALSE, sizeof(Reading));
                g_array_append_val(skips, g_array_index(reruns, Reading, j));
            }
        }
    }
    return skips;
}

static Figure *best_of(const GPtrArray *configs, const Device *profile)
{
    g_assert(configs->len > 0);
    Figure best = {0};
    size_t checks[CHECK_COUNT] = {0};
    const Result *failure = NULL;
    const Result *first = result_at(configs->pdata[0], 0);
    GArray *readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    double least_s = least_possible_time_s(profile, &first->subject);
    double impossible_s = NAN;
    for (guint i = 0; i < configs->len; i++) {
        Figure pooled = pool(configs->pdata[i], least_s, readings);
        impossible_s = fmin(impossible_s, pooled.reported_s);
        checks[pooled.check]++;
        failure = pooled.check == CHECK_FAILED ? pooled.result : failure;
        best = i == 0 || beats(&pooled, &best) ? pooled : best;
    }

    best.readings = readings;
    best.skips = find_skips(configs);
    best.subject = case_copy(&best.result->subject);
    best.label = g_strdup(best.result->label);
    best.config = g_strdup(best.result->config);
    best.reason = g_strdup(best.result->reason);
    best.config_count = configs->len;
    memcpy(best.checks, checks, sizeof checks);
    best.reported_s = impossible_s;
    if (!isnan(impossible_s) && !figure_has_value(&best) && best.check != CHECK_FAILED) {
        best.impossible = time_why_impossible(profile, &best.subject, impossible_s);
    }
    if (failure != NULL && best.check != CHECK_FAILED) {
        g_free(best.reason);
        best.reason = g_strdup_printf("configuration %s failed: %s",
                                      failure->config ? failure->config : "(unnamed)",
                                      failure->reason ? failure->reason : "no reason given");
    }
    return g_memdup2(&best, sizeof best);
}

static bool is_same_problem(const Result *left, const Result *right)
{
    return g_strcmp0(fields_text(&left->tags, TAG_REPEAT), fields_text(&right->tags, TAG_REPEAT)) ==
           0;
}

/* The readings of the result's configuration among those of its case, which are added if new. */
static Reruns *reruns_for(GPtrArray *configs, const Result *result)
{
    for (guint i = configs->len; i-- > 0;) {
        if (g_strcmp0(result_at(configs->pdata[i], 0)->config, result->config) == 0) {
            return configs->pdata[i];
        }
    }
    g_ptr_array_add(configs, g_array_new(FALSE, FALSE, sizeof(Reading)));
    return configs->pdata[configs->len - 1];
}

GPtrArray *figures_from_runs(const GPtrArray *runs, const Selector *selector, const Device *profile)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (guint j = 0; j < run->results->len; j++) {
            const Result *result = run->results->pdata[j];
            if (!selector_matches_result(selector, result)) {
                continue;
            }
            g_autofree char *key = case_key(&result->subject);
            GPtrArray *configs = g_hash_table_lookup(by_key, key);
            if (configs == NULL) {
                configs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
                g_ptr_array_add(cases, configs);
                g_hash_table_insert(by_key, g_steal_pointer(&key), configs);
            }
            Reruns *reruns = reruns_for(configs, result);
            Reading reading = {.run = run, .result = result};
            if (reruns->len == 0 || result->check == CHECK_FAILED ||
                is_same_problem(result_at(reruns, 0), result)) {
                g_array_append_val(reruns, reading);
            }
        }
    }

    GPtrArray *figures = g_ptr_array_new_full(cases->len, (GDestroyNotify)figure_free);
    for (guint i = 0; i < cases->len; i++) {
        g_ptr_array_add(figures, best_of(cases->pdata[i], profile));
    }
    return figures;
}

static void add_rerun(Figure *figure, const Figure *rerun)
{
    if (rerun->check == CHECK_FAILED) {
        figure->check = CHECK_FAILED;
        figure->value = NAN;
        g_free(figure->reason);
        figure->reason = g_strconcat("in a rerun: ", rerun->reason, NULL);
    } else if (rerun->checks[CHECK_FAILED] > 0 && figure->checks[CHECK_FAILED] == 0) {
        figure->checks[CHECK_FAILED] = rerun->checks[CHECK_FAILED];
        text_replace(&figure->reason, rerun->reason);
    }

    /* A run of some other configuration alone says nothing about these. */
    guint own_count = figure->readings->len;
    for (guint i = 0; i < rerun->readings->len; i++) {
        const Reading *reading = &g_array_index(rerun->readings, Reading, i);
        bool is_alike = false;
        for (guint j = 0; j < own_count && !is_alike; j++) {
            const Result *own = result_at(figure->readings, j);
            is_alike = g_strcmp0(own->config, reading->result->config) == 0 &&
                       g_str_equal(own->unit, reading->result->unit) &&
                       is_same_problem(own, reading->result);
        }
        if (is_alike) {
            g_array_append_vals(figure->readings, reading, 1);
        }
    }
}

void figures_add_reruns(GPtrArray *figures, const GPtrArray *reruns, const Side *side)
{
    g_autoptr(GPtrArray) others = figures_from_runs(reruns, side->selector, side->profile);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < others->len; i++) {
        g_hash_table_insert(by_key, case_key(&((Figure *)others->pdata[i])->subject),
                            others->pdata[i]);
    }
    for (guint i = 0; i < figures->len && others->len > 0; i++) {
        Figure *figure = figures->pdata[i];
        g_autofree char *key = case_key(&figure->subject);
        const Figure *rerun = g_hash_table_lookup(by_key, key);
        if (rerun != NULL && figure->check != CHECK_FAILED) {
            add_rerun(figure, rerun);
        }
    }
}

CaseIndex *figures_index(const GPtrArray *figures, const GPtrArray *left_out)
{
    CaseIndex *index = case_index_new(left_out);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = figures->pdata[i];
        case_index_add(index, &figure->subject);
    }
    return index;
}
