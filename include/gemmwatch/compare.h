/* Two selections of results, joined on the case and judged. docs/compare.md gives the rules. */
#ifndef GEMMWATCH_COMPARE_H
#define GEMMWATCH_COMPARE_H

#include "gemmwatch/cause.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/roofline.h"
#include "gemmwatch/suite.h"

typedef enum {
    BASELINE,
    CANDIDATE,
} SideKind;

enum {
    SIDE_COUNT = 2
};

typedef enum {
    VERDICT_FAILED,
    VERDICT_SLOWER,
    VERDICT_MISSING,
    VERDICT_NEW,
    VERDICT_FASTER,
    VERDICT_SAME,
} Verdict; /* most in need of attention first */

enum {
    VERDICT_COUNT = VERDICT_SAME + 1
};

typedef enum {
    GATE_NONE,
    GATE_PASS,
    GATE_FAIL,
    GATE_INCONCLUSIVE,
} Gate;

/* What a verdict rests on, from the weakest. */
typedef enum {
    EVIDENCE_NONE, /* the row is not a pair */
    EVIDENCE_SINGLE_VALUES,
    EVIDENCE_SAMPLES,
    EVIDENCE_HISTORY,
} Evidence;

extern const char *const evidence_names[];
extern const char *const side_names[SIDE_COUNT];
extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const gate_names[]; /* NULL for GATE_NONE */

/* What one side says about one case: its best configuration, over all of the side's runs. */
typedef struct {
    Case subject;
    char *label;
    char *config;
    const Result *result; /* the newest behind it, for its unit and tags; grad_a's when derived */
    double value;         /* NAN when failed, skipped or impossible */
    Check check;
    char *reason;
    double reported_s; /* above 0 if a time was left out as impossible */
    char *impossible;  /* why, where that left no other; else NULL */
    Roofline roofline;
    bool is_derived; /* a bwd made by adding its gradients' times */
    size_t sample_count;
    size_t run_count;
    size_t config_count;
    size_t checks[CHECK_COUNT]; /* over every configuration; none when derived */
    guint suite_rank;

    GArray *run_values; /* double: the median of each run, reruns included */
    double scatter;     /* of the samples, relative to the value */
    GArray *past;       /* double: one for each run of the comparison's history; may be NULL */
    Noise noise;        /* its count is 0 where there is too little past */
    bool is_from_history;
    bool is_accepted; /* the value is a level that someone marked as expected */
} Figure;

/* In scores: see noise.h. */
typedef struct {
    Verdict verdict;
    double change;
    double bound_worse; /* the smallest changes that could have been seen */
    double bound_better;
    size_t worse_count; /* of the runs, those beyond bound_worse */
} Judgement;

/* One case alone, as `gemmwatch analyze` asks. It needs at least one point of history. */
Judgement judge_against_history(const double *history, size_t count, double candidate);

typedef struct {
    Case subject; /* without the parameters that were left out of the join */
    const char *label;
    const Figure *figures[SIDE_COUNT]; /* NULL where a side lacks the case */
    double speedup;                    /* NAN unless both sides have a value */
    Verdict verdict;
    bool is_counted; /* false where other rows of the shape already stand for the same work */
    guint rank;
    GPtrArray *notes; /* char * */
    Evidence evidence;
    Judgement judgement;
    bool was_already_slow;
    bool fails_gate;  /* slower, and no longer a mere suspect */
    double threshold; /* NAN unless one was set */
} CompareRow;

/* The reason for a pair's verdict, in words; NULL for any other row. */
char *row_explain(const CompareRow *row);

/* The suite-level test, in scores. */
typedef struct {
    size_t case_count; /* 0 when it could not be made */
    double change;
    double bound;
    bool was_rerun;
    bool is_slower;
    bool is_certain;
} Breadth;

/* The smallest change that matters for the cases that a selector matches. */
typedef struct {
    Selector *cases;
    double fraction;
} Threshold;

GArray *thresholds_new(void);

/* Of those that match, the one with the most terms, and between equals the last; else NAN. */
double thresholds_find(const GArray *thresholds, const Case *subject, const char *label);

/* "0.05" or "5%". */
bool threshold_parse(const char *text, double *fraction, GError **error);

/* The rows that differ only in their pass. A case without one is a shape of its own. */
typedef struct {
    CompareRow *rows[PASS_COUNT + 1];
    CompareRow *first;
    guint rank;
} CompareShape;

typedef struct {
    Selector *selector;
    GPtrArray *runs;   /* Run *, newest first; empty when nothing was found */
    char *file;        /* where they came from, when not from a server */
    char *reason;      /* why these runs */
    char *description; /* in place of the one made from the runs; may be NULL */
    Device *profile;   /* NULL leaves it to the built-in ones, which may have none */
    GPtrArray *figures;
} Side;

typedef struct {
    size_t paired;
    double mean_tflops[SIDE_COUNT]; /* over the pairs; with no pairs, over each side's own rows */
    double change_percent;
} RateSummary;

