/* The search for an alert's commit. Its measurements are the runs of its jobs. */
#ifndef SERVER_STORE_BISECTIONS_H
#define SERVER_STORE_BISECTIONS_H

#include "db/db.h"

typedef enum {
    BISECTION_PENDING,
    BISECTION_RUNNING,
    BISECTION_FOUND,
    BISECTION_NARROWED,
    BISECTION_NOT_REPRODUCED,
    BISECTION_STOPPED,
} BisectionState;

typedef struct {
    int64_t alert_id; /* 0 when none was waiting */
    BisectionState state;
    int64_t from_job_id; /* the job whose run first showed the step, or 0 */
    GPtrArray *commits;  /* char *, from the last good to the first bad */
    int64_t case_count;
    int64_t job_id;
    char *evidence; /* JSON; NULL keeps what is stored */
    char *reason;
} Bisection;

void bisection_clear(Bisection *bisection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

/* It is queued if the alert lies between two commits, and its node has an agent. */
bool bisections_queue(Db *db, int64_t alert_id, GError **error);

/* Within a transaction: locks the oldest that can go on. */
bool bisections_take(Db *db, Bisection *bisection, GError **error);
bool bisections_save(Db *db, const Bisection *bisection, GError **error);
bool bisections_delete(Db *db, int64_t alert_id, GError **error);

/* Appends the commits from `good` to `bad` by first parents, or none if that line is not known. */
bool bisections_find_line(Db *db, const char *good, const char *bad, GPtrArray *commits,
                          GError **error);

#endif
