/* Transactions. What they set is LOCAL, since a pooler would hand anything else to other clients.
 */
#include "connection.h"

#include "gemmwatch/error.h"

/* The planner takes a recursive statement for dear, and would spend longer compiling than running.
 */
#define NO_COMPILING "SET LOCAL jit = off"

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

bool db_begin_snapshot(Db *db, GError **error)
{
    return begin_in_project(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " NO_COMPILING,
                            error);
}

bool db_commit(Db *db, GError **error)
{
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
    return db_run_script(db, "ROLLBACK", "roll back", error);
}
