/* The queue of jobs. */
#ifndef SERVER_STORE_JOBS_H
#define SERVER_STORE_JOBS_H

#include "db/db.h"
#include "gemmwatch/job.h"

typedef enum {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
} JobState;

typedef enum {
    PURPOSE_REQUEST,
    PURPOSE_SCHEDULE,
    PURPOSE_RERUN,
    PURPOSE_BISECTION,
} JobPurpose;

extern const char *const job_state_names[]; /* NULL-terminated, like the next */
extern const char *const job_purpose_names[];

/* Why a job exists. Zeroed, someone asked for it. */
typedef struct {
    JobPurpose purpose;
    const char *schedule;
    int64_t alert_id;
    int64_t like_run_id; /* the run that its own are to be compared with */
    int64_t like_baseline_id;
    double delay_s;
} JobCause;

/* What its cases ask of an agent. */
typedef struct {
    bool needs_import;
    bool has_collectives;
} JobNeeds;

/* Within a transaction. A key that is taken by the same request gives that job, and not `*is_new`.
 */
bool jobs_insert(Db *db, const Job *job, const JobCause *cause, JobNeeds needs, int64_t *id,
                 bool *is_new, GError **error);

/* Zeroed, it lets every job through. */
typedef struct {
    const GPtrArray *states;
    const char *suite;
    const char *node;
    int64_t parent_id;
    const char *purpose;
    int64_t below_id;
} JobFilter;

/* As the API gives them; a list is newest first. */
cJSON *jobs_list(Db *db, const JobFilter *filter, int64_t limit, GError **error);
cJSON *jobs_describe(Db *db, int64_t id, GError **error);

typedef struct {
    int64_t id;
    Job *job;
    JobState state;
    JobCause cause;           /* its purpose and runs alone */
    bool is_reported_failure; /* an agent tried it, and said that it failed */
    bool is_build_failure;
    GArray *run_ids; /* int64_t */
    GArray *baseline_run_ids;
} StoredJob;

void stored_job_free(StoredJob *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredJob, stored_job_free)
StoredJob *jobs_load(Db *db, int64_t id, GError **error);

/* StoredJob *, oldest first. */
GPtrArray *jobs_load_bisection(Db *db, int64_t alert_id, GError **error);

/* Leaves a job that has ended as it is. */
bool jobs_cancel(Db *db, int64_t id, GError **error);

/* Keeps others from changing what jobs_cancel would, until the transaction ends. */
bool jobs_hold(Db *db, int64_t id, GError **error);

/* `held` lists lease and log. Gives a list of the leases that are lost. */
cJSON *jobs_renew(Db *db, const char *node, const cJSON *held, GError **error);

/* Adds id, lease, device and takes_node to `claim` and sets `*id`, which is 0 if there is no job.
 * `takes_node` is then true if one is waiting for the whole node.
 */
bool jobs_claim(Db *db, const char *node, const GPtrArray *free_positions, bool is_idle,
                int64_t *id, cJSON *claim, GError **error);

/* An agent's account of one attempt. */
typedef struct {
    char *node;
    char *lease;
    char *device; /* JSON, or NULL */
    JobOutcome outcome;
    char *error;
    char *log;
    GPtrArray *runs;
    GPtrArray *baseline_runs;
} JobReport;

void job_report_clear(JobReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobReport, job_report_clear)

/* Within a transaction. It fails if the job never had this lease. */
bool jobs_lock(Db *db, int64_t id, const char *lease, bool *is_current, GError **error);
bool jobs_complete(Db *db, int64_t id, const JobReport *report, GError **error);
bool jobs_give_back(Db *db, int64_t id, const JobReport *report, GError **error);

/* Enforces leases and deadlines, and brings fleet checks up to date. */
bool jobs_sweep(Db *db, GError **error);

#endif
