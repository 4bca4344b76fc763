/* The smallest changes that users care about. */
#ifndef GEMMWATCH_THRESHOLDS_H
#define GEMMWATCH_THRESHOLDS_H

#include "gemmwatch/selector.h"

typedef struct {
    Selector *cases;
    double fraction;
} Threshold;

GArray *thresholds_new(void);

/* Of those that match, the one with the most terms, and between equals the last; else NAN. */
double thresholds_find(const GArray *thresholds, const Case *subject, const char *label);

/* "0.05" or "5%". */
bool threshold_parse(const char *text, double *fraction, GError **error);

#endif
