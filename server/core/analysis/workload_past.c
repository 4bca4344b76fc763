/* A step in the runs of a history. Its matrix has only medians, so this reads the runs themselves.
 */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "history/timeline.h"

#include <math.h>

static guint case_number_of(const GPtrArray *series)
{
    return ((const Series *)series->pdata[0])->case_number;
}

static double *no_times(const History *history)
{
    double *times = g_new(double, history->cases->len + 1);
    for (guint i = 0; i < history->cases->len; i++) {
        times[i] = NAN;
    }
    return times;
}

/* A run from before calls were stated takes the candidate's. `calls` gets those that it states. */
static double *times_of(const Comparison *comparison, const Run *run, const double *own_calls,
                        double *calls)
{
    const Side *candidate = &comparison->sides[CANDIDATE];
    double *times = no_times(comparison->context.history);
    bool states_calls = run_states_calls(run);
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        const GPtrArray *series = history_find_case(comparison->context.history, &result->subject);
        if (series == NULL || !result_is_of_step(result) ||
            !selector_matches_result(candidate->selector, result) ||
            !selector_matches_case(candidate->selector, &result->subject, result->label) ||
            !(result_usable_value(result) >=
              least_possible_time_s(candidate->profile, &result->subject))) {
            continue;
        }
        guint number = case_number_of(series);
        double count = states_calls ? result_calls(result) : own_calls[number];
        times[number] = fmin(times[number], count * result_mean(result));
        calls[number] = isnan(calls[number]) ? count : calls[number];
    }
    return times;
}

/* Too few runs of its own leave a member to its peers', as for any case. */
static const Timeline *timeline_for(Member *member)
{
    return member->own.point_count >= HISTORY_MIN_POINTS ? &member->own
                                                         : member_pooled_timeline(member);
}

StepPast step_past_of(const Workload *workload, Member *member)
{
    StepPast past = {.points = g_ptr_array_new_with_free_func(g_free)};
    if (workload->past == NULL) {
        return past;
    }
    const History *history = member->history;
    const Timeline *timeline = timeline_for(member);
    past.case_count = history->cases->len;
    double *point = NULL;
    guint point_number = 0;
    for (guint i = 0; i < timeline->rows->len; i++) {
        const Run *run = history->runs->pdata[g_array_index(timeline->rows, guint, i)];
        const double *times = g_hash_table_lookup(workload->past, &run->id);
        if (times == NULL) {
            continue;
        }
        if (point == NULL || timeline->points[i] != point_number) {
            point = no_times(history);
            point_number = timeline->points[i];
            g_ptr_array_add(past.points, point);
        }
        for (guint number = 0; number < history->cases->len; number++) {
            point[number] = fmin(point[number], times[number]);
        }
    }
    return past;
}

void step_past_clear(StepPast *past)
{
    g_clear_pointer(&past->points, g_ptr_array_unref);
}

double step_past_s(const StepPast *past, guint point, const StepCase *step)
{
    return step->series != NULL
               ? ((const double *)past->points->pdata[point])[case_number_of(step->series)]
               : NAN;
}

double step_past_total_s(const StepPast *past, guint point)
{
    double total_s = 0;
    for (guint i = 0; i < past->case_count; i++) {
        total_s += fmax(((const double *)past->points->pdata[point])[i], 0);
    }
    return total_s;
}

static double level_of(const StepPast *past, const StepCase *step)
{
    g_autofree double *scores = g_new(double, past->points->len + 1);
    for (guint i = 0; i < past->points->len; i++) {
        scores[i] = score_of(step_past_s(past, i, step), false);
    }
    size_t count = stats_keep_present(scores, past->points->len);
    return count > 0 ? score_to_value(noise_of(scores, count).level, false) : NAN;
}

static bool is_from_history(const StepCase *step)
{
    const Figure *baseline = step->row != NULL ? step->row->figures[BASELINE] : NULL;
    return step->row == NULL || (baseline != NULL && baseline->history != NULL);
}

