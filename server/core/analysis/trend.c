#include "gemmwatch/trend.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

static Result *describe(const Figure *figure, Case subject)
{
    Result *result = result_new(subject);
    result->label = g_strdup(figure->label);
    text_replace(&result->unit, figure->result->unit);
    result->higher_is_better = figure->result->higher_is_better;
    return result;
}

/* m:512,n:512,k:512 also matches that shape with a batch, and has to be able to mean itself. */
static bool is_named_in_full(const Selector *selector, const Case *subject)
{
    const char *metric = selector_value(selector, TERM_METRIC, "metric");
    for (size_t i = 0; i < subject->params.count; i++) {
        const char *name = subject->params.items[i].name;
        const char *value = selector_value(selector, TERM_PARAM, name);
        if (value == NULL || !case_param_is(subject, name, value)) {
            return false;
        }
    }
    return selector_value(selector, TERM_OP, "op") != NULL &&
           g_str_equal(subject->metric, metric != NULL ? metric : METRIC_TIME);
}

static void choose_single(Trend *trend, const Figure *figure)
{
    trend->single = describe(figure, case_copy(&figure->subject));
    g_ptr_array_set_size(trend->cases, 0);
    if (!figure->is_derived) {
        g_ptr_array_add(trend->cases, result_copy(trend->single));
    }
    for (Pass pass = PASS_GRAD_A; figure->is_derived && pass <= PASS_GRAD_B; pass++) {
        g_ptr_array_add(trend->cases, describe(figure, case_with_pass(&figure->subject, pass)));
    }
}

static void line_free(gpointer data)
{
    TrendLine *line = data;
    g_free(line->name);
    history_free(line->history);
    g_clear_pointer(&line->best, g_ptr_array_unref);
    g_array_unref(line->points);
    g_array_unref(line->stretches);
    g_free(line);
}

Trend *trend_new(const Comparison *comparison)
{
    Trend *trend = g_new0(Trend, 1);
    trend->cases = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    trend->lines = g_ptr_array_new_with_free_func(line_free);
    const Side *side = &comparison->sides[CANDIDATE];
    for (guint i = 0; i < side->figures->len && trend->single == NULL; i++) {
        const Figure *figure = side->figures->pdata[i];
        if (side->figures->len == 1 || is_named_in_full(side->selector, &figure->subject)) {
            choose_single(trend, figure);
        } else if (!figure->is_derived && figure->check != CHECK_SKIPPED) {
            g_ptr_array_add(trend->cases, describe(figure, case_copy(&figure->subject)));
        }
    }
    return trend;
}

void trend_free(Trend *trend)
{
    g_clear_pointer(&trend->single, result_free);
    g_ptr_array_unref(trend->cases);
    g_ptr_array_unref(trend->lines);
    g_free(trend);
}

TrendLine *trend_add_line(Trend *trend, const char *name)
{
    TrendLine *line = g_new0(TrendLine, 1);
    line->name = g_strdup(name);
    line->history = history_new();
    line->points = g_array_new(FALSE, FALSE, sizeof(TrendPoint));
    line->stretches = g_array_new(FALSE, FALSE, sizeof(TrendStretch));
    g_ptr_array_add(trend->lines, line);
    return line;
}

static double figure_in(const TrendLine *line, guint series, guint run)
{
    return g_array_index(((const Result *)line->best->pdata[series])->samples, double, run);
}

/* Each case's median score in the first line that has it, which `known` keeps by case key. */
static double *reference_scores(const TrendLine *line, GHashTable *known)
{
    double *scores = g_new0(double, line->best->len);
    for (guint i = 0; i < line->best->len; i++) {
        const Result *series = line->best->pdata[i];
        g_autofree char *key = case_key(&series->subject);
        const double *held = g_hash_table_lookup(known, key);
        if (held != NULL) {
            scores[i] = *held;
            continue;
        }
        g_autofree double *values =
            g_memdup2(series->samples->data, series->samples->len * sizeof(double));
        size_t count = stats_keep_present(values, series->samples->len);
        scores[i] = score_of(stats_median(values, count), series->higher_is_better);
        g_hash_table_insert(known, g_steal_pointer(&key), g_memdup2(&scores[i], sizeof(double)));
    }
    return scores;
}

/* The shards of a commit make one point between them: runs of it that share no case. */
static bool is_further_shard(const TrendLine *line, guint run, const double *figures)
{
    const char *commit = ((const Run *)line->history->runs->pdata[run])->commit;
    const Run *previous = line->history->runs->pdata[run - 1];
    if (commit == NULL || !commit_is_same(commit, previous->commit)) {
        return false;
    }
    for (guint i = 0; i < line->best->len; i++) {
        if (!isnan(figures[i]) && !isnan(figure_in(line, i, run))) {
            return false;
        }
    }
    return true;
}