typedef struct {
    char *name; /* a tag's name; NULL for a configuration */
    char *value;
    size_t count;
} Tally;

typedef struct {
    size_t paired;
    double geomean_speedup;
    double geomean_speedup_per_peak; /* NAN unless the sides have different profiles */
    double mean_share_of_peak[SIDE_COUNT];
    double mean_share_of_roofline[SIDE_COUNT];
    size_t verdicts[VERDICT_COUNT];
    RateSummary by_pass[PASS_COUNT];
    RateSummary overall;
    GPtrArray *best; /* CompareRow *, borrowed; the furthest from 1 first */
    GPtrArray *worst;
    size_t checks[SIDE_COUNT][CHECK_COUNT];
    GArray *config_wins[SIDE_COUNT]; /* Tally, most frequent first */
    GArray *tags[SIDE_COUNT];
} Summary;

/* An implementation on a device that has runs for the suite. */
typedef struct {
    char *impl;
    char *device;
    int64_t newest_run_id;
} Available;

typedef struct {
    char *suite_name;
    char *baseline_asked; /* the request's selector, or NULL */
    Suite *suite;         /* NULL when the name has no definition */
    double threshold;     /* the request's; NAN leaves it to `thresholds` and the noise */
    Side sides[SIDE_COUNT];
    GPtrArray *warnings; /* char * */
    GArray *available;   /* Available */

    /* What a server knows beyond the two sides. */
    History *history;        /* before the candidate; may be NULL */
    bool is_against_history; /* it is the baseline, and not only the measure of noise */
    bool is_pinned;          /* the history is then the baseline for cases that the pin lacks */
    GPtrArray *reruns;   /* Run *: more evidence on the candidate, which leaves its figures alone */
    GPtrArray *accepted; /* Result *: expected steps that the baseline has yet to make, as before
                            and after */
    GArray *thresholds;  /* Threshold */

    /* Filled by comparison_compute. */
    bool is_against_itself;
    GPtrArray *past_series; /* Result * */
    Breadth breadth;
    GPtrArray *suspects; /* CompareRow *, borrowed: what a rerun should measure */
    GPtrArray *left_out; /* char *: parameters that are not part of the join */
    GPtrArray *rows;     /* CompareRow * */
    GPtrArray *shapes;   /* CompareShape * */
    Summary summary;
    Gate gate;
    char *gate_reason;
    Cause cause;
} Comparison;

/* What a user asks for, as text. Any of it may be NULL. */
typedef struct {
    const char *suite;
    const char *baseline;
    const char *candidate;
    const char *threshold;
} CompareRequest;

/* The caller then sets `suite`, gives each side its runs and reason, and computes. */
Comparison *comparison_new(const CompareRequest *request, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Whether the run has any result that this side's selector and the suite let through. */
bool comparison_selects(const Comparison *comparison, SideKind side, const Run *run);

/* Gives the side the reference of `suite` (or NULL), if it has one that the side selects. */
bool comparison_use_reference(Comparison *comparison, SideKind side, const Suite *suite,
                              const char *reason);

/* The error for a side that found nothing in `place`, such as "this file". Returns false. */
bool comparison_fail_unmatched(const Comparison *comparison, SideKind side, const char *place,
                               GError **error);

/* Gives the side the newest of a file's runs that it selects, with that run's shards and reruns. */
bool comparison_use_file(Comparison *comparison, SideKind side, const char *file,
                         const GPtrArray *runs, GError **error);

void comparison_compute(Comparison *comparison);

/* What a computed comparison found slower, as Regression holds it. */
GPtrArray *comparison_slowed_results(const Comparison *comparison);

/* Weighs a computed comparison's regression again, with more runs than its own: see cause_find. */
void comparison_find_cause(Comparison *comparison, const History *witnesses);
bool comparison_has_two_profiles(const Comparison *comparison);

/* NULL when being slower would be a regression. */
const char *comparison_why_not_gated(const Comparison *comparison);

/* The newest run of a side, or NULL. */
const Run *side_run(const Side *side);
bool side_is_on_one_node(const Side *side);
char *side_describe(const Side *side);

bool figure_has_value(const Figure *figure); /* takes NULL, as do these others */
double figure_tflops(const Figure *figure);
double figure_bus_bytes_per_s(const Figure *figure);
double figure_share_of_peak(const Figure *figure);
double figure_share_of_roofline(const Figure *figure);
double figure_time_lost_s(const Figure *figure);

/* The candidate's share of its peak over the baseline's share of its own. */
double row_speedup_per_peak(const CompareRow *row);

/* A computed side's measured figures, borrowed. Those without a roofline come last. */
GPtrArray *side_rank_by_time_lost(const Side *side);

/*
 * A new suite of the `count` shapes on which a computed comparison's candidate does worst: by
 * speedup, or with no baseline by TFLOPS, or failing that by time. Failed shapes come first.
 */
Suite *comparison_worst_suite(const Comparison *comparison, const char *name, size_t count,
                              GError **error);

#endif
