/* Brings the trials of every member together into a ruling for each row, and one for the gate. */
#include "evidence.h"

#include "gate/policy.h"

#include <math.h>

enum {
    TRIALS_IN_BATCH = 256
};

const char *const basis_names[] = {"chosen", "pin", "history"};

static Ruling unjudged(Verdict verdict, Reason reason)
{
    return (Ruling){.judgement = {.verdict = verdict, .reason = reason}};
}

/* Between equals, the configuration that the row shows, and then the slower. */
static bool is_worse(const CompareRow *row, const Ruling *offered, const Ruling *held)
{
    if (held->evidence == EVIDENCE_NONE || offered->judgement.reason != held->judgement.reason) {
        return held->evidence == EVIDENCE_NONE ||
               offered->judgement.reason < held->judgement.reason;
    }
    const char *shown = row->figures[CANDIDATE]->config;
    bool is_shown = g_strcmp0(offered->config, shown) == 0;
    return is_shown != (g_strcmp0(held->config, shown) == 0)
               ? is_shown
               : offered->judgement.change > held->judgement.change;
}

static void keep_worst(const GateQuestion *question, const RowTrial *entry, Judgement judgement,
                       Ruling *const *rulings)
{
    Ruling offered = entry->ruling;
    offered.judgement = judgement;
    if (judgement.reason == REASON_LATELY_SLOWER && entry->is_expected) {
        offered.judgement.reason = REASON_WITHIN_NOISE;
    }
    if (offered.method_change.could_explain) {
        offered.judgement.reason = REASON_CASE_METHOD;
        offered.judgement.is_suspect = false;
    } else if (offered.method_change.name != NULL) {
        offered.judgement.reason = MIN(offered.judgement.reason, REASON_CASE_METHOD);
    }
    if (entry->is_linear) {
        offered.judgement.change = offered.judgement.bound_worse = NAN;
        offered.judgement.bound_better = NAN;
    }
    Ruling *held = rulings[entry->row];
    bool is_suspect = held->judgement.is_suspect || offered.judgement.is_suspect;
    if (is_worse(question->rows->pdata[entry->row], &offered, held)) {
        *held = offered;
    }
    held->judgement.is_suspect = is_suspect;
}

static bool is_broader(Breadth offered, Breadth held)
{
    return offered.case_count > 0 &&
           (held.case_count == 0 || offered.reason < held.reason ||
            (offered.reason == held.reason && offered.change > held.change));
}

static Judgement judge_alone(const GateQuestion *question, const Trial *trial)
{
    if (!question->context->is_paired) {
        return gate_judge_alone(trial);
    }
    Judgement judgement = {0};
    gate_judge_pairs(&(TrialSet){.trials = trial, .count = 1}, &judgement);
    return judgement;
}

/* The trials whose past is on the timeline are judged together. Those with no past join `own`. */
static void judge_together(const GateQuestion *question, const GArray *trials,
                           const Timeline *timeline, const Timeline *own, Ruling *const *rulings,
                           Breadth *worst)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(Trial));
    for (guint i = 0; i < trials->len; i++) {
        RowTrial *entry = &g_array_index(trials, RowTrial, i);
        if (entry->trial.run_count == 0 ||
            (entry->timeline != NULL ? entry->timeline : own) != timeline) {
            continue;
        }

        /* A change that may be the method's says nothing about the suite. */
        if (entry->ruling.method_change.could_explain) {
            keep_worst(question, entry, judge_alone(question, &entry->trial), rulings);
        } else {
            g_ptr_array_add(entries, entry);
            g_array_append_val(numbers, entry->trial);
        }
    }
    if (entries->len == 0) {
        return;
    }
    TrialSet set = {(const Trial *)numbers->data, numbers->len, timeline->point_count,
                    question->members->len};
    g_autofree Judgement *judgements = g_new0(Judgement, set.count);
    if (question->context->is_paired) {
        gate_judge_pairs(&set, judgements);
    } else {
        Breadth breadth = gate_judge_trials(&set, judgements);
        *worst = is_broader(breadth, *worst) ? breadth : *worst;
    }
    for (guint i = 0; i < set.count; i++) {
        keep_worst(question, entries->pdata[i], judgements[i], rulings);
    }
}

