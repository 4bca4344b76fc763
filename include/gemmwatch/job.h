/* A job: what to measure and where. The server and the agent each check it with this code. */
#ifndef GEMMWATCH_JOB_H
#define GEMMWATCH_JOB_H

#include "gemmwatch/suite.h"

enum {
    JOB_LOG_MAX_BYTES = 16384,
    JOB_DEADLINE_MAX_S = 366 * 24 * 3600,
};

typedef enum {
    EVERY_NODE,
    EVERY_DEVICE,
    EVERY_PAIR,
    EVERY_NONE, /* any one that matches */
} JobFanout;

/* A string that is absent is NULL. */
typedef struct {
    char *key;
    char *suite;
    GArray *cases; /* SuiteCase; NULL for the whole suite */
    char *only;
    char *commit;
    char *branch;
    char *target_branch;
    char *baseline; /* a commit to measure in turn with `commit` */
    int64_t repeats;
    char *recipe;

    char *node;
    char *device;
    char *backend;
    int64_t device_index;
    Fields labels;
    JobFanout every;
    int64_t rounds;       /* of pairs, before retests; 0 for all pairs */
    int64_t time_limit_s; /* for each pair; 0 for the usual one */

    int64_t priority;
    int64_t max_attempts;
    int64_t deadline_s;
} Job;

Job *job_new(void);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

Job *job_from_json(const cJSON *json, GError **error);
cJSON *job_to_json(const Job *job);
void job_add_case(Job *job, const Case *subject, const char *label);
bool job_read_cases(Job *job, const cJSON *cases, GError **error); /* takes NULL */
cJSON *job_cases_to_json(const GArray *cases);

int64_t job_time_limit_s(const Job *job);

/* From 7 to 64 hex digits. Takes NULL. */
bool job_is_commit(const char *text);

/* Whether no program, and no shell, could take it for more than one plain word. */
bool job_is_plain_word(const char *text);

/* Reads `labels`, whose values all become text. */
bool job_read_labels(const cJSON *parent, Fields *labels, GError **error);

/* How an attempt ended, as an agent reports it. */
typedef enum {
    OUTCOME_DONE,
    OUTCOME_FAILED,       /* another attempt may work */
    OUTCOME_REFUSED,      /* no other attempt would */
    OUTCOME_BUILD_FAILED, /* likewise, and the commit is at fault */
    OUTCOME_RELEASED,     /* not tried: the device is busy, or the agent is stopping */
} JobOutcome;

extern const char *const job_outcome_names[]; /* NULL-terminated */

#endif
