/* The smallest changes that users care about. */
#ifndef GEMMWATCH_THRESHOLDS_H
#define GEMMWATCH_THRESHOLDS_H

#include "gemmwatch/selector.h"

typedef enum {
    THRESHOLD_OF_CASES,
    THRESHOLD_STEP_SHARE, /* these two are budgets for a workload's whole step */
    THRESHOLD_STEP_TIME,
} ThresholdKind;

typedef struct {
    Selector *cases;
    double size; /* a fraction, or for THRESHOLD_STEP_TIME seconds */
    ThresholdKind kind;
} Threshold;

/* What makes a threshold a budget. */
#define THRESHOLD_PER_STEP "/step"

GArray *thresholds_new(void);

/* Of those that match, the one with the most terms, and between equals the last; else NAN. */
double thresholds_find(const GArray *thresholds, const Case *subject, const char *label);

/* The first that is a budget, or NULL. */
const Threshold *thresholds_find_budget(const GArray *thresholds);

/* "0.05" or "5%", or a budget: "2%/step" or "0.5ms/step". It leaves `cases` alone. */
bool threshold_parse(const char *text, Threshold *threshold, GError **error);

#endif
