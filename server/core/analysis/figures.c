/* From a side's results to one figure for each case: reruns pooled, the best configuration kept. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* The results of one case under one configuration, newest first. */
typedef GPtrArray Reruns;

void figure_free(Figure *figure)
{
    case_clear(&figure->subject);
    g_free(figure->label);
    g_free(figure->config);
    g_free(figure->reason);
    g_free(figure->impossible);
    g_clear_pointer(&figure->run_values, g_array_unref);
    g_clear_pointer(&figure->past, g_array_unref);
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

/* A wrong answer in any run stands. Otherwise it is the newest that measured something. */
static const Result *deciding_result(const Reruns *reruns)
{
    const Result *deciding = reruns->pdata[0];
    for (guint i = 0; i < reruns->len && deciding->check != CHECK_FAILED; i++) {
        const Result *result = reruns->pdata[i];
        if (result->check == CHECK_FAILED || deciding->check == CHECK_SKIPPED) {
            deciding = result;
        }
    }
    return deciding;
}

/* The median of the runs' medians, so that a run with many samples does not outvote the rest. */
static Figure pool(const Reruns *reruns, double least_s)
{
    const Result *deciding = deciding_result(reruns);
    Figure figure = {.result = deciding, .check = deciding->check, .value = NAN, .reported_s = NAN};
    if (deciding->check == CHECK_FAILED || deciding->check == CHECK_SKIPPED) {
        return figure;
    }
    figure.run_values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < reruns->len; i++) {
        const Result *result = reruns->pdata[i];
        if (result->check == CHECK_SKIPPED || !g_str_equal(result->unit, deciding->unit)) {
            continue;
        }
        double median = result_value(result);
        if (least_s > 0 && median < least_s && result_is_time(result)) {
            figure.reported_s = median;
        } else {
            g_array_append_val(figure.run_values, median);
            figure.sample_count += result_sample_count(result);
        }
    }
    figure.run_count = figure.run_values->len;
    figure.value = stats_median((const double *)figure.run_values->data, figure.run_count);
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

static Figure *best_of(const GPtrArray *configs, const Device *profile)
{
    g_assert(configs->len > 0);
    Figure best = {0};
    size_t checks[CHECK_COUNT] = {0};
    const Result *failure = NULL;
    const Result *first = ((const Reruns *)configs->pdata[0])->pdata[0];
    double least_s = least_possible_time_s(profile, &first->subject);
    double impossible_s = NAN;
    for (guint i = 0; i < configs->len; i++) {
        Figure pooled = pool(configs->pdata[i], least_s);
        impossible_s = fmin(impossible_s, pooled.reported_s);
        checks[pooled.check]++;
        failure = pooled.check == CHECK_FAILED ? pooled.result : failure;
        Figure loser = pooled;
        if (i == 0 || beats(&pooled, &best)) {
            loser = best;
            best = pooled;
        }
        g_clear_pointer(&loser.run_values, g_array_unref);
    }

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

/* Finds the array under `key`, or adds a new one to `parent`. Takes `key` over. */
static GPtrArray *child_array(GHashTable *by_key, char *key, GPtrArray *parent,
                              GDestroyNotify free_element)
{
    GPtrArray *child = g_hash_table_lookup(by_key, key);
    if (child == NULL) {
        child = g_ptr_array_new_with_free_func(free_element);
        g_ptr_array_add(parent, child);
    }
    g_hash_table_insert(by_key, key, child);
    return child;
}

static bool is_same_problem(const Result *left, const Result *right)
{
    return g_strcmp0(fields_text(&left->tags, TAG_REPEAT), fields_text(&right->tags, TAG_REPEAT)) ==
           0;
}

GPtrArray *figures_from_runs(const GPtrArray *runs, const Selector *selector, const Device *profile)
{
    GDestroyNotify free_array = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(free_array);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (guint j = 0; j < run->results->len; j++) {
            Result *result = run->results->pdata[j];
            if (!selector_matches_result(selector, result)) {
                continue;
            }
            char *key = case_key(&result->subject);
            char *config_key = g_strconcat(key, "/", result->config, NULL);
            GPtrArray *configs = child_array(by_key, key, cases, free_array);
            Reruns *reruns = child_array(by_key, config_key, configs, NULL);
            if (reruns->len == 0 || result->check == CHECK_FAILED ||
                is_same_problem(reruns->pdata[0], result)) {
                g_ptr_array_add(reruns, result);
            }
        }
    }

    GPtrArray *figures = g_ptr_array_new_full(cases->len, (GDestroyNotify)figure_free);
    for (guint i = 0; i < cases->len; i++) {
        g_ptr_array_add(figures, best_of(cases->pdata[i], profile));
    }
    return figures;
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
