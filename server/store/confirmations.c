#include "confirmations.h"

#include "gemmwatch/error.h"

#include <inttypes.h>

static const char *const state_names[] = {"pending", "rerunning",  "not_needed", "confirmed",
                                          "cleared", "unresolved", NULL};

void confirmation_clear(Confirmation *confirmation)
{
    g_free(confirmation->reason);
}

bool confirmations_queue(Db *db, const Run *run, int64_t from_job_id, GError **error)
{
    bool can_be_repeated = run->node != NULL && !run->dirty && run->origin != ORIGIN_PUBLISHED;
    if (run->rerun_of != NULL || (from_job_id == 0 && !can_be_repeated)) {
        return true;
    }
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    db_bind_id(&params, from_job_id);
    return db_execute(db, "confirmation_queue", &params, error);
}

bool confirmations_take(Db *db, int64_t run_id, Confirmation *confirmation, GError **error)
{
    g_auto(DbParams) params = {0};
    if (run_id != 0) {
        db_bind_integer(&params, run_id);
    }
    g_autoptr(DbRows) rows =
        db_query(db, run_id != 0 ? "confirmation_lock" : "confirmation_take", &params, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        DbRow row = {rows, 0};
        *confirmation = (Confirmation){
            .run_id = db_integer(row, "run_id"),
            .state = (ConfirmationState)db_choice(row, "state", state_names),
            .from_job_id = db_integer(row, "from_job_id"),
            .rerun_job_id = db_integer(row, "rerun_job_id"),
            .rounds = db_integer(row, "rounds"),
        };
    }
    return rows != NULL;
}

bool confirmations_save(Db *db, const Confirmation *confirmation, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, confirmation->run_id);
    db_bind_text(&params, state_names[confirmation->state]);
    db_bind_id(&params, confirmation->rerun_job_id);
    db_bind_integer(&params, confirmation->rounds);
    db_bind_text(&params, gate_names[confirmation->gate]);
    db_bind_text(&params, confirmation->reason);
    return db_execute(db, "confirmation_save", &params, error);
}

bool confirmations_delete(Db *db, int64_t run_id, GError **error)
{
    return db_execute_on_id(db, "confirmation_delete", run_id, NULL, error);
}

cJSON *confirmations_describe(Db *db, int64_t run_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run_id);
    g_autoptr(cJSON) list = db_query_json(db, "confirmation_find", &params, error);
    if (list != NULL && list->child == NULL) {
        error_set(error, ERROR_NOT_FOUND,
                  "no agent has had reason to measure run %" PRId64 " again", run_id);
    }
    return cJSON_DetachItemFromArray(list, 0);
}
