/* What the sides of a comparison say about one case, and the row that pairs them. */
#ifndef GEMMWATCH_FIGURE_H
#define GEMMWATCH_FIGURE_H

#include "gemmwatch/gate.h"
#include "gemmwatch/roofline.h"

typedef enum {
    BASELINE,
    CANDIDATE,
} SideKind;

enum {
    SIDE_COUNT = 2
};

/* One run's median, under one configuration. */
typedef struct {
    const Run *run;
    const Result *result;
    double value;
    bool is_impossible;
} Reading;

/* What one side says about one case: its best configuration, over all of the side's runs. */
typedef struct {
    Case subject;
    char *label;
    const char *config;   /* set through name.h */
    const Result *result; /* the newest behind it, for its unit and tags; grad_a's when derived */
    double value;         /* NAN when failed, skipped or impossible */
    double scatter;       /* of the samples, relative to the value */
    char *reason;
    double reported_s; /* above 0 if a time was left out as impossible */
    char *impossible;  /* why, where that left no other; else NULL */
    Roofline roofline;
    Check check : 8;
    bool is_derived;         /* a bwd made by adding its gradients' times */
    bool has_added_readings; /* so that they no longer lie after it, in its own allocation */
    guint sample_count;
    guint run_count;
    guint config_count;
    guint checks[CHECK_COUNT]; /* over every configuration; none when derived */
    guint suite_rank;

    guint reading_count;
    Reading *readings;  /* of every configuration and rerun; NULL unless it was measured */
    GPtrArray *history; /* or the Series * that it is the level of */
    GArray *skips;      /* Reading, with no value, of each skipped result; may be NULL */
} Figure;

void figure_free(Figure *figure);
bool figure_has_value(const Figure *figure); /* takes NULL, as do these others */
double figure_tflops(const Figure *figure);
double figure_bus_bytes_per_s(const Figure *figure);
double figure_share_of_peak(const Figure *figure);
double figure_share_of_roofline(const Figure *figure);
double figure_time_lost_s(const Figure *figure);

/*
 * A result that a stop kept `runs` from measuring, and that no other of them has made up for; or
 * NULL. With no `runs`, it is any of the side's. `position` starts at 0, and moves on to the next.
 */
const Reading *figure_next_unreached(const Figure *figure, const GPtrArray *runs, guint *position);

/* A tag in which the sides' results say that they were measured differently. */
typedef struct {
    const char *name; /* NULL if there is none */
    const char *values[SIDE_COUNT];
    bool could_explain; /* the change is not too large a slowdown to come of it */
} MethodChange;

char *method_change_describe(const MethodChange *change);

/* What a verdict rests on, from the weakest. */
typedef enum {
    EVIDENCE_NONE, /* the row is not a pair */
    EVIDENCE_SINGLE_VALUES,
    EVIDENCE_SAMPLES,
    EVIDENCE_HISTORY,
    EVIDENCE_PAIRS,
} Evidence;

/* The verdict on a row: that of its worst configuration, on its worst node or device. */
typedef struct {
    Judgement judgement; /* its numbers are NAN for a figure that is not above zero */
    const char *config;  /* that it is about; NULL for none, and for the best of several */
    const Run *member;   /* likewise; NULL if it is about them all */
    double level;        /* in the case's unit, like the next */
    double value;
    guint run_count;
    guint history_count;
    Evidence evidence;
    bool is_accepted;  /* the level is one that someone marked as expected */
    bool is_unreached; /* a stop kept the candidate from some of it */
    MethodChange method_change;
} Ruling;

typedef struct StepCase StepCase; /* see workload.h */

typedef struct {
    Case subject; /* without the parameters that were left out of the join */
    const char *label;
    const Figure *figures[SIDE_COUNT]; /* NULL where a side lacks the case */
    double speedup;                    /* NAN unless they are a pair, and above zero */
    bool is_pair;                      /* both have a value, in one unit */
    bool is_counted; /* false where other rows of the shape already stand for the same work */
    guint rank;
    const GPtrArray *notes; /* char * */
    Ruling ruling;
    const StepCase *step; /* NULL unless it is part of a workload's step */
} CompareRow;

void row_add_note(CompareRow *row, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline Verdict row_verdict(const CompareRow *row)
{
    return row->ruling.judgement.verdict;
}

static inline Reason row_reason(const CompareRow *row)
{
    return row->ruling.judgement.reason;
}

/* The candidate's share of its peak over the baseline's share of its own. */
double row_speedup_per_peak(const CompareRow *row);

#endif
