/* Builds the schema that an export had, loads it, and migrates on from there. */
#include "tables.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

/* The tables in which a migration puts one row. */
static const char *const seeded_tables[] = {"lease_watch", "projects", NULL};

enum {
    LOCK_ATTEMPTS = 600,
    LOCK_PAUSE_US = 50000,
};

static bool run_on_all(Db *db, const char *before, const DbRows *tables, const char *after,
                       GError **error)
{
    g_autofree char *names = tables_join_names(tables);
    g_autofree char *script = g_strjoin(" ", before, names, after, NULL);
    return db_run_script(db, script, "import", error);
}

static bool check_empty(Db *db, const DbRows *tables, GError **error)
{
    for (DbRow row = {tables, 0}; row.position < db_row_count(tables); row.position++) {
        const char *name = db_text(row, "name");
        g_autofree char *statement = g_strdup_printf("SELECT FROM %s LIMIT 1", name);
        g_autoptr(DbRows) rows = db_query_script(db, statement, name, error);
        if (rows == NULL) {
            return false;
        }
        if (db_row_count(rows) > 0 && !g_strv_contains(seeded_tables, name)) {
            return error_invalid(error,
                                 "the database is not empty (it has %s), and an import does not "
                                 "merge; give a new --data-dir or --database",
                                 name);
        }
    }
    return true;
}

/* All at once or none, since waiting for one with others held would deadlock a running server. */
static bool lock_tables(Db *db, const DbRows *tables, GError **error)
{
    for (int attempt = 1;; attempt++) {
        bool is_last = attempt == LOCK_ATTEMPTS;
        if (run_on_all(db, "SAVEPOINT locking; LOCK", tables, "NOWAIT; RELEASE locking",
                       is_last ? error : NULL)) {
            return true;
        }
        if (is_last ||
            !db_run_script(db, "ROLLBACK TO locking; RELEASE locking", "import", error)) {
            return false;
        }
        g_usleep(LOCK_PAUSE_US);
    }
}

/* The first look spares a database that is in use from being locked. */
static bool claim_empty(Db *db, const DbRows *tables, GError **error)
{
    return db_row_count(tables) == 0 ||
           (check_empty(db, tables, error) && lock_tables(db, tables, error) &&
            check_empty(db, tables, error));
}

static bool drop_schema(Db *db, const DbRows *tables, GError **error)
{
    g_auto(DbParams) params = {0};
    tables_bind_created(&params, "FUNCTION");
    g_autoptr(DbRows) functions = db_query(db, "transfer_functions", &params, error);
    return functions != NULL && run_on_all(db, "DROP FUNCTION", functions, "CASCADE", error) &&
           run_on_all(db, "DELETE FROM schema_migrations; DROP TABLE", tables, "", error);
}

/* A server may have started on the empty database, and taken it past the export's version. */
static bool build_schema(Db *db, int64_t wanted_version, GError **error)
{
    int64_t version = 0;
    if (!schema_lock(db, &version, error) ||
        !schema_check_version("the database", version, error)) {
        return false;
    }
    g_autoptr(DbRows) tables = tables_list(db, error);
    if (tables == NULL || !claim_empty(db, tables, error)) {
        return false;
    }
    return version > wanted_version
               ? drop_schema(db, tables, error) && schema_advance(db, 0, wanted_version, error)
               : schema_advance(db, version, wanted_version, error);
}

static bool send_rows(Db *db, ExportReader *reader, int64_t *row_count, GError **error)
{
    const GString *row = NULL;
    while (export_read_row(reader, &row, error)) {
        /* A connection that broke is reported with the outcome. */
        if (row == NULL || PQputCopyData(db->connection, row->str, (int)row->len) != 1) {
            PQputCopyEnd(db->connection, NULL);
            return true;
        }
        ++*row_count;
    }
    return false;
}

