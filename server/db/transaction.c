/* Transactions. What they set is LOCAL, since a pooler would hand anything else to other clients.
 */
#include "connection.h"

#include "gemmwatch/error.h"

/* The planner takes a recursive statement for dear, and would spend longer compiling than running.
 */
#define NO_COMPILING "SET LOCAL jit = off"

/* A good plan depends on which filters are NULL, and on how large the tables are by now. */
#define NO_KEPT_PLANS "SET LOCAL plan_cache_mode = force_custom_plan"

static bool begin_in_project(Db *db, const char *beginning, GError **error)
{
    g_autofree char *entry = project_entry_script(db->project_id);
    g_autofree char *script = g_strjoin("; ", beginning, entry, NULL);
    return db_run_script(db, script, "begin", error);
}

bool db_begin(Db *db, GError **error)
{
    return begin_in_project(db, "BEGIN; " NO_COMPILING, error);
}

/* A pooler gives its clients a process id of its own making. */
static bool learn_whether_direct(Db *db, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "connection_process", NULL, error);
    if (rows != NULL) {
        db->is_direct = db_integer((DbRow){rows, 0}, "id") == PQbackendPID(db->connection);
        db->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return rows != NULL;
}

bool db_begin_snapshot(Db *db, GError **error)
{
    const char *script =
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " NO_COMPILING "; " NO_KEPT_PLANS;
    db->is_in_snapshot = (db->prepared != NULL || learn_whether_direct(db, error)) &&
                         begin_in_project(db, script, error);
    return db->is_in_snapshot;
}

bool db_commit(Db *db, GError **error)
{
    db->is_in_snapshot = false;
    g_autoptr(DbRows) rows = db_query_script(db, "COMMIT", "commit", error);
    if (rows == NULL) {
        return false;
    }
    /* After a failed statement, COMMIT succeeds by rolling back. */
    return g_str_equal(PQcmdStatus(rows), "COMMIT") ||
           error_fail(error, ERROR_UNAVAILABLE, "the database rolled the change back; try again");
}

bool db_roll_back(Db *db, GError **error)
{
    db->is_in_snapshot = false;
    return db_run_script(db, "ROLLBACK", "roll back", error);
}
