/* Which series a run should have measured, by what its history always measured together. */
#ifndef GEMMWATCH_COVERAGE_H
#define GEMMWATCH_COVERAGE_H

#include "gemmwatch/history.h"

/* The series whose removal someone has accepted. Free it with g_hash_table_unref. */
typedef GHashTable Removals;

Removals *removals_new(void);
void removals_add(Removals *removals, const Case *subject, const char *config, int64_t run_id);

/* From the mildest. */
typedef enum {
    COVERAGE_MEASURED,
    COVERAGE_NOT_EXPECTED, /* it belongs to another part of the suite, or comes and goes */
    COVERAGE_ACCEPTED,
    COVERAGE_DROPPED, /* by the branch that the run's own began from */
    COVERAGE_MISSING,
} Coverage;

typedef struct {
    const History *history;
    const GArray *rows;      /* the positions of the runs that say what to expect */
    const GPtrArray *own;    /* the runs of one node or device, with their results */
    const GPtrArray *others; /* the commit's other runs, which may be its other shards */
    const Removals *removals;
} CoverageQuestion;

/* Whether it is meant to have all of its part of the suite: it is neither partial nor a rerun. */
bool run_stands_for_its_part(const Run *run);

/* One for each series of the history. */
Coverage *coverage_find(const CoverageQuestion *question);

/* Whether a case's configurations are a tuner's candidates, which come and go. */
bool configs_come_and_go(const GPtrArray *configs, const GArray *rows);

#endif
