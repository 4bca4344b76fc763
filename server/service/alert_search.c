#include "alert_search.h"

#include "alert_scan.h"
#include "causes.h"
#include "gemmwatch/commit.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"
#include "store/baselines.h"
#include "store/bisections.h"
#include "webhooks.h"

#include <math.h>

#define RESTORED_SHARE 0.9

enum {
    KNOWN_ALERTS_MAX = 500,
    SAME_CAUSE_COMMITS = 3, /* how far noise can misplace a step that is not clear */
};

static int *number_commits(const History *history)
{
    int *numbers = g_new0(int, history->runs->len + 1);
    for (guint i = 1; i < history->runs->len; i++) {
        const Run *run = history->runs->pdata[i];
        const Run *previous = history->runs->pdata[i - 1];
        bool is_same = run->commit != NULL ? commit_is_same(run->commit, previous->commit)
                                           : run->rerun_of != NULL;
        numbers[i] = numbers[i - 1] + !is_same;
    }
    return numbers;
}

static const Result *series_of(const Scan *scan, const Result *levels)
{
    g_autofree char *key = case_key(&levels->subject);
    return g_hash_table_lookup(scan->series_by_key, key);
}

static double relative_change(double before, double after)
{
    return expm1(fabs(log(after / before)));
}

static bool is_news(const Scan *scan, const Step *step, const GArray *thresholds)
{
    double threshold = thresholds_find(thresholds, &step->series->subject, step->series->label);
    if (!step->is_worse || relative_change(step->before, step->after) <= threshold) {
        return false;
    }
    return !scan_narrow_known(scan, step);
}

/* Reruns can confirm a step that the history alone is too noisy or too short to show. */
static void add_confirmed_step(const Scan *scan, const Result *series, GArray *steps)
{
    g_autofree char *key = scan->confirmed != NULL ? case_key(&series->subject) : NULL;
    const CompareRow *row = key != NULL ? g_hash_table_lookup(scan->confirmed, key) : NULL;
    int first_after = history_position(scan->history, scan->run->id, NULL);
    if (row == NULL || first_after < 0) {
        return;
    }
    Step step = {series,
                 0,
                 (guint)first_after,
                 row->figures[BASELINE]->value,
                 row->figures[CANDIDATE]->value,
                 true,
                 true};
    for (guint i = 0; i < steps->len; i++) {
        const Step *found = &g_array_index(steps, Step, i);
        if (found->is_worse && scan_is_within(scan, first_after, found, SAME_CAUSE_COMMITS)) {
            return;
        }
    }
    for (int i = first_after - 1; i >= 0; i--) {
        step.last_before = (guint)i;
        if (!scan_is_within(scan, i, &step, 0) &&
            !isnan(g_array_index(series->samples, double, i))) {
            g_array_append_val(steps, step);
            return;
        }
    }
}

static GArray *find_news(const Scan *scan, const GArray *thresholds)
{
    GArray *news = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < scan->series->len; i++) {
        g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
        history_find_steps(scan->series->pdata[i], scan->series->len, steps);
        add_confirmed_step(scan, scan->series->pdata[i], steps);
        for (guint j = 0; j < steps->len; j++) {
            if (is_news(scan, &g_array_index(steps, Step, j), thresholds)) {
                g_array_append_val(news, g_array_index(steps, Step, j));
            }
        }
    }
    return news;
}

/* Where the most cases step. */
static Step most_shared_step(const Scan *scan, const GArray *steps)
{
    g_autofree guint *counts = g_new0(guint, scan->history->runs->len);
    Step best = g_array_index(steps, Step, 0);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (++counts[scan->commit_numbers[step->first_after]] >
            counts[scan->commit_numbers[best.first_after]]) {
            best = *step;
        }
    }
    return best;
}

static int tolerance_of(const Step *step)
{
    return step->is_clear ? 0 : SAME_CAUSE_COMMITS;
}

/* Cases with smaller steps show later, and join the alert that the others raised. */
static Alert *alert_for(const Scan *scan, const Step *step)
{
    for (guint i = 0; i < scan->alerts->len; i++) {
        Alert *alert = scan->alerts->pdata[i];
        if (alert_is_wanted(alert) && scan_owns(scan, alert) && levels_find(alert, step) == NULL &&
            (scan_is_within(scan, scan_first_bad(scan, alert), step, tolerance_of(step)) ||
             scan_spans_range(scan, alert, step))) {
            return alert;
        }
    }

    Alert *alert = alert_new();
    alert->place->suite = g_strdup(scan->run->suite);
    alert->place->impl = g_strdup(scan->run->impl);
    alert->place->device = g_strdup(scan->run->device);
    alert->place->node = g_strdup(scan->history->is_one_node ? scan->run->node : NULL);
    scan_set_range(scan, alert, step);
    g_ptr_array_add(scan->alerts, alert);
    return alert;
}

