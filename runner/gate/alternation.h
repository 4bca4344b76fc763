/* Judges the user's tree with no history, by running it and its baseline in alternation. */
#ifndef RUNNER_GATE_ALTERNATION_H
#define RUNNER_GATE_ALTERNATION_H

#include "report.h"

typedef struct {
    const Checkout *checkout;
    Bench *candidate;
    const GPtrArray *firsts; /* the runs of its first measurement */
    const char *commit;      /* the baseline's */
    const char *reason;      /* why that commit */
    const char *threshold;   /* the user's, or NULL */
    const cJSON *thresholds; /* the server's, as it lists them; or NULL */
    int64_t budget_s;        /* 0 for the default, which always allows enough pairs to fail */
    bool has_other_means;    /* a history can give a verdict, so a blind one is not wanted */
} Alternation;

typedef enum {
    ALTERNATION_JUDGED,
    ALTERNATION_NO_BASELINE, /* `error` says why */
    ALTERNATION_CANDIDATE_FAILED,
} AlternationEnd;

AlternationEnd alternation_judge(const Alternation *alternation, Report *report, GError **error);

#endif