static bool was_measured(const Figure *figure)
{
    return figure != NULL && (figure->readings != NULL || figure->history != NULL);
}

static bool takes_full_trials(const GateQuestion *question, const CompareRow *row)
{
    const Figure *candidate = row->figures[CANDIDATE];
    return question->is_gated && !question->methods_differ && row->is_counted &&
           was_measured(candidate) && was_measured(row->figures[BASELINE]) &&
           candidate->check != CHECK_FAILED && figure_has_value(row->figures[BASELINE]) &&
           (row->is_pair || candidate->impossible != NULL);
}

static void judge_batch(const GateQuestion *question, Member *member, GArray *trials,
                        Ruling *const *rulings, Breadth *worst, GArray *impossible)
{
    judge_together(question, trials, &member->own, &member->own, rulings, worst);
    judge_together(question, trials, &member->pooled, &member->own, rulings, worst);
    for (guint i = 0; i < trials->len; i++) {
        if (g_array_index(trials, RowTrial, i).trial.run_count == 0) {
            g_array_append_val(impossible, g_array_index(trials, RowTrial, i));
        }
    }
    g_array_set_size(trials, 0);
}

static Breadth judge_members(const GateQuestion *question, Ruling *const *rulings)
{
    /* Without a history or pairs, no trial bears on another, and they need not all be held. */
    bool are_independent = question->context->history == NULL && !question->context->is_paired;
    Breadth worst = {.reason = REASON_WITHIN_NOISE};
    g_autoptr(GArray) impossible = g_array_new(FALSE, FALSE, sizeof(RowTrial));
    for (guint i = 0; i < question->members->len; i++) {
        Member *member = question->members->pdata[i];
        g_autoptr(GArray) trials = row_trials_new();
        for (guint row = 0; row < question->rows->len; row++) {
            if (takes_full_trials(question, question->rows->pdata[row])) {
                row_trials_add(question, row, member, trials);
            }
            if (are_independent && trials->len >= TRIALS_IN_BATCH) {
                judge_batch(question, member, trials, rulings, &worst, impossible);
            }
        }
        judge_batch(question, member, trials, rulings, &worst, impossible);
    }

    /* A kernel whose times have become impossible has probably stopped doing its work. */
    for (guint i = 0; i < impossible->len; i++) {
        const RowTrial *entry = &g_array_index(impossible, RowTrial, i);
        const CompareRow *row = question->rows->pdata[entry->row];
        const Figure *candidate = row->figures[CANDIDATE];
        ruling_raise(rulings[entry->row], REASON_IMPLAUSIBLE, entry->ruling.config,
                     entry->ruling.member);
        rulings[entry->row]->judgement.is_suspect |=
            candidate->reading_count <= candidate->config_count * question->members->len;
    }
    return worst;
}

static void judge_plain_pairs(const GateQuestion *question, Ruling *const *rulings)
{
    g_autoptr(GArray) trials = row_trials_new();
    for (guint i = 0; i < question->rows->len; i++) {
        if (!((const CompareRow *)question->rows->pdata[i])->is_pair ||
            rulings[i]->evidence != EVIDENCE_NONE) {
            continue;
        }
        g_array_set_size(trials, 0);
        row_trials_add_plain(question, i, trials);
        const RowTrial *entry = &g_array_index(trials, RowTrial, 0);
        Ruling before = *rulings[entry->row];
        Judgement judgement = gate_judge_alone(&entry->trial);

        /* It has one value however often it is run, so a rerun would tell nothing. */
        judgement.is_suspect = false;
        keep_worst(question, entry, judgement, rulings);
        ruling_raise(rulings[entry->row], before.judgement.reason, before.config, before.member);
    }
}

static Ruling first_ruling(const CompareRow *row)
{
    const Figure *candidate = row->figures[CANDIDATE];
    if (candidate != NULL && candidate->check == CHECK_FAILED) {
        return unjudged(VERDICT_FAILED, REASON_FAILED);
    }
    return figure_has_value(candidate) ? unjudged(VERDICT_NEW, REASON_NEW)
                                       : unjudged(VERDICT_MISSING, REASON_NOT_EXPECTED);
}

