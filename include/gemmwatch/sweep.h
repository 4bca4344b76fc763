/* A collective over many sizes, fitted to latency plus bytes over bandwidth. */
#ifndef GEMMWATCH_SWEEP_H
#define GEMMWATCH_SWEEP_H

#include "gemmwatch/device.h"
#include "gemmwatch/lines.h"
#include "gemmwatch/run.h"

#define POOR_FIT_ERROR 0.15

typedef struct {
    bool is_ordinary; /* method=ols */
    double max_bytes;
} FitOptions;

/* Either text may be NULL. */
bool fit_options_parse(const char *method, const char *max_bytes, FitOptions *options,
                       GError **error);

/* Why a point was left out of its fit. */
typedef enum {
    FLAG_NONE,
    FLAG_IMPOSSIBLE,
    FLAG_SUSPECT, /* possible, but in a sweep that is not */
    FLAG_OUTLIER,
    FLAG_BEYOND_MAX_BYTES,
} PointFlag;

typedef struct {
    const Result *result;
    double size_bytes;
    double time_s;
    PointFlag flag;
} SweepPoint;

/* It borrows from its run. */
typedef struct {
    Case subject; /* without bytes */
    const char *config;
    char *key;            /* of those two */
    GArray *points;       /* SweepPoint, smallest first */
    Segments regimes;     /* seconds against bytes; none where there is no fit */
    char *impossible;     /* why, when most of its points are; else NULL */
    GPtrArray *notes;     /* char * */
    guint failed_count;   /* sizes that crashed, were wrong or were skipped, and so are no points */
    bool has_failed_test; /* at no one size */
    double bus_factor;    /* these are NAN when unknown */
    double latency_s;
    double hop_latency_s;
    double bytes_per_s; /* the algorithm's; times bus_factor, the bus's */
    double link_bytes_per_s;
    double max_relative_error;
} Sweep;

/* A Sweep for each collective and config in the run. `device` may be NULL. */
GPtrArray *sweeps_fit(const Run *run, const Device *device, const FitOptions *options);

/* The time that was measured at that size, or NAN. */
double sweep_time_s(const Sweep *sweep, double size_bytes);

/* As fractions of the baseline. NAN where the sizes that both have cannot tell. */
typedef struct {
    double effect;
    double smallest_change;
} Movement;

typedef enum {
    TIMES_INCONCLUSIVE,
    TIMES_SAME,
    TIMES_SLOWER,
    TIMES_FASTER,
    TIMES_MIXED, /* slower at some sizes, and faster at others */
} TimesVerdict;

/* Neighbouring sizes whose times changed alike. */
typedef struct {
    double min_bytes;
    double max_bytes;
    guint size_count;
    double ratio; /* of the times to the baseline's: a geometric mean */
    TimesVerdict verdict;
} SizeRange;

typedef struct {
    SizeRange items[SEGMENTS_MAX];
    size_t count;
} SizeRanges;

typedef struct {
    const Sweep *baseline;
    TimesVerdict verdict;
    bool is_incomplete; /* it failed somewhere, or lacks the baseline's largest */
    bool has_failed_baseline;
    double baseline_end_bytes; /* where the baseline ends, if this sweep goes further; else 0 */
    SizeRanges ranges;         /* of all the sizes that both have */
    Movement latency;
    Movement bandwidth;
} SweepChange;

/* For each sweep, the baseline that agrees best in its parameters; NULL if none does, or two do. */
GPtrArray *sweeps_match(const GPtrArray *sweeps, const GPtrArray *baselines);

/* `baseline` may be NULL. */
SweepChange sweep_compare(const Sweep *sweep, const Sweep *baseline);

/* "higher", "lower", "same", or NULL. */
const char *movement_verdict(const Movement *movement);

/* A run's fits for people or for programs, each beside its baseline's if there is such a run. */
typedef struct {
    const Run *run;
    const Device *device;
    const Run *baseline;
    const Device *baseline_device;
    FitOptions options;
} FitRequest;

void sweep_write_heading(const Case *subject, const char *config, GString *out);
bool fit_report(const FitRequest *request, bool as_text, GString *out, GError **error);

#endif
