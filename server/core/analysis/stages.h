/* The stages of a comparison, in the order that compare.c runs them. */
#ifndef CORE_ANALYSIS_STAGES_H
#define CORE_ANALYSIS_STAGES_H

#include "case_index.h"
#include "gemmwatch/compare.h"

/* overlap.c: keeps one run from standing on both sides, and says what a side has pooled. */
bool sides_pick_different_results(const Comparison *comparison);
void sides_separate(Comparison *comparison);
void sides_warn_of_mixed_env(Comparison *comparison);

/* context.c: the first before there are figures, the second once they are final. */
void context_find_profiles(Comparison *comparison);
void context_add_rooflines(Comparison *comparison);

/* figures.c: one figure for each case, from the results that the selector lets through. */
GPtrArray *figures_from_runs(const GPtrArray *runs, const Selector *selector,
                             const Device *profile);
CaseIndex *figures_index(const GPtrArray *figures, const GPtrArray *left_out);
void figure_free(Figure *figure);

/* backward.c: adds a bwd figure wherever both gradients are there and bwd was not measured. */
void backward_derive(GPtrArray *figures);

/* The same for gradients in plain form, which only a bwd on the other side identifies as such. */
void backward_derive_for(GPtrArray *figures, const GPtrArray *others, const GPtrArray *left_out);

/* scope.c: drops the figures that the side's selector or the suite excludes. */
void scope_filter(const Comparison *comparison, SideKind side, GPtrArray *figures);

/* Settles `left_out`, and applies what only one selector says about cases to the other side. */
void scope_reconcile(Comparison *comparison);
void scope_warn_of_unmeasured(Comparison *comparison);

/* join.c */
void join_sides(Comparison *comparison);
void row_free(CompareRow *row);

/* shapes.c: groups and orders the rows, and settles which of them count. */
void shapes_arrange(Comparison *comparison);

/* past.c: figures for a baseline that is the history; or the history behind another baseline's. */
void past_find_series(Comparison *comparison);
void past_add_figures(const Comparison *comparison, GPtrArray *figures);
void past_attach(const Comparison *comparison, GPtrArray *figures);
void past_accept_levels(const Comparison *comparison, GPtrArray *figures);
void past_add_reruns(const Comparison *comparison, GPtrArray *figures);

/* verdict.c: finds each baseline's noise, and makes a history's level its value. */
void verdict_settle_noise(GPtrArray *baselines);
void verdict_prepare_rows(Comparison *comparison);
void verdict_judge_rows(Comparison *comparison);

/* A baseline of few runs has noise of its own, which widens a bound by this factor. */
double verdict_baseline_allowance(const Figure *baseline);
double *scores_of(const GArray *values, bool higher_is_better);

/* breadth.c, between preparing the rows and judging them; gate.c, after the summary. */
void breadth_judge(Comparison *comparison);
void gate_judge(Comparison *comparison);

/* summary.c */
void summary_compute(Comparison *comparison);
void summary_clear(Summary *summary);

#endif
