/* Finds what each row of a comparison adds to each side's step. */
#include "stages.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/trace.h"

#include <math.h>

bool result_is_of_step(const Result *result)
{
    return result_is_time(result) &&
           (result->subject.metric == NULL || g_str_equal(result->subject.metric, METRIC_TIME));
}

bool run_states_calls(const Run *run)
{
    for (guint i = 0; i < run->results->len; i++) {
        if (!isnan(((const Result *)run->results->pdata[i])->calls)) {
            return true;
        }
    }
    return false;
}

bool runs_state_calls(const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        if (run_states_calls(runs->pdata[i])) {
            return true;
        }
    }
    return false;
}

bool run_is_trace(const Run *run)
{
    return g_strcmp0(fields_text(&run->env, "timer"), "profiler") == 0;
}

double result_mean(const Result *result)
{
    Mean mean = {0};
    for (guint i = 0; i < result->sample_count; i++) {
        mean_add(&mean, result_samples(result)[i]);
    }
    return mean_value(&mean);
}

/* Of one sample's share in the mean. A single sample shows no noise. */
static double relative_error(const Result *result)
{
    guint count = result->sample_count;
    double mean = result_mean(result);
    double squares = 0;
    for (guint i = 0; i < count; i++) {
        squares += pow(result_samples(result)[i] / mean - 1, 2);
    }
    return count > 1 && mean > 0 ? sqrt(squares / (count - 1) / count) : 0;
}

double step_reading_s(const Workload *workload, const StepCase *step, SideKind side,
                      const Figure *part, const Reading *reading)
{
    if (reading->is_impossible || g_strcmp0(reading->result->config, part->config) != 0) {
        return NAN;
    }
    return result_mean(reading->result) *
           (workload->states_calls[side] ? result_calls(reading->result) : step->sides[side].calls);
}

/* Traces are averaged, so that their cases add up. Other runs may have been disturbed. */
double step_pooled_s(const Workload *workload, const StepCase *step, SideKind side,
                     const GPtrArray *runs)
{
    const StepTime *time = &step->sides[side];
    double total_s = time->parts[0] != NULL ? 0 : NAN;
    for (int i = 0; i < STEP_PARTS_MAX && time->parts[i] != NULL; i++) {
        const Figure *part = time->parts[i];
        g_autofree double *times = g_new(double, part->reading_count + 1);
        Mean mean = {0};
        for (guint j = 0; j < part->reading_count; j++) {
            const Reading *reading = &part->readings[j];
            if (runs == NULL || g_ptr_array_find((GPtrArray *)runs, reading->run, NULL)) {
                times[mean.count] = step_reading_s(workload, step, side, time->parts[i], reading);
                mean_add(&mean, times[mean.count]);
            }
        }
        total_s += workload->is_trace[side] ? mean_value(&mean) : stats_median(times, mean.count);
    }
    return total_s;
}

/* Of several ranks' traces, only some may make a call. */
static double share_of_traces(const Side *side, const Figure *figure)
{
    double standing = 0;
    double having = 0;
    for (guint i = 0; i < side->runs->len; i++) {
        standing += run_stands_for_its_part(side->runs->pdata[i]);
    }
    for (guint i = 0; i < figure->reading_count; i++) {
        const Reading *reading = &figure->readings[i];
        having += run_stands_for_its_part(reading->run) &&
                  g_strcmp0(reading->result->config, figure->config) == 0;
    }
    return having > 0 && having < standing ? having / standing : 1;
}

/* A step that was marked as expected has moved a pinned figure away from its readings. */
static double accepted_factor(const Figure *figure)
{
    g_autofree double *values = g_new(double, figure->reading_count + 1);
    size_t count = 0;
    for (guint i = 0; i < figure->reading_count; i++) {
        const Reading *reading = &figure->readings[i];
        if (!reading->is_impossible && g_strcmp0(reading->result->config, figure->config) == 0) {
            values[count++] = reading->value;
        }
    }
    double factor = figure->value / stats_median(values, count);
    return isnormal(factor) ? factor : 1;
}

