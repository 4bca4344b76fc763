#include "evidence.h"

#include "gate/policy.h"
#include "gemmwatch/stats.h"

#include <math.h>

static void row_trial_clear(gpointer data)
{
    g_free(((RowTrial *)data)->scores);
    g_free(((RowTrial *)data)->linear_past);
}

GArray *row_trials_new(void)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(RowTrial));
    g_array_set_clear_func(trials, row_trial_clear);
    return trials;
}

void ruling_raise(Ruling *ruling, Reason reason, const char *config, const Run *member)
{
    if (reason < ruling->judgement.reason) {
        ruling->judgement.reason = reason;
        ruling->config = config;
        ruling->member = member;
    }
}

const GPtrArray *row_series(const History *history, const CompareRow *row)
{
    const Figure *baseline = row->figures[BASELINE];
    if (baseline != NULL && baseline->history != NULL) {
        return baseline->history;
    }
    const Figure *figure = row->figures[CANDIDATE] != NULL ? row->figures[CANDIDATE] : baseline;
    return history != NULL ? history_find_case(history, &figure->subject) : NULL;
}

/* What a configuration is judged against. */
typedef struct {
    double level; /* NAN where the baseline has nothing to offer */
    guint run_count;
    const Past *past;
    bool is_accepted;
    bool is_elsewhere; /* none of its runs is of the member's stream */
} Standard;

/* A count that reaches zero has no logarithm, so its changes are taken relative to its size. */
static void score_linearly(RowTrial *entry, const Standard *standard, bool higher_is_better)
{
    const Past *past = standard->past;
    guint length = past != NULL ? past->timeline->point_count : 0;
    double size = fmax(fabs(standard->level), G_MINDOUBLE);
    for (guint i = 0; i < entry->trial.run_count && standard->level == 0; i++) {
        size = fmax(size, fabs(entry->scores[i]));
    }
    for (guint i = 0; i < length; i++) {
        size = fmax(size, fabs(past->values[i]));
    }
    double unit = higher_is_better ? -size : size;
    for (guint i = 0; i < entry->trial.run_count; i++) {
        entry->scores[i] /= unit;
    }
    entry->trial.level = standard->level / unit;
    entry->trial.scatter = 0;
    if (past != NULL) {
        entry->trial.past = entry->linear_past = g_new(double, length);
        for (guint i = 0; i < length; i++) {
            entry->linear_past[i] = past->values[i] / unit;
        }
        g_autofree double *present = g_memdup2(entry->linear_past, length * sizeof(double));
        entry->trial.noise = noise_of(present, stats_keep_present(present, length));
    }
}

/* Takes `values` over: the candidate's, oldest first. */
static RowTrial make_trial(const GateQuestion *question, guint position, const Standard *standard,
                           double *values, guint count)
{
    const CompareRow *row = question->rows->pdata[position];
    const Figure *candidate = row->figures[CANDIDATE];
    const Past *past = standard->past;
    bool higher_is_better = candidate->result->higher_is_better;
    RowTrial entry = {
        .trial = {.past = past != NULL ? past->scores : NULL,
                  .noise = past != NULL ? past->noise : (Noise){0},
                  .level = score_of(standard->level, higher_is_better),
                  .level_runs = standard->run_count,
                  .scores = values,
                  .run_count = count,
                  .scatter = fmax(0, sqrt(pow(row->figures[BASELINE]->scatter, 2) +
                                          pow(candidate->scatter, 2))),
                  .threshold = isnan(question->threshold)
                                   ? thresholds_find(question->context->thresholds, &row->subject,
                                                     row->label)
                                   : question->threshold},
        .timeline = past != NULL ? past->timeline : NULL,
        .row = position,
        .ruling = {.evidence =
                       candidate->sample_count > 1 ? EVIDENCE_SAMPLES : EVIDENCE_SINGLE_VALUES,
                   .run_count = count,
                   .history_count = past != NULL ? MIN(past->count, HISTORY_USED_POINTS) : 0,
                   .level = standard->level,
                   .value = stats_median(values, count),
                   .is_accepted = standard->is_accepted},
        .is_linear = standard->level <= 0 || (past != NULL && past->reaches_zero),
        .is_expected = accepted_has_case(question->accepted, &row->figures[BASELINE]->subject),
        .scores = values,
    };
    if (entry.ruling.history_count >= HISTORY_MIN_POINTS) {
        entry.ruling.evidence = EVIDENCE_HISTORY;
    }
    for (guint i = 0; i < count; i++) {
        entry.is_linear |= values[i] <= 0;
    }
    if (entry.is_linear) {
        score_linearly(&entry, standard, higher_is_better);
    }
    for (guint i = 0; i < count && !entry.is_linear; i++) {
        values[i] = score_of(values[i], higher_is_better);
    }
    return entry;
}

