/* Jobs that recur. */
#ifndef SERVER_STORE_SCHEDULES_H
#define SERVER_STORE_SCHEDULES_H

#include "db/db.h"
#include "gemmwatch/job.h"

typedef struct {
    char *name;
    char *time_of_day; /* "02:00"; or NULL, with an interval */
    GPtrArray *days;   /* "mon" and so on; empty for every day */
    char *zone;
    int64_t interval_s;
    Job *job;
} Schedule;

void schedule_free(Schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)
Schedule *schedule_from_json(const char *name, const cJSON *json, GError **error);

bool schedules_save(Db *db, const Schedule *schedule, bool *is_new, GError **error);
cJSON *schedules_list(Db *db, GError **error);
cJSON *schedules_describe(Db *db, const char *name, GError **error);
bool schedules_delete(Db *db, const char *name, GError **error);

/* Gives agents time to return before a fleet check whose turn was missed in an outage. */
bool schedules_defer_missed(Db *db, GError **error);

/* Within a transaction: the name and job of one that is due, or NULL, and its next turn is set. */
bool schedules_take(Db *db, Schedule **schedule, bool *is_still_at_work, GError **error);

/* What came of its turn: a job, or else a reason. */
bool schedules_record(Db *db, const char *name, int64_t job_id, const char *problem,
                      GError **error);

#endif
