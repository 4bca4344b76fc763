/* A job's life: queued, given to an agent, and reported on. */
#ifndef SERVER_SERVICE_JOBS_H
#define SERVER_SERVICE_JOBS_H

#include "store/jobs.h"

/* Refuses a job whose cases cannot be known. */
bool jobs_check(Db *db, const Job *job, JobNeeds *needs, GError **error);

/* Within a transaction. `is_new` may be NULL. */
bool jobs_submit(Db *db, const Job *job, const JobCause *cause, int64_t *id, bool *is_new,
                 GError **error);

typedef struct {
    const char *node;
    const char *caller;
    char *session;
    cJSON *held;               /* a list of lease and log */
    GPtrArray *free_positions; /* of the devices that can take a job, as text */
    bool is_idle;
    bool is_last;
} Heartbeat;

/* The answer: the leases that the agent has lost, and a job for it if there is one. */
cJSON *jobs_take_heartbeat(DbPool *pool, const Heartbeat *heartbeat, GError **error);

/* The first report that has runs counts, even if its lease ran out. Others change nothing. */
bool jobs_take_report(DbPool *pool, int64_t id, const JobReport *report, bool *is_counted,
                      GError **error);

/* Enforces leases and deadlines, and queues what a schedule calls for. A BackgroundTask. */
bool jobs_tend(DbPool *pool, bool *did_work, GError **error);

#endif
