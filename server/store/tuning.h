/* The newest result of each configuration of each GEMM. */
#ifndef SERVER_STORE_TUNING_H
#define SERVER_STORE_TUNING_H

#include "db/db.h"
#include "gemmwatch/run.h"

typedef struct {
    const char *device; /* these two may be NULL */
    const char *impl;
    const char *branch; /* NULL for each suite's default */
    int64_t after_case_id;
    int64_t case_limit;
    const GPtrArray
        *cases; /* Case *: these, as measured here, in place of all GEMMs; may be NULL */
} TuningFilter;

/*
 * Runs that each have one result: its median, or no sample if it failed. Those of one case, impl
 * and device stand together, newest first. `*next_case_id` is 0 after the last page.
 */
GPtrArray *tuning_find(Db *db, const TuningFilter *filter, int64_t *next_case_id, GError **error);

#endif