/* FREEZE marks the pages as a vacuum would, so that histories are quick from the start. */
static bool load_rows(Db *db, ExportReader *reader, const ExportTable *table,
                      TransferCounts *counts, GError **error)
{
    g_autofree char *copy =
        g_strdup_printf("COPY %s (%s) FROM STDIN (FREEZE)", table->name, table->columns);
    int64_t row_count = 0;
    if (!db_run_script(db, copy, table->name, error) || !send_rows(db, reader, &row_count, error)) {
        return false;
    }
    tables_count(counts, table->name, row_count);
    g_autoptr(DbRows) outcome = db_checked(db, db_copy_outcome(db), table->name, error);
    return outcome != NULL;
}

static bool restore_last_id(Db *db, const char *sequence, int64_t last_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, sequence);
    db_bind_integer(&params, last_id);
    return last_id == 0 || db_execute(db, "transfer_last_id", &params, error);
}

/* No name from the file reaches a statement unless the schema has the same. */
static bool check_expected(const ExportTable *table, DbRow expected, GError **error)
{
    bool is_due = expected.position < db_row_count(expected.rows);
    const char *name = is_due ? db_text(expected, "name") : NULL;
    if (g_strcmp0(table->name, name) != 0) {
        g_autofree char *found = text_excerpt(table->name != NULL ? table->name : "nothing");
        return error_invalid(error, "the export has %s where its schema version has %s", found,
                             is_due ? name : "no more tables");
    }
    return !is_due || g_str_equal(table->columns, db_text(expected, "columns")) ||
           error_invalid(error, "the export's table %s should have the columns %s", name,
                         db_text(expected, "columns"));
}

static bool load_tables(Db *db, ExportReader *reader, const DbRows *tables, TransferCounts *counts,
                        GError **error)
{
    for (DbRow row = {tables, 0};; row.position++) {
        g_auto(ExportTable) table = {0};
        if (!export_read_table(reader, &table, error) || !check_expected(&table, row, error)) {
            return false;
        }
        if (table.name == NULL) {
            return true;
        }
        if (!load_rows(db, reader, &table, counts, error) ||
            !restore_last_id(db, db_text(row, "sequence"), table.last_id, error)) {
            return false;
        }
    }
}

/* A sequence that was restarted in this transaction is rolled back with it, as no other would be.
 */
static bool load(Db *db, ExportReader *reader, TransferCounts *counts, GError **error)
{
    g_auto(DbParams) params = {0};
    tables_bind_created(&params, "TABLE");
    g_autoptr(DbRows) tables = tables_list(db, error);
    g_autoptr(DbRows) rules = tables ? db_query(db, "transfer_rules", &params, error) : NULL;
    if (rules == NULL || !run_on_all(db, "TRUNCATE", tables, "RESTART IDENTITY", error) ||
        !db_run_script(db, db_text((DbRow){rules, 0}, "suspend"), "suspend the rules", error)) {
        return false;
    }
    if (!load_tables(db, reader, tables, counts, error)) {
        if (!g_error_matches(*error, GEMMWATCH_ERROR, ERROR_UNAVAILABLE)) {
            export_blame_damage(reader, error);
        }
        return false;
    }
    return db_run_script(db, db_text((DbRow){rules, 0}, "resume"), "resume the rules", error) &&
           run_on_all(db, "ANALYZE", tables, "", error);
}

bool db_import(DbPool *pool, ExportReader *reader, TransferCounts *counts, GError **error)
{
    int64_t version = export_schema_version(reader);
    if (!schema_check_version("the export", version, error)) {
        export_blame_damage(reader, error);
        return false;
    }
    g_autoptr(Db) db = db_borrow(pool, error);
    return db != NULL &&
           db_run_script(db, "BEGIN ISOLATION LEVEL READ COMMITTED", "begin", error) &&
           tables_prepare(db, error) && build_schema(db, version, error) &&
           load(db, reader, counts, error) &&
           schema_advance(db, version, schema_newest_version(), error) && db_commit(db, error);
}
