/* What the Workload page and command add to a comparison: predictions, and faster kernels. */
#ifndef GEMMWATCH_WORKLOAD_VIEW_H
#define GEMMWATCH_WORKLOAD_VIEW_H

#include "gemmwatch/compare.h"
#include "gemmwatch/predictor.h"

/* What was measured on one device. The first three are as predictor_new takes them. */
typedef struct {
    const GPtrArray *runs;
    const Selector *selector;
    const Device *profile;
    const char *file; /* where they came from, when not from a server */
} Measurements;

/*
 * The step of a computed comparison's candidate, with times from `known`. On its own device the
 * candidate keeps those that it has, and on another it becomes the baseline. `source` is then fit
 * only to be freed.
 */
Comparison *workload_predict_run(Comparison *source, const Measurements *known, GError **error);
Comparison *workload_predict_suite(const Suite *suite, const Measurements *known, GError **error);

/* Every Case * under which a result for one of a side's `limit` longest cases may be stored. */
GPtrArray *workload_rival_cases(const Workload *workload, SideKind side, guint limit);

/* Notes on each case the fastest other implementation among `runs`, which are of its device. */
void workload_offer_rivals(const Comparison *comparison, SideKind side, const GPtrArray *runs);

/* A computed comparison's step, with every case. It need not have one. */
void report_write_workload(const Comparison *comparison, bool as_text, GString *out);

#endif
