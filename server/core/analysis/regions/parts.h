/* The parts of the search for regions: cases as small integers, boxes of them, and their words. */
#ifndef CORE_ANALYSIS_REGIONS_PARTS_H
#define CORE_ANALYSIS_REGIONS_PARTS_H

#include "gemmwatch/regions.h"

/* 2^64 over the golden ratio, which scatters small integers evenly. */
#define GOLDEN_MULTIPLIER 0x9E3779B97F4A7C15U

enum {
    /* Each costs a pass over the cases. The parameters that fewest cases state go without. */
    AXES_MAX = 32,

    /* A longer list of values describes nothing, and would fit any noise. */
    BOUND_VALUES_MAX = 6,

    /* The code of a case that lacks the parameter. Others start at 1. */
    CODE_ABSENT = 0,
};

typedef enum {
    AXIS_VALUES,
    AXIS_RANGE,     /* codes ascend with the number */
    AXIS_ALIGNMENT, /* code c is a multiple of 2^(c-1) and, unless it is the last, not of 2^c */
} AxisType;

/* What a code stands for. Where a range has too many numbers, neighbours share a code. */
typedef struct {
    const char *text; /* borrowed from a case */
    FieldKind kind;
    double least;
    double most;
} AxisValue;

typedef struct {
    AxisType type;
    TermKind kind;
    const char *name; /* borrowed from a case */
    guint last_code;
    AxisValue *values; /* by code; NULL for an alignment, which follows its parameter's range */
} Axis;

typedef struct {
    Axis axes[AXES_MAX];
    guint axis_count;
    guint16 *codes; /* a row of `axis_count` for each case */
} Space;

/* axes.c: an axis for the op, the metric and each parameter, unless all cases agree on it. */
Space space_new(const Case *const *cases, guint count);
void space_clear(Space *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Space, space_clear)

/* The codes from `low` to `high`, or with a `value_count` those listed. Zeroed, it takes all. */
typedef struct {
    bool is_set;
    guint16 low;
    guint16 high;
    guint16 value_count;
    guint16 values[BOUND_VALUES_MAX];
} CodeBound;

typedef struct {
    CodeBound bounds[AXES_MAX];
} Box;

/* tally.c. Lists of cases are arrays of their positions, as guint. */
typedef struct {
    double count;
    double sum;
    double squares;
} Bin;

/* For each axis and code, the scores of the cases that every other axis's bound lets through. */
typedef struct {
    Bin *bins[AXES_MAX];
    Bin inside;
} BoxTally;

bool bound_takes(const CodeBound *bound, guint code);
void bin_add(Bin *total, const Bin *bin);

BoxTally box_tally(const Space *space, const Box *box, const GArray *cases, const float *scores);
void box_tally_clear(BoxTally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoxTally, box_tally_clear)

GArray *box_select(const Space *space, const Box *box, const GArray *cases);

/* climb.c: moves one bound at a time while the box explains more, and gives how much it does. */
typedef struct {
    const float *scores;
    guint min_cases;
    int direction; /* 1 seeks only a box that is slower, -1 one that is faster, and 0 either */
} Goal;

double box_climb(const Space *space, Box *box, const GArray *cases, const Goal *goal);

/* A start for a climb to small boxes that no mean gives away: the number whose scores vary most. */
Box box_seed(const Space *space, const GArray *cases, const Goal *goal);

/* How many choices a box's bounds amount to: one for each end of a range, and for each value. */
double box_choices(const Space *space, const Box *box);

/* prune.c: drops the bound, or the end of one, with the least evidence, if that is too little. */
bool box_drop_weakest(const Space *space, Box *box, const GArray *cases, const float *scores,
                      double least_evidence);

/*
 * Adds a bound that keeps out cases which plainly did not move, though they are too few for a climb
 * to care: among random sizes, one in 64 is a multiple of 64.
 */
bool box_cut_unmoved(const Space *space, Box *box, const GArray *cases, const Goal *goal,
                     double least_evidence);

/* Leaves the same cases in the box, with no bound that keeps none out and no slack in the rest. */
void box_simplify(const Space *space, Box *box, const GArray *cases, const float *scores);

/* words.c: gives the region its selector, bounds and description. `sample` is any case in it. */
void region_describe(Region *region, const Space *space, const Box *box, const Case *sample);

#endif
