/* Time as a function of shape: a fitted roofline, corrected by the nearest measured shapes. */
#ifndef CORE_PREDICT_SURFACE_H
#define CORE_PREDICT_SURFACE_H

#include "neighbours.h"

enum {
    SIZES_MAX = 9
};

typedef enum {
    COST_FIXED,  /* of any call */
    COST_AMOUNT, /* operations, or else bytes on a link */
    COST_MEMORY, /* bytes */
    COSTS,
} Cost;

typedef struct {
    double costs[COSTS];
    double sizes[SIZES_MAX]; /* 0 where there is none */
    double time_s;
} Shape;

typedef struct {
    double time_s;
    double margin; /* the 90% interval is from time_s / exp(margin) to time_s * exp(margin) */
    Cost largest;
    Neighbours nearest; /* their numbers are positions among the shapes */
} SurfacePoint;

typedef struct Surface Surface;

/* From one shape or more, which need not outlast it. */
Surface *surface_fit(const Shape *shapes, guint count);
void surface_free(Surface *surface);
SurfacePoint surface_at(const Surface *surface, const Shape *shape);

#endif
