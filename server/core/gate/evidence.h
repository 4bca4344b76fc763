/* The evidence on a row, as trials: one for each configuration on each member. */
#ifndef CORE_GATE_EVIDENCE_H
#define CORE_GATE_EVIDENCE_H

#include "gemmwatch/decision.h"

/* A trial, with what it is about. */
typedef struct {
    Trial trial;
    const Timeline *timeline; /* of its past; NULL where it has none */
    guint row;
    Ruling ruling;    /* all but its judgement */
    bool is_expected; /* a step in it was lately marked so */
    bool is_linear;   /* a figure is not above zero, so its scores are not logarithms */
    double *scores;
    double *linear_past;
} RowTrial;

GArray *row_trials_new(void);

/* Appends those of a row on one member. Times that are all impossible give one with no runs. */
void row_trials_add(const GateQuestion *question, guint position, Member *member, GArray *trials);

/* Appends the trial of a pair's two values, whatever its configurations, members or history. */
void row_trials_add_plain(const GateQuestion *question, guint position, GArray *trials);

/* The history's series of a row's case, or NULL. */
const GPtrArray *row_series(const History *history, const CompareRow *row);

/* Takes the reason if it is graver than the ruling's own. */
void ruling_raise(Ruling *ruling, Reason reason, const char *config, const Run *member);

/* case_method.c. The lists are of the Reading * behind `level` and behind `value`. */
MethodChange method_change_find(const GPtrArray *baselines, const GPtrArray *candidates,
                                double level, double value);

/* budget.c. It also takes the rulings on the step's cases out of the gate. */
StepRuling budget_judge(const GateQuestion *question, Ruling *const *rulings, Breadth *breadth);

/* missing.c */
void ruling_check_coverage(const GateQuestion *question, const CompareRow *row, Ruling *ruling);

#endif
