/* The gate's verdict on a run, after the reruns that it called for. */
#ifndef SERVER_STORE_CONFIRMATIONS_H
#define SERVER_STORE_CONFIRMATIONS_H

#include "db/db.h"
#include "gemmwatch/compare.h"

typedef enum {
    CONFIRMATION_PENDING,
    CONFIRMATION_RERUNNING,
    CONFIRMATION_NOT_NEEDED,
    CONFIRMATION_CONFIRMED,
    CONFIRMATION_CLEARED,
    CONFIRMATION_UNRESOLVED,
} ConfirmationState;

typedef struct {
    int64_t run_id; /* 0 when none was waiting */
    ConfirmationState state;
    int64_t from_job_id;
    int64_t rerun_job_id;
    int64_t rounds;
    Gate gate;
    char *reason;
} Confirmation;

void confirmation_clear(Confirmation *confirmation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Confirmation, confirmation_clear)

/* A job's run always gets a verdict. Any other is queued if it is fresh and its node has an agent.
 */
bool confirmations_queue(Db *db, const Run *run, int64_t from_job_id, GError **error);

/* Within a transaction: locks the oldest that can go on, or with a `run_id` that one, if it is
 * open. */
bool confirmations_take(Db *db, int64_t run_id, Confirmation *confirmation, GError **error);
bool confirmations_save(Db *db, const Confirmation *confirmation, GError **error);
bool confirmations_delete(Db *db, int64_t run_id, GError **error);

/* As the API gives it. */
cJSON *confirmations_describe(Db *db, int64_t run_id, GError **error);

#endif
