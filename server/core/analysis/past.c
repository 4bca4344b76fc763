/* Makes a baseline's figures of a history. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

static GPtrArray *configs_asked(const Comparison *comparison, const GPtrArray *configs)
{
    const char *config = comparison_config(comparison);
    GPtrArray *asked = g_ptr_array_new();
    for (guint i = 0; i < configs->len; i++) {
        Series *series = configs->pdata[i];
        if (series->unit != NULL && (config == NULL || g_strcmp0(config, series->config) == 0)) {
            g_ptr_array_add(asked, series);
        }
    }
    return asked;
}

static bool is_missing(const GPtrArray *members, const GPtrArray *configs)
{
    for (guint i = 0; i < members->len; i++) {
        const Coverage *coverage = ((const Member *)members->pdata[i])->coverage;
        for (guint j = 0; j < configs->len; j++) {
            if (coverage[((const Series *)configs->pdata[j])->number] >= COVERAGE_DROPPED) {
                return true;
            }
        }
    }
    return false;
}

/* The median of the members' levels, as a side's figure is the median of its runs'. */
static void find_level(const GPtrArray *members, bool takes_best, Figure *figure)
{
    g_autofree double *levels = g_new(double, members->len);
    size_t count = 0;
    for (guint i = 0; i < members->len; i++) {
        const Past *past =
            member_past(members->pdata[i], figure->history, figure->result, takes_best);
        if (past != NULL) {
            levels[count++] = past->level;
            figure->run_count = MAX(figure->run_count, MIN(past->count, HISTORY_USED_POINTS));
        }
    }
    figure->value = stats_median(levels, count);
}

/* Under the configuration that the candidate shows, or else the best. Takes `configs` over. */
static Figure *figure_of(Comparison *comparison, GPtrArray *configs, const Figure *candidate)
{
    const Series *shown = candidate != NULL ? series_with_config(configs, candidate->config) : NULL;
    const Series *series = shown != NULL ? shown : configs->pdata[0];
    Result *result = result_new((Case){0});
    result->config = name_copy(shown != NULL || configs->len == 1 ? series->config : NULL);
    name_replace(&result->unit, series->unit);
    result->higher_is_better = series->higher_is_better;
    g_ptr_array_add(comparison->history_results, result);

    const char *label =
        series->label == NULL && candidate != NULL ? candidate->label : series->label;
    Figure figure = {.subject = case_copy(&series->subject),
                     .label = g_strdup(label),
                     .config = name_copy(result->config),
                     .result = result,
                     .config_count = 1,
                     .history = configs};
    find_level(comparison->members, shown == NULL, &figure);
    if (isnan(figure.value) && shown != NULL) {
        name_replace(&figure.config, NULL);
        find_level(comparison->members, true, &figure);
    }
    return g_memdup2(&figure, sizeof figure);
}

/* For each case of the history, the figure that is of it, or NULL. */
static const Figure **by_case_number(const History *history, const GPtrArray *figures)
{
    const Figure **found = g_new0(const Figure *, history->cases->len + 1);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = figures->pdata[i];
        const GPtrArray *configs = history_find_case(history, &figure->subject);
        if (configs != NULL) {
            found[((const Series *)configs->pdata[0])->case_number] = figure;
        }
    }
    return found;
}

void past_add_figures(Comparison *comparison, const GPtrArray *candidates, GPtrArray *figures)
{
    const History *history = comparison->context.history;
    g_autofree const Figure **wanted = by_case_number(history, candidates);
    g_autofree const Figure **pinned = by_case_number(history, figures);
    for (guint i = 0; i < history->cases->len; i++) {
        g_autoptr(GPtrArray) configs = configs_asked(comparison, history->cases->pdata[i]);
        if (configs->len == 0 || figure_has_value(pinned[i]) ||
            (wanted[i] == NULL && !is_missing(comparison->members, configs))) {
            continue;
        }
        Figure *figure = figure_of(comparison, g_steal_pointer(&configs), wanted[i]);
        if (!figure_has_value(figure)) {
            figure_free(figure);
            continue;
        }
        if (pinned[i] != NULL) {
            g_ptr_array_remove(figures, (Figure *)pinned[i]);
        }
        g_ptr_array_add(figures, figure);
    }
}

GPtrArray *comparison_missing_series(const Comparison *comparison, const Selector *cases)
{
    GPtrArray *missing = g_ptr_array_new();
    for (guint i = 0; i < comparison->rows->len; i++) {
        const CompareRow *row = comparison->rows->pdata[i];
        if (selector_matches_case(cases, &row->subject, row->label)) {
            gate_add_missing_series(comparison->members, row, comparison_config(comparison),
                                    missing);
        }
    }
    return missing;
}