static const Figure *figure_at(const CompareShape *shape, Pass pass, SideKind side)
{
    return shape->rows[pass] != NULL ? shape->rows[pass]->figures[side] : NULL;
}

/* A side's gradients are left out where its bwd, which holds their time, is counted. */
static bool is_within_backward(const CompareShape *shape, Pass pass, SideKind side)
{
    return (pass == PASS_GRAD_A || pass == PASS_GRAD_B) && figure_at(shape, PASS_BWD, side) &&
           shape->rows[PASS_BWD]->is_counted;
}

static bool is_in_step(const CompareShape *shape, Pass pass)
{
    const CompareRow *row = shape->rows[pass];
    for (int side = 0; row != NULL && row->is_counted && side < SIDE_COUNT; side++) {
        if (row->figures[side] != NULL && result_is_of_step(row->figures[side]->result) &&
            g_str_equal(row->subject.metric, METRIC_TIME) &&
            !is_within_backward(shape, pass, (SideKind)side)) {
            return true;
        }
    }
    return false;
}

static void find_parts(const CompareShape *shape, const Figure *figure, SideKind side,
                       StepTime *time)
{
    const Figure *first = figure->is_derived ? figure_at(shape, PASS_GRAD_A, side) : figure;
    const Figure *second = figure->is_derived ? figure_at(shape, PASS_GRAD_B, side) : NULL;
    if (first != NULL && first->readings != NULL &&
        (!figure->is_derived || (second != NULL && second->readings != NULL))) {
        time->parts[0] = first;
        time->parts[1] = second;
    }
}

static const char *why_no_time(const Figure *figure)
{
    if (figure->impossible != NULL) {
        return "impossible";
    }
    if (!figure_has_value(figure)) {
        return check_names[figure->check];
    }
    return result_is_time(figure->result) ? NULL : "not a time";
}

static void measure_side(const Comparison *comparison, const CompareShape *shape, StepCase *step,
                         SideKind side)
{
    const Figure *figure = step->row->figures[side];
    StepTime *time = &step->sides[side];
    time->unseen = why_no_time(figure);
    if (time->unseen != NULL) {
        return;
    }
    find_parts(shape, figure, side, time);
    time->time_s = time->calls * figure->value;
    if (time->parts[0] != NULL) {
        const Figure *first = time->parts[0];
        double share = comparison->workload->is_trace[side]
                           ? share_of_traces(&comparison->sides[side], first)
                           : 1;
        time->calls *= share;
        time->time_s = step_pooled_s(comparison->workload, step, side, NULL) * share *
                       (side == BASELINE ? accepted_factor(first) : 1);
        time->error_s =
            time->time_s * relative_error(first->result) / sqrt((double)MAX(first->run_count, 1));
    }
    time->roofline_s = time->calls * figure->roofline.time_s;
}

static bool was_removed(const Comparison *comparison, const StepCase *step)
{
    const Member *member = comparison->members->pdata[0];
    bool is_removed = false;
    for (guint i = 0; step->series != NULL && i < step->series->len; i++) {
        Coverage coverage = member->coverage[((const Series *)step->series->pdata[i])->number];
        is_removed |= coverage == COVERAGE_ACCEPTED;
    }
    return is_removed;
}

static bool has_lost_kernels(const Side *side)
{
    for (guint i = 0; i < side->runs->len; i++) {
        if (fields_find(&((const Run *)side->runs->pdata[i])->env, TRACE_ENV_LOST_KERNELS)) {
            return true;
        }
    }
    return false;
}

/* Whether a side that lacks a case shows that its step does not make the call. */
static bool shows_absence(const Comparison *comparison, const StepCase *step, SideKind side)
{
    const Workload *workload = comparison->workload;
    const Run *run = side_run(&comparison->sides[side]);
    if (run->partial || !workload->states_calls[side] ||
        (workload->is_partial && has_lost_kernels(&comparison->sides[side]))) {
        return false;
    }
    if (side == CANDIDATE) {
        return workload->is_trace[side] || was_removed(comparison, step);
    }
    return workload->is_trace[side] || !workload->is_trace[CANDIDATE];
}

