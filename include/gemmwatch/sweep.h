/* A collective over many sizes, fitted to latency plus bytes over bandwidth. */
#ifndef GEMMWATCH_SWEEP_H
#define GEMMWATCH_SWEEP_H

#include "gemmwatch/device.h"
#include "gemmwatch/lines.h"
#include "gemmwatch/run.h"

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
    GArray *points;    /* SweepPoint, smallest first */
    Segments regimes;  /* seconds against bytes; none where there is no fit */
    char *impossible;  /* why, when most of its points are; else NULL */
    GPtrArray *notes;  /* char * */
    double bus_factor; /* these are NAN when unknown */
    double latency_s;
    double hop_latency_s;
    double bytes_per_s; /* the algorithm's; times bus_factor, the bus's */
    double link_bytes_per_s;
    double max_relative_error;
} Sweep;

/* A Sweep for each collective and config in the run. `device` may be NULL. */
GPtrArray *sweeps_fit(const Run *run, const Device *device, const FitOptions *options);

/* As fractions of the baseline. NAN where the sizes that both have cannot tell. */
typedef struct {
    double effect;
    double smallest_change;
} Movement;

typedef struct {
    const Sweep *baseline; /* NULL when no sweep, or more than one, fits */
    Movement latency;
    Movement bandwidth;
} SweepChange;

SweepChange sweep_compare(const Sweep *sweep, const GPtrArray *baselines);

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

bool fit_report(const FitRequest *request, bool as_text, GString *out, GError **error);

#endif