/* Those of one configuration. With a `stream`, only its own, if it has any. */
static GPtrArray *readings_of(const Figure *figure, const char *config, const Run *stream)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < figure->reading_count; i++) {
        Reading *reading = &figure->readings[i];
        if (g_strcmp0(reading->result->config, config) == 0 && !reading->is_impossible) {
            bool is_own = stream != NULL && runs_share_a_stream(reading->run, stream);
            g_ptr_array_add(is_own ? own : all, reading);
        }
    }
    return g_ptr_array_ref(own->len > 0 ? own : all);
}

void row_trials_add_plain(const GateQuestion *question, guint position, GArray *trials)
{
    const CompareRow *row = question->rows->pdata[position];
    const Figure *baseline = row->figures[BASELINE];
    Standard standard = {.level = baseline->value, .run_count = (guint)MAX(baseline->run_count, 1)};
    RowTrial entry = make_trial(question, position, &standard,
                                g_memdup2(&row->figures[CANDIDATE]->value, sizeof(double)), 1);
    entry.ruling.config = row->figures[CANDIDATE]->config;
    g_autoptr(GPtrArray) before = readings_of(baseline, baseline->config, NULL);
    g_autoptr(GPtrArray) after = readings_of(row->figures[CANDIDATE], entry.ruling.config, NULL);
    entry.ruling.method_change =
        method_change_find(before, after, entry.ruling.level, entry.ruling.value);
    g_array_append_val(trials, entry);
}

/* One row on one member. */
typedef struct {
    const GateQuestion *question;
    guint position;
    const CompareRow *row;
    Member *member;
    const GPtrArray *series; /* the history's, or NULL */
} Subject;

static bool is_of_config(const Reading *reading, const Result *result)
{
    return g_strcmp0(reading->result->config, result->config) == 0;
}

/* The median of a configuration's readings, on the member's own stream where there are any. */
static Standard measured_standard(const Subject *subject, const Result *result)
{
    const Figure *figure = subject->row->figures[BASELINE];
    g_autofree double *values = g_new(double, figure->reading_count + 1);
    guint count = 0;
    int takes_any = 0;
    for (; takes_any <= 1 && count == 0; takes_any++) {
        for (guint i = 0; i < figure->reading_count; i++) {
            const Reading *reading = &figure->readings[i];
            if (is_of_config(reading, result) && !reading->is_impossible &&
                g_str_equal(reading->result->unit, result->unit) &&
                (takes_any || runs_share_a_stream(reading->run, subject->member->run))) {
                values[count++] = reading->value;
            }
        }
    }
    return (Standard){
        .level = stats_median(values, count), .run_count = count, .is_elsewhere = takes_any > 1};
}

static Standard standard_for(const Subject *subject, const Result *result, bool takes_best)
{
    const Figure *baseline = subject->row->figures[BASELINE];
    const Past *past = member_past(subject->member, subject->series, result, takes_best);
    Standard standard = {.level = NAN};
    if (baseline->readings != NULL) {
        standard = measured_standard(subject, takes_best ? baseline->result : result);
    }

    /* A pin that only a slower GPU ran must not hide a slowdown on this one. */
    if (subject->question->context->basis == BASIS_PIN && standard.is_elsewhere && past != NULL &&
        past->timeline == &subject->member->own &&
        score_of(past->level / standard.level, result->higher_is_better) < 0) {
        standard = (Standard){.level = NAN};
    }
    bool is_from_history =
        isnan(standard.level) && past != NULL && subject->question->context->basis != BASIS_CHOSEN;
    double level = is_from_history ? past->level : standard.level;
    standard.past = past;
    standard.level =
        accepted_level(subject->question->accepted, &baseline->subject,
                       takes_best ? NULL : result->config, level, is_from_history, past);
    standard.is_accepted = !isnan(level) && standard.level != level;
    return standard;
}

static bool is_better(const Reading *reading, const Reading *best)
{
    return !reading->is_impossible &&
           (best == NULL || (reading->result->higher_is_better ? reading->value > best->value
                                                               : reading->value < best->value));
}

/* What ran before a driver upgrade cannot clear what ran after. If it was slower, it stands. */
static bool is_outdated(const Subject *subject, const Reading *reading, const Reading *newest)
{
    const Run *run = reading->run;
    if (run->order_us >= newest->run->order_us || fields_equal(&run->env, &newest->run->env) ||
        !is_better(reading, newest)) {
        return false;
    }
    g_autoptr(GPtrArray) changes = history_env_changes(subject->member->history, run, newest->run);
    return changes->len > 0 || run->env.count == 0;
}

static bool is_members(const Subject *subject, const Reading *reading)
{
    return g_ptr_array_find(subject->member->runs, reading->run, NULL);
}

/* The baseline's figure in the same pair of runs, or NAN. */
static double partner_of(const Subject *subject, const Reading *reading, bool takes_best)
{
    const Figure *baseline = subject->row->figures[BASELINE];
    for (guint i = 0; i < baseline->reading_count; i++) {
        const Reading *other = &baseline->readings[i];
        if (other->run->order_us == reading->run->order_us && !other->is_impossible &&
            is_of_config(other, takes_best ? baseline->result : reading->result)) {
            return other->value;
        }
    }
    return NAN;
}

