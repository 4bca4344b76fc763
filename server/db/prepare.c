/*
 * Parsing and planning cost more than running most statements, so a connection keeps them. A good
 * plan often depends on which filters are NULL, or on a sweep that came a moment ago, so a plan is
 * kept only where the statement's file says that it may be.
 */
#include "connection.h"

#include <string.h>

#define KEEPS_PLAN "\n-- Its plan may be kept.\n"

enum {
    /* PostgreSQL plans a prepared statement afresh for this many uses, and may then stop. */
    FRESH_PLAN_USES = 5
};

typedef struct {
    bool keeps_plan;
    guint use_count;
} Prepared;

/* A pooler would lose them. It gives its clients a process id of its own making. */
static bool learn_whether_direct(Db *db, GError **error)
{
    g_autoptr(DbRows) rows = db_query_script(db, "SELECT pg_backend_pid()", "connect", error);
    if (rows != NULL) {
        db->is_direct =
            g_ascii_strtoll(PQgetvalue(rows, 0, 0), NULL, 10) == PQbackendPID(db->connection);
        db->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    return rows != NULL;
}

/* The list follows what PostgreSQL did, even where that came too late for the time limit. */
static bool forget(Db *db, const char *name, GError **error)
{
    g_autofree char *script = g_strconcat("DEALLOCATE ", name, NULL);
    watchdog_begin(db);
    PGresult *result = PQexec(db->connection, script);
    watchdog_end(db);
    if (PQresultStatus(result) == PGRES_COMMAND_OK) {
        g_hash_table_remove(db->prepared, name);
    }
    g_autoptr(DbRows) rows = db_checked(db, result, name, error);
    return rows != NULL;
}

static bool prepare(Db *db, const char *name, int param_count, GError **error)
{
    const char *statement = db_statement(name);
    watchdog_begin(db);
    PGresult *result = PQprepare(db->connection, name, statement, param_count, NULL);
    watchdog_end(db);
    if (PQresultStatus(result) == PGRES_COMMAND_OK) {
        Prepared prepared = {strstr(statement, KEEPS_PLAN) != NULL, 1};
        g_hash_table_insert(db->prepared, g_strdup(name), g_memdup2(&prepared, sizeof prepared));
    }
    g_autoptr(DbRows) rows = db_checked(db, result, name, error);
    return rows != NULL;
}

bool db_prepare(Db *db, const char *name, int param_count, GError **error)
{
    if (db->prepared == NULL && !learn_whether_direct(db, error)) {
        return false;
    }
    Prepared *prepared = g_hash_table_lookup(db->prepared, name);
    if (!db->is_direct ||
        (prepared != NULL && (prepared->keeps_plan || prepared->use_count++ < FRESH_PLAN_USES))) {
        return true;
    }
    return (prepared == NULL || forget(db, name, error)) && prepare(db, name, param_count, error);
}