/* NAN for a run with too few of the cases, such as a rerun of suspects. */
static double combine(const Trend *trend, const TrendLine *line, const double *figures,
                      const double *references)
{
    Mean mean = {0};
    for (guint i = 0; i < line->best->len; i++) {
        const Result *series = line->best->pdata[i];
        mean_add(&mean, trend->single != NULL
                            ? figures[i]
                            : score_of(figures[i], series->higher_is_better) - references[i]);
    }
    if (trend->single != NULL) {
        return mean.count == trend->cases->len ? mean.sum : NAN;
    }
    return 2 * mean.count > line->best->len ? exp(mean_value(&mean)) : NAN;
}

static void find_points(const Trend *trend, TrendLine *line, const double *references)
{
    const GPtrArray *runs = line->history->runs;
    g_autofree double *figures = g_new0(double, line->best->len);
    for (guint run = 0; run < runs->len;) {
        TrendPoint point = {0};
        for (guint first = run;
             run < runs->len && (run == first || is_further_shard(line, run, figures)); run++) {
            for (guint i = 0; i < line->best->len; i++) {
                double figure = figure_in(line, i, run);
                figures[i] = run == first || !isnan(figure) ? figure : figures[i];
                point.run = isnan(figure) ? point.run : runs->pdata[run];
            }
        }
        point.value = combine(trend, line, figures, references);
        if (!isnan(point.value)) {
            g_array_append_val(line->points, point);
        }
    }
}

/*
 * The bound that the stretch's last run was held to, which that run had no say in. In a long
 * stretch, the median of several along it.
 */
static double usual_bound(const double *scores, const TrendStretch *stretch, bool is_worse)
{
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(double));
    for (int64_t end = stretch->last; end > stretch->first; end -= HISTORY_USED_POINTS) {
        size_t count = MIN(end, HISTORY_USED_POINTS);
        g_autofree double *recent = g_memdup2(scores + end - count, count * sizeof(double));
        count = stats_keep_present(recent, count);
        if (count >= HISTORY_MIN_POINTS) {
            Noise noise = noise_of(recent, count);
            double bound = fmax(noise_bound(&noise, is_worse, 1), log1p(SMALLEST_CHANGE_DEFAULT));
            g_array_append_val(bounds, bound);
        }
    }
    return stats_median((const double *)bounds->data, bounds->len);
}

static void find_stretches(TrendLine *line, bool higher_is_better)
{
    g_autoptr(Result) series = result_new(case_new(NULL));
    series->higher_is_better = higher_is_better;
    g_autofree double *scores = g_new0(double, line->points->len);
    for (guint i = 0; i < line->points->len; i++) {
        double value = g_array_index(line->points, TrendPoint, i).value;
        result_add_sample(series, value);
        scores[i] = score_of(value, higher_is_better);
    }
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    history_find_steps(series, 1, steps);

    for (guint i = 0; i <= steps->len; i++) {
        guint first = i > 0 ? g_array_index(steps, Step, i - 1).first_after : 0;
        guint end = i < steps->len ? g_array_index(steps, Step, i).first_after : line->points->len;
        TrendStretch stretch = {.first = first, .last = end - 1};
        stretch.level = stats_median(&g_array_index(series->samples, double, first), end - first);
        stretch.low = stretch.level / exp(usual_bound(scores, &stretch, higher_is_better));
        stretch.high = stretch.level * exp(usual_bound(scores, &stretch, !higher_is_better));
        g_array_append_val(line->stretches, stretch);
    }
}

static bool is_same_moment(const Run *run, const Run *other)
{
    return run == other || (run->commit != NULL && commit_is_same(run->commit, other->commit));
}

/* Lines share a position where they measured the same commit. */
static void place_points(Trend *trend, const GPtrArray *order)
{
    g_autofree guint *placed = g_new0(guint, trend->lines->len);
    const Run *previous = NULL;
    guint commit_start = 0;
    guint end = 0;
    for (guint i = 0; i < order->len; i++) {
        const Run *run = order->pdata[i];
        commit_start = previous != NULL && is_same_moment(run, previous) ? commit_start : end;
        previous = run;
        for (guint j = 0; j < trend->lines->len; j++) {
            const GArray *points = ((const TrendLine *)trend->lines->pdata[j])->points;
            TrendPoint *point = (TrendPoint *)points->data + placed[j];
            if (placed[j] < points->len && point->run == run) {
                point->position = MAX(commit_start, placed[j] > 0 ? point[-1].position + 1 : 0);
                end = MAX(end, point->position + 1);
                placed[j]++;
            }
        }
    }
}

void trend_compute(Trend *trend, const GPtrArray *order)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < trend->lines->len;) {
        TrendLine *line = trend->lines->pdata[i];
        line->best = history_best_series(line->history, NULL, NULL);
        g_autofree double *references = reference_scores(line, known);
        find_points(trend, line, references);
        if (line->points->len == 0) {
            g_ptr_array_remove_index(trend->lines, i);
            continue;
        }
        find_stretches(line, trend->single != NULL && trend->single->higher_is_better);
        i++;
    }
    place_points(trend, order);
}