/* Turns a trial's scores into their differences from their partners'. */
static void subtract_partners(RowTrial *entry, const double *values, const double *partners,
                              bool higher_is_better)
{
    for (guint i = 0; i < entry->trial.run_count; i++) {
        entry->is_linear |= partners[i] <= 0;
    }
    for (guint i = 0; i < entry->trial.run_count; i++) {
        double size = fmax(fmax(fabs(values[i]), fabs(partners[i])), G_MINDOUBLE);
        entry->scores[i] = entry->is_linear
                               ? (values[i] - partners[i]) / (higher_is_better ? -size : size)
                               : score_of(values[i] / partners[i], higher_is_better);
    }
    entry->ruling.evidence = EVIDENCE_PAIRS;
}

static void add_trial(const Subject *subject, const Reading *first, const Standard *standard,
                      bool takes_best, GArray *trials)
{
    const Figure *figure = subject->row->figures[CANDIDATE];
    double *values = g_new(double, figure->reading_count);
    bool is_paired = subject->question->context->is_paired;
    g_autofree double *partners = g_new0(double, figure->reading_count);
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    guint count = 0;
    bool is_checked = true;
    for (guint i = figure->reading_count; i-- > 0;) {
        const Reading *reading = &figure->readings[i];
        if (!is_of_config(reading, first->result) || !is_members(subject, reading) ||
            reading->is_impossible) {
            continue;
        }
        partners[count] = is_paired ? partner_of(subject, reading, takes_best) : NAN;
        if (is_paired ? !isnan(partners[count]) : !is_outdated(subject, reading, first)) {
            values[count++] = reading->value;
            g_ptr_array_add(used, (Reading *)reading);
            is_checked &= reading->result->check == CHECK_PASSED;
        }
    }
    g_autofree double *figures = is_paired ? g_memdup2(values, count * sizeof *values) : NULL;
    RowTrial entry = make_trial(subject->question, subject->position, standard, values, count);
    if (is_paired) {
        subtract_partners(&entry, figures, partners, first->result->higher_is_better);
    }
    entry.trial.is_checked = is_checked;
    entry.ruling.member = subject->member->run;
    entry.ruling.config = takes_best ? NULL : first->result->config;
    if (standard->run_count > 0) {
        const Figure *baseline = subject->row->figures[BASELINE];
        g_autoptr(GPtrArray) before = readings_of(
            baseline, takes_best ? baseline->config : first->result->config, subject->member->run);
        entry.ruling.method_change =
            method_change_find(before, used, entry.ruling.level, entry.ruling.value);
    }
    g_array_append_val(trials, entry);
}

/* The member's first reading of each configuration. */
static GPtrArray *first_readings(const Subject *subject)
{
    const Figure *figure = subject->row->figures[CANDIDATE];
    GPtrArray *firsts = g_ptr_array_new();
    for (guint i = 0; i < figure->reading_count; i++) {
        const Reading *reading = &figure->readings[i];
        bool is_first = is_members(subject, reading);
        for (guint j = firsts->len; j-- > 0 && is_first;) {
            is_first = !is_of_config(firsts->pdata[j], reading->result);
        }
        if (is_first) {
            g_ptr_array_add(firsts, (Reading *)reading);
        }
    }
    return firsts;
}

/*
 * Each configuration meets its own baseline. Where one has none, or they are a tuner's candidates,
 * the best of them meets the baseline's best as well.
 */
void row_trials_add(const GateQuestion *question, guint position, Member *member, GArray *trials)
{
    const CompareRow *row = question->rows->pdata[position];
    Subject subject = {question, position, row, member, row_series(member->history, row)};
    g_autoptr(GPtrArray) firsts = first_readings(&subject);
    bool is_tuning =
        subject.series != NULL && configs_come_and_go(subject.series, member->own.rows);
    bool needs_best = is_tuning && firsts->len > 1;
    const Reading *best = NULL;
    for (guint i = 0; i < firsts->len; i++) {
        const Reading *first = firsts->pdata[i];
        Standard standard = standard_for(&subject, first->result, false);
        bool is_young = standard.run_count == 0 &&
                        (standard.past == NULL || standard.past->count < HISTORY_MIN_POINTS);
        if (!isnan(standard.level) && !(is_tuning && is_young)) {
            add_trial(&subject, first, &standard, false, trials);
        }
        needs_best |= isnan(standard.level) || (is_young && subject.series->len > 1);
        best = is_better(first, best) ? first : best;
    }
    if (needs_best && best != NULL) {
        Standard standard = standard_for(&subject, best->result, true);
        if (!isnan(standard.level)) {
            add_trial(&subject, best, &standard, true, trials);
        }
    }
}