/* What the last run lacks has left the step, if that is a trace or the candidate lacks it too. */
static void find_levels(const Comparison *comparison, const double *calls)
{
    const Workload *workload = comparison->workload;
    g_autofree Mean *levels = g_new0(Mean, workload->cases->len + 1);
    for (guint i = 0; i < comparison->members->len; i++) {
        g_auto(StepPast) past = step_past_of(workload, comparison->members->pdata[i]);
        for (guint j = 0; past.points->len > 0 && j < workload->cases->len; j++) {
            const StepCase *step = workload->cases->pdata[j];
            bool has_gone = (workload->is_trace[BASELINE] || isnan(step->sides[CANDIDATE].calls)) &&
                            isnan(step_past_s(&past, past.points->len - 1, step));
            if (is_from_history(step)) {
                mean_add(&levels[j], has_gone ? 0 : level_of(&past, step));
            }
        }
    }
    for (guint i = 0; i < workload->cases->len; i++) {
        StepCase *step = workload->cases->pdata[i];
        if (levels[i].count > 0) {
            bool is_made = levels[i].sum > 0 && step->series != NULL;
            double count = is_made ? calls[case_number_of(step->series)] : NAN;
            StepTime *time = &step->sides[BASELINE];
            time->roofline_s *= count / time->calls;
            time->calls = count;
            time->time_s = is_made ? mean_value(&levels[i]) : NAN;
        }
    }
}

/* What the last runs measured is of the step even if the candidate was not expected to have it. */
static void add_unlisted(const Comparison *comparison, const bool *is_listed)
{
    const History *history = comparison->context.history;
    g_auto(StepPast) past = step_past_of(comparison->workload, comparison->members->pdata[0]);
    const double *last = past.points->len > 0 ? past.points->pdata[past.points->len - 1] : NULL;
    for (guint i = 0; last != NULL && i < history->cases->len; i++) {
        const Series *series = ((const GPtrArray *)history->cases->pdata[i])->pdata[0];
        if (!is_listed[i] && !isnan(last[i])) {
            workload_add_case(comparison->workload, &series->subject, series->label)->series =
                history->cases->pdata[i];
        }
    }
}

static bool *find_listed(const Comparison *comparison)
{
    const History *history = comparison->context.history;
    bool *is_listed = g_new0(bool, history->cases->len + 1);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const GPtrArray *figures = comparison->sides[side].figures;
        for (guint i = 0; i < figures->len; i++) {
            const GPtrArray *series =
                history_find_case(history, &((const Figure *)figures->pdata[i])->subject);
            if (series != NULL) {
                is_listed[case_number_of(series)] = true;
            }
        }
    }
    return is_listed;
}

void workload_add_past(Comparison *comparison)
{
    const GateContext *context = &comparison->context;
    Workload *workload = comparison->workload;
    if (context->history == NULL) {
        return;
    }
    g_autofree double *own_calls = no_times(context->history);
    for (guint i = 0; i < workload->cases->len; i++) {
        const StepCase *step = workload->cases->pdata[i];
        if (step->series != NULL) {
            own_calls[case_number_of(step->series)] = step->sides[CANDIDATE].calls;
        }
    }
    g_autofree double *calls = no_times(context->history);
    workload->past = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (guint i = 0; i < context->past_runs->len; i++) {
        Run *run = context->past_runs->pdata[i];
        if (run_stands_for_its_part(run)) {
            g_hash_table_insert(workload->past, &run->id,
                                times_of(comparison, run, own_calls, calls));
        }
    }

    /* A suite that was asked for has said which cases matter. */
    if (context->basis == BASIS_HISTORY && !workload->is_of_suite) {
        g_autofree bool *is_listed = find_listed(comparison);
        add_unlisted(comparison, is_listed);
    }
    find_levels(comparison, calls);
}