static void take_steps(const Scan *scan, const Step *anchor, GArray *steps, Alert *alert)
{
    guint kept = 0;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (!scan_is_within(scan, (int)anchor->first_after, step, tolerance_of(step)) ||
            levels_find(alert, step) != NULL) {
            g_array_index(steps, Step, kept++) = *step;
            continue;
        }
        Result *levels = result_copy(step->series);
        g_array_set_size(levels->samples, 0);
        result_add_sample(levels, step->before);
        result_add_sample(levels, step->after);
        g_ptr_array_add(alert->place->results, levels);
    }
    g_array_set_size(steps, kept);
}

static void describe(const Scan *scan, Alert *alert)
{
    const GPtrArray *cases = alert->place->results;
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autofree double *changes = g_new(double, cases->len);
    for (guint i = 0; i < cases->len; i++) {
        Result *levels = cases->pdata[i];
        g_ptr_array_add(moved, &levels->subject);
        changes[i] =
            relative_change(levels_at(levels, LEVEL_BEFORE), levels_at(levels, LEVEL_AFTER));
    }
    for (guint i = 0; i < scan->series->len; i++) {
        g_ptr_array_add(all, &((Result *)scan->series->pdata[i])->subject);
    }
    g_free(alert->title);
    alert->title = cases_describe_shared(moved, all);
    alert->change = stats_median(changes, cases->len);
}

static bool explain(const Scan *scan, const Step *step, Alert *alert, GError **error)
{
    Regression regression = {scan_run_at(scan, step->last_before),
                             scan_run_at(scan, step->first_after), alert->place->results};
    g_autoptr(History) witnesses =
        causes_load_witnesses(scan->db, regression.bad, regression.slowed, error);
    if (witnesses != NULL) {
        alert->cause = cause_find(&regression, witnesses);
    }
    return witnesses != NULL;
}

static bool resolve_if_restored(const Scan *scan, Alert *alert)
{
    const GPtrArray *cases = alert->place->results;
    guint first_bad = (guint)MAX(scan_first_bad(scan, alert), 0);
    guint restored = 0;
    for (guint i = 0; i < cases->len; i++) {
        const Result *series = series_of(scan, cases->pdata[i]);
        restored += series != NULL &&
                    history_is_restored(series, first_bad, levels_at(cases->pdata[i], LEVEL_BEFORE),
                                        levels_at(cases->pdata[i], LEVEL_AFTER));
    }
    if (restored < RESTORED_SHARE * cases->len) {
        return false;
    }
    alert->state = ALERT_RESOLVED;
    alert->restored_run_id = scan_run_at(scan, scan->history->runs->len - 1)->id;
    return true;
}

/* One that is over before it is found, as in a backfill, is kept as a record and announced to no
 * one. */
static bool raise_alerts(const Scan *scan, GArray *steps, GError **error)
{
    while (steps->len > 0) {
        Step anchor = most_shared_step(scan, steps);
        Alert *alert = alert_for(scan, &anchor);
        take_steps(scan, &anchor, steps, alert);
        describe(scan, alert);
        bool is_announced = alert->id == 0 && !resolve_if_restored(scan, alert);
        if ((alert->id == 0 && !explain(scan, &anchor, alert, error)) ||
            !alerts_save(scan->db, alert, error) ||
            (is_announced && (!bisections_queue(scan->db, alert->id, error) ||
                              !webhooks_announce(scan->db, alert, error)))) {
            return false;
        }
    }
    return true;
}

static bool resolve_alerts(const Scan *scan, GError **error)
{
    for (guint i = 0; i < scan->alerts->len; i++) {
        Alert *alert = scan->alerts->pdata[i];
        if (alert->state != ALERT_RESOLVED && scan_owns(scan, alert) &&
            resolve_if_restored(scan, alert) &&
            (!alerts_save(scan->db, alert, error) || !webhooks_announce(scan->db, alert, error))) {
            return false;
        }
    }
    return true;
}

bool alert_search(Db *db, const Run *run, const History *history, GHashTable *confirmed,
                  GError **error)
{
    g_autoptr(GArray) thresholds = thresholds_new();
    g_autoptr(GPtrArray) alerts =
        alerts_find(db, &(AlertFilter){.same_place = run}, KNOWN_ALERTS_MAX, error);
    if (alerts == NULL || !thresholds_load(db, run->suite, thresholds, error)) {
        return false;
    }
    g_autoptr(GPtrArray) series = history_best_series(history, NULL, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < series->len; i++) {
        g_hash_table_insert(by_key, case_key(&((Result *)series->pdata[i])->subject),
                            series->pdata[i]);
    }
    g_autofree int *commit_numbers = number_commits(history);
    g_autoptr(GPtrArray) narrowed = g_ptr_array_new();
    Scan scan = {db, run, history, series, by_key, alerts, narrowed, commit_numbers, confirmed};
    g_autoptr(GArray) news = find_news(&scan, thresholds);
    for (guint i = 0; i < narrowed->len; i++) {
        if (!alerts_save(db, narrowed->pdata[i], error)) {
            return false;
        }
    }
    return resolve_alerts(&scan, error) && raise_alerts(&scan, news, error);
}