static void finish_ruling(const GateQuestion *question, const CompareRow *row, Ruling *ruling)
{
    const Figure *candidate = row->figures[CANDIDATE];
    if (!question->is_gated || question->methods_differ) {
        Reason why_not = question->is_gated ? REASON_DIFFERENT_METHOD : REASON_NOT_GATED;
        ruling->judgement.is_suspect = false;
        ruling->judgement.reason = row->is_pair ? why_not : ruling->judgement.reason;
    }
    if (question->is_gated && row->is_counted) {
        ruling_check_coverage(question, row, ruling);
    }
    if (candidate != NULL && candidate->checks[CHECK_FAILED] > 0) {
        ruling_raise(ruling, REASON_FAILED, NULL, NULL);
    }
}

/* An alert counts if the history has its first bad commit, or has gone on since. */
static void find_open_alerts(const GateContext *context, GPtrArray *open)
{
    for (guint i = 0; context->alerts != NULL && i < context->alerts->len; i++) {
        Alert *alert = context->alerts->pdata[i];
        const GPtrArray *runs = context->history->runs;
        if (alert_is_wanted(alert) && alert->kind != ALERT_FAILURE &&
            (history_position(context->history, alert->bad.run_id, alert->bad.commit) >= 0 ||
             alert->bad.run_id < ((const Run *)runs->pdata[0])->id)) {
            g_ptr_array_add(open, alert);
        }
    }
}

static void count_reasons(const GateQuestion *question, Ruling *const *rulings, size_t *counts)
{
    size_t pairs = 0;
    size_t weak = 0;
    for (guint i = 0; i < question->rows->len; i++) {
        const CompareRow *row = question->rows->pdata[i];
        Reason reason = rulings[i]->judgement.reason;
        counts[reason] +=
            row->is_counted || (reason == REASON_FAILED && !row->figures[CANDIDATE]->is_derived);
        pairs += row->is_counted && row->is_pair;
        weak += row->is_counted && row->is_pair && rulings[i]->evidence < EVIDENCE_HISTORY;
    }
    counts[REASON_WEAK_EVIDENCE] = question->is_gated && !question->methods_differ ? weak : 0;
    counts[REASON_DIFFERENT_METHOD] = question->methods_differ;
    counts[REASON_NEW_METHOD] = question->context->usual_method != NULL;
    counts[REASON_TOO_MANY_RUNS] = question->is_gated && question->context->lacks_runs;
    counts[REASON_NOT_GATED] = !question->is_gated;
    counts[REASON_SAME_RESULTS] = question->is_gated && question->is_against_itself;
    counts[REASON_SHALLOW] = question->context->is_unplaced;
    counts[REASON_NO_BASELINE] = question->is_gated && pairs == 0 && counts[REASON_SHALLOW] == 0;
}

Decision gate_decide(const GateQuestion *question, Ruling *const *rulings)
{
    for (guint i = 0; i < question->rows->len; i++) {
        *rulings[i] = first_ruling(question->rows->pdata[i]);
    }
    Decision decision = {.breadth = judge_members(question, rulings),
                         .open_alerts = g_ptr_array_new()};
    judge_plain_pairs(question, rulings);
    decision.step = budget_judge(question, rulings, &decision.breadth);
    for (guint i = 0; i < question->rows->len; i++) {
        finish_ruling(question, question->rows->pdata[i], rulings[i]);
    }

    count_reasons(question, rulings, decision.counts);
    decision.counts[decision.step.reason] += decision.step.budget != NULL;
    if (decision.breadth.reason != REASON_WITHIN_NOISE) {
        decision.counts[decision.breadth.reason] = MAX(decision.counts[decision.breadth.reason], 1);
    }
    find_open_alerts(question->context, decision.open_alerts);
    decision.counts[REASON_MAIN_IS_SLOW] = decision.open_alerts->len;
    for (int reason = 0; reason < REASON_COUNT; reason++) {
        if (decision.counts[reason] > 0 && (question->is_gated || reason == REASON_FAILED)) {
            decision.gate = MAX(decision.gate, reason_gate((Reason)reason));
        }
    }
    decision.counts[REASON_UNREAD_CHANGE] =
        question->context->may_be_same_code && decision.gate != GATE_FAIL;
    return decision;
}

void decision_clear(Decision *decision)
{
    g_clear_pointer(&decision->open_alerts, g_ptr_array_unref);
}
