/* A workload's step, in words, tables and JSON. */
#ifndef CORE_REPORT_WORKLOAD_H
#define CORE_REPORT_WORKLOAD_H

#include "gemmwatch/report.h"
#include "gemmwatch/table.h"

/* workload.c. These two write nothing for a comparison that has no workload. */
void report_write_step_text(const Comparison *comparison, GString *out);
void report_write_step_markdown(const Comparison *comparison, GString *out);

char *report_step_headline(const Workload *workload);

/* What a reader must know of the totals: what they are, and what they lack. */
GPtrArray *report_step_notes(const Workload *workload);

/* The case, with its label if that fits on the line. */
char *report_step_case_name(const StepCase *step);
char *report_step_op_name(const char *op);

/* The candidate's predicted cases, added up. The interval has all their errors lean one way. */
StepTime report_step_predicted(const Workload *workload, size_t *count);

/* budget.c */
char *report_budget_finding(const Comparison *comparison);
char *report_budget_name(const Threshold *budget);

/* workload_json.c */
cJSON *report_step_to_json(const Comparison *comparison, guint case_limit);

/* A row's member `step`, and its cells under REPORT_STEP_COLUMNS. `step` may be NULL. */
void report_put_step(GString *out, const StepCase *step);
void report_add_step_cells(GString *out, const StepCase *step);

#define REPORT_STEP_COLUMNS                                                                        \
    "baseline_calls,baseline_step_s,candidate_calls,candidate_step_s,step_change_s,step_rank"

enum {
    REPORT_STEP_CASES = 20 /* in a comparison's summary */
};

#endif
