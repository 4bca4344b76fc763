/* From a side's results to one figure for each case: reruns pooled, the best configuration kept. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* The readings of one case under one configuration, newest first, before they have values. */
typedef struct {
    const Reading *items;
    guint len;
} Reruns;

static const Result *result_at(const Reruns *reruns, guint position)
{
    return reruns->items[position].result;
}

void figure_free(Figure *figure)
{
    case_clear(&figure->subject);
    g_free(figure->label);
    name_free(figure->config);
    g_free(figure->reason);
    g_free(figure->impossible);
    if (figure->has_added_readings) {
        g_free(figure->readings);
    }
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

static bool has_reached(const Reading *readings, guint count, const GPtrArray *runs,
                        const char *config)
{
    for (guint i = 0; i < count; i++) {
        const Reading *reading = &readings[i];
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
            !has_reached(figure->readings, figure->reading_count, runs, skip->result->config) &&
            !has_reached((const Reading *)figure->skips->data, figure->skips->len, runs,
                         skip->result->config)) {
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
static Figure pool(const Reruns *reruns, double least_s, Figure *whole)
{
    const Result *deciding = deciding_result(reruns);
    Figure figure = {.result = deciding, .check = deciding->check, .value = NAN, .reported_s = NAN};
    if (deciding->check == CHECK_FAILED || deciding->check == CHECK_SKIPPED) {
        return figure;
    }
    g_autofree double *values = g_new(double, reruns->len);
    for (guint i = 0; i < reruns->len; i++) {
        Reading reading = reruns->items[i];
        const Result *result = reading.result;
        if (result->check == CHECK_SKIPPED || !g_str_equal(result->unit, deciding->unit)) {
            continue;
        }
        reading.value = result_value(result);
        reading.is_impossible = least_s > 0 && reading.value < least_s && result_is_time(result);
        whole->readings[whole->reading_count++] = reading;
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

static GArray *find_skips(const GArray *readings)
{
    GArray *skips = NULL;
    for (guint i = 0; i < readings->len; i++) {
        if (g_array_index(readings, Reading, i).result->check == CHECK_SKIPPED) {
            skips = skips != NULL ? skips : g_array_new(FALSE, FALSE, sizeof(Reading));
            g_array_append_val(skips, g_array_index(readings, Reading, i));
        }
    }
    return skips;
}

static bool share_config(const Result *left, const Result *right)
{
    return g_strcmp0(left->config, right->config) == 0;
}

static Reruns reruns_at(const GArray *readings, guint position)
{
    Reruns reruns = {&g_array_index(readings, Reading, position), 1};
    while (position + reruns.len < readings->len &&
           share_config(result_at(&reruns, 0), result_at(&reruns, reruns.len))) {
        reruns.len++;
    }
    return reruns;
}

/* The readings are of one case, with those of each configuration together. */
static Figure *best_of(const GArray *readings, const Device *profile)
{
    Figure *whole = g_malloc(sizeof(Figure) + readings->len * sizeof(Reading));
    *whole = (Figure){.readings = (Reading *)(whole + 1)};
    Figure best = {0};
    const Result *failure = NULL;
    double least_s =
        least_possible_time_s(profile, &g_array_index(readings, Reading, 0).result->subject);
    double impossible_s = NAN;
    guint position = 0;
    do {
        Reruns reruns = reruns_at(readings, position);
        Figure pooled = pool(&reruns, least_s, whole);
        impossible_s = fmin(impossible_s, pooled.reported_s);
        whole->checks[pooled.check]++;
        whole->config_count++;
        failure = pooled.check == CHECK_FAILED ? pooled.result : failure;
        best = position == 0 || beats(&pooled, &best) ? pooled : best;
        position += reruns.len;
    } while (position < readings->len);

    best.readings = whole->readings;
    best.reading_count = whole->reading_count;
    best.skips = find_skips(readings);
    best.subject = case_copy(&best.result->subject);
    best.label = g_strdup(best.result->label);
    best.config = name_copy(best.result->config);
    best.reason = g_strdup(best.result->reason);
    best.config_count = whole->config_count;
    memcpy(best.checks, whole->checks, sizeof best.checks);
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
    *whole = best;
    return whole;
}

static bool is_same_problem(const Result *left, const Result *right)
{
    return g_strcmp0(fields_text(&left->tags, TAG_REPEAT), fields_text(&right->tags, TAG_REPEAT)) ==
           0;
}

/* A result that the selector lets through, in a chain of those of its case. */
typedef struct {
    const Result *result;
    guint run;
    guint next; /* 0 at the end */
} Link;

/* Appends the links, and gives the position of each case's first. */
static GArray *link_cases(const GPtrArray *runs, const Selector *selector, GArray *links)
{
    GArray *firsts = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) lasts = case_table_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (guint j = 0; j < run->results->len; j++) {
            Result *result = run->results->pdata[j];
            if (!selector_matches_result(selector, result)) {
                continue;
            }
            guint after_last = GPOINTER_TO_UINT(g_hash_table_lookup(lasts, &result->subject));
            if (after_last == 0) {
                g_array_append_val(firsts, links->len);
            } else {
                g_array_index(links, Link, after_last - 1).next = links->len;
            }
            g_array_append_vals(links, &(Link){result, i, 0}, 1);
            g_hash_table_insert(lasts, &result->subject, GUINT_TO_POINTER(links->len));
        }
    }
    return firsts;
}

/* Puts it after the others of its configuration, unless it may be of another problem than they. */
static void add_reading(GArray *readings, Reading reading)
{
    const Reading *all = (const Reading *)readings->data;
    guint end = readings->len;
    while (end > 0 && !share_config(all[end - 1].result, reading.result)) {
        end--;
    }
    guint first = end;
    while (first > 0 && share_config(all[first - 1].result, reading.result)) {
        first--;
    }
    if (end == 0 || reading.result->check == CHECK_FAILED ||
        is_same_problem(all[first].result, reading.result)) {
        g_array_insert_val(readings, end > 0 ? end : readings->len, reading);
    }
}

GPtrArray *figures_from_runs(const GPtrArray *runs, const Selector *selector, const Device *profile)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    g_autoptr(GArray) firsts = link_cases(runs, selector, links);
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    GPtrArray *figures = g_ptr_array_new_full(firsts->len, (GDestroyNotify)figure_free);
    for (guint i = 0; i < firsts->len; i++) {
        g_array_set_size(readings, 0);
        guint position = g_array_index(firsts, guint, i);
        do {
            const Link *link = &g_array_index(links, Link, position);
            add_reading(readings, (Reading){.run = runs->pdata[link->run], .result = link->result});
            position = link->next;
        } while (position != 0);
        g_ptr_array_add(figures, best_of(readings, profile));
    }
    return figures;
}

static void append_reading(Figure *figure, const Reading *reading)
{
    Reading *readings = g_new(Reading, figure->reading_count + 1);
    memcpy(readings, figure->readings, figure->reading_count * sizeof(Reading));
    readings[figure->reading_count++] = *reading;
    if (figure->has_added_readings) {
        g_free(figure->readings);
    }
    figure->readings = readings;
    figure->has_added_readings = true;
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
    guint own_count = figure->reading_count;
    for (guint i = 0; i < rerun->reading_count; i++) {
        const Reading *reading = &rerun->readings[i];
        bool is_alike = false;
        for (guint j = 0; j < own_count && !is_alike; j++) {
            const Result *own = figure->readings[j].result;
            is_alike = g_strcmp0(own->config, reading->result->config) == 0 &&
                       g_str_equal(own->unit, reading->result->unit) &&
                       is_same_problem(own, reading->result);
        }
        if (is_alike) {
            append_reading(figure, reading);
        }
    }
}

void figures_add_reruns(GPtrArray *figures, const GPtrArray *reruns, const Side *side)
{
    g_autoptr(GPtrArray) others = figures_from_runs(reruns, side->selector, side->profile);
    g_autoptr(GHashTable) by_case = case_table_new(NULL);
    for (guint i = 0; i < others->len; i++) {
        g_hash_table_insert(by_case, &((Figure *)others->pdata[i])->subject, others->pdata[i]);
    }
    for (guint i = 0; i < figures->len && others->len > 0; i++) {
        Figure *figure = figures->pdata[i];
        const Figure *rerun = g_hash_table_lookup(by_case, &figure->subject);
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
