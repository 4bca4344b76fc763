/* Measured cases that differ only in their sizes, and so lie on one surface. */
#ifndef CORE_PREDICT_KINDS_H
#define CORE_PREDICT_KINDS_H

#include "gemmwatch/predictor.h"
#include "surface.h"

typedef struct {
    Case common;        /* the op, and every parameter that is no size */
    GPtrArray *results; /* Result *, borrowed */

    /* Set by the first estimate. */
    Surface *surface;
    Fields least; /* of each size that any states */
    Fields most;
    double least_costs[COSTS];
    double most_costs[COSTS];
    double most_intensity;
} Kind;

/* The plain form of a case, less its sizes. */
Case kind_common_part(const Case *plain);

/* Takes over `common`. */
Kind *kind_new(Case common);
void kind_free(Kind *kind);

/*
 * In how many parameters the kind differs from a plain case, or -1 if it says nothing about it.
 * What the case leaves open does not count. `doubts` gets their words, and may be NULL.
 */
int kind_count_differences(const Kind *kind, const Case *plain, GPtrArray *doubts);

/* Fills in all but the estimate's `runs`. `measured` is the case's own result, or NULL. */
void kind_estimate(Kind *kind, const Case *plain, const Result *measured, Estimate *estimate);

#endif
