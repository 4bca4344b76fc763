/* Where the known alerts lie in a history, and whether a step is one of them. */
#ifndef SERVER_SERVICE_ALERT_SCAN_H
#define SERVER_SERVICE_ALERT_SCAN_H

#include "gemmwatch/history.h"
#include "store/alerts.h"

typedef struct {
    Db *db;
    const Run *run;
    const History *history;
    GPtrArray *series;
    GHashTable *series_by_key;
    GPtrArray *alerts;
    GPtrArray *narrowed;   /* those of them whose range has changed */
    int *commit_numbers;   /* for each run; shards and reruns share one */
    GHashTable *confirmed; /* case keys to the CompareRow that reruns of `run` confirmed; or NULL */
} Scan;

const Run *scan_run_at(const Scan *scan, guint position);

/* The position of the alert's first bad run, or -1. */
int scan_first_bad(const Scan *scan, const Alert *alert);

/* Whether the alert is of this history, and not of another node's. */
bool scan_owns(const Scan *scan, const Alert *alert);

/* Whether the run at `position`, which may be -1, is within so many commits of the step. */
bool scan_is_within(const Scan *scan, int position, const Step *step, int commits);
bool scan_spans_range(const Scan *scan, const Alert *alert, const Step *step);
void scan_set_range(const Scan *scan, Alert *alert, const Step *step);

/* Whether a known alert covers the step. If the step narrows its range, it joins `narrowed`. */
bool scan_narrow_known(const Scan *scan, const Step *step);

/* The alert's levels for the step's case, or NULL. */
const Result *levels_find(const Alert *alert, const Step *step);

/* `which` is LEVEL_BEFORE or LEVEL_AFTER. */
double levels_at(const Result *levels, int which);

#endif