static void step_case_free(gpointer data)
{
    StepCase *step = data;
    for (int side = 0; side < SIDE_COUNT; side++) {
        g_clear_pointer(&step->sides[side].faster.run, run_unref);
        g_free(step->sides[side].widened);
    }
    g_free(step);
}

StepCase *workload_add_case(Workload *workload, const Case *subject, const char *label)
{
    StepTime none = {.calls = NAN, .time_s = NAN, .roofline_s = NAN};
    StepCase step = {.subject = subject, .label = label, .sides = {none, none}, .change_s = NAN};
    g_ptr_array_add(workload->cases, g_memdup2(&step, sizeof step));
    return workload->cases->pdata[workload->cases->len - 1];
}

static void add_row(Comparison *comparison, const CompareShape *shape, Pass pass)
{
    Workload *workload = comparison->workload;
    CompareRow *row = shape->rows[pass];
    double calls[SIDE_COUNT] = {NAN, NAN};
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (row->figures[side] != NULL && workload->states_calls[side]) {
            calls[side] = result_calls(row->figures[side]->result);
        }
    }
    if (isnan(calls[BASELINE]) && isnan(calls[CANDIDATE])) {
        return;
    }
    StepCase *step = workload_add_case(workload, &row->subject, row->label);
    step->row = row;
    row->step = step;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Figure *figure = row->figures[side];
        if (figure == NULL || is_within_backward(shape, pass, (SideKind)side)) {
            continue;
        }
        if (step->series == NULL && comparison->context.history != NULL) {
            step->series = history_find_case(comparison->context.history, &figure->subject);
        }
        step->sides[side].calls = isnan(calls[side]) ? calls[!side] : calls[side];
        measure_side(comparison, shape, step, (SideKind)side);
    }
}

static void settle_change(const Comparison *comparison, StepCase *step)
{
    bool is_seen = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        StepTime *time = &step->sides[side];
        if (isnan(time->time_s) && time->unseen == NULL &&
            !shows_absence(comparison, step, (SideKind)side)) {
            time->unseen = "missing";
        }
        is_seen &= time->unseen == NULL;
    }
    if (is_seen) {
        step->change_s =
            fmax(step->sides[CANDIDATE].time_s, 0) - fmax(step->sides[BASELINE].time_s, 0);
    }
}

void workload_compute(Comparison *comparison)
{
    const GateContext *context = &comparison->context;
    Workload found = {.has_baseline = side_run(&comparison->sides[BASELINE]) != NULL,
                      .is_of_suite = comparison->suite != NULL,
                      .is_partial = side_run(&comparison->sides[CANDIDATE])->partial};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Run *run = side_run(&comparison->sides[side]);
        found.states_calls[side] = runs_state_calls(comparison->sides[side].runs);
        found.is_trace[side] = run != NULL && run_is_trace(run);
        found.is_partial |= has_lost_kernels(&comparison->sides[side]);
    }
    found.states_calls[BASELINE] |=
        context->basis == BASIS_HISTORY && runs_state_calls(context->past_runs);
    if (!found.states_calls[BASELINE] && !found.states_calls[CANDIDATE]) {
        return;
    }
    found.cases = g_ptr_array_new_with_free_func(step_case_free);
    comparison->workload = g_memdup2(&found, sizeof found);
    for (guint i = 0; i < comparison->shapes->len; i++) {
        for (Pass pass = PASS_FWD; pass <= PASS_NONE; pass++) {
            if (is_in_step(comparison->shapes->pdata[i], pass)) {
                add_row(comparison, comparison->shapes->pdata[i], pass);
            }
        }
    }
    workload_add_past(comparison);
    for (guint i = 0; found.has_baseline && i < found.cases->len; i++) {
        settle_change(comparison, found.cases->pdata[i]);
    }
    workload_add_up(comparison->workload);
    if (found.cases->len == 0) {
        g_clear_pointer(&comparison->workload, workload_free);
    }
}

void workload_free(Workload *workload)
{
    g_ptr_array_unref(workload->cases);
    g_array_unref(workload->families);
    g_clear_pointer(&workload->past, g_hash_table_unref);
    g_free(workload);
}
