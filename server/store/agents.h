/* The agents that have registered, and what each offers. */
#ifndef SERVER_STORE_AGENTS_H
#define SERVER_STORE_AGENTS_H

#include "db/db.h"
#include "gemmwatch/job.h"

/* Within a transaction: checks and stores what an agent says of itself. */
bool agents_register(Db *db, const char *node, const char *caller, const cJSON *registration,
                     GError **error);

/* Reads the `session` by which an agent's process is known. */
bool agents_read_session(const cJSON *json, char **session, GError **error);

/* Notes a heartbeat. It fails if the node is unknown, or another process now speaks for it. */
bool agents_touch(Db *db, const char *node, const char *caller, const char *session, bool is_last,
                  GError **error);

cJSON *agents_list(Db *db, GError **error);
cJSON *agents_describe(Db *db, const char *node, GError **error);
bool agents_delete(Db *db, const char *node, GError **error);

/*
 * Starts a job that measures the same code in the same place as the run, which `from_job_id` made
 * (or 0). `*job` is NULL if no agent can; it has a commit if its recipe can check one out.
 */
bool agents_plan_like_run(Db *db, const Run *run, int64_t from_job_id, Job **job, GError **error);

#endif
