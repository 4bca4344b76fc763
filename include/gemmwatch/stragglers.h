/* Which rank of a job holds up the others, from each rank's profiler trace. */
#ifndef GEMMWATCH_STRAGGLERS_H
#define GEMMWATCH_STRAGGLERS_H

#include "gemmwatch/run.h"

/* Times and calls are per step. */
typedef struct {
    double rank;
    double world_size; /* NAN if the trace does not say */
    double compute_s;
    double collective_s;
    double collective_calls;

    /* stragglers_find fills these. */
    double late_s; /* how much less time than others it spends in collectives */
    bool is_late;
} RankTimes;

typedef enum {
    STRAGGLERS_FOUND,
    STRAGGLERS_NONE,
    STRAGGLERS_UNSEEN,         /* none of these is late, but some ranks' traces are missing */
    STRAGGLERS_NO_COLLECTIVES, /* so nothing shows who waits */
    STRAGGLERS_UNLIKE,         /* the ranks make different calls, as a pipeline's stages do */
} StragglerVerdict;

/* Fails unless the run is a trace that states its rank. */
bool rank_times_of(const Run *run, RankTimes *times, GError **error);

/* Sorts `ranks`, an array of RankTimes. Fails unless they are two or more ranks of one job. */
bool stragglers_find(GArray *ranks, StragglerVerdict *verdict, GError **error);

void stragglers_write_text(const GArray *ranks, StragglerVerdict verdict, GString *out);
cJSON *stragglers_to_json(const GArray *ranks, StragglerVerdict verdict);

#endif
