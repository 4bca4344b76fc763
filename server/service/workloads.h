/* A stored workload's step: alone, beside another, or with times from other runs. */
#ifndef SERVER_SERVICE_WORKLOADS_H
#define SERVER_SERVICE_WORKLOADS_H

#include "db/db.h"
#include "gemmwatch/workload_view.h"

/* `runs` selects the measurements to predict from, and may be NULL. Nothing is stored. */
Comparison *workloads_make(DbPool *pool, const CompareRequest *request, const char *runs,
                           GError **error);

#endif
