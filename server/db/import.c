/* Builds the schema that an export had, loads it, and migrates on from there. */
#include "tables.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/projects.h"

#include <string.h>

/* The tables in which a migration puts one row. */
static const char *const seeded_tables[] = {"clock", "lease_watch", "projects", NULL};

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
        g_autofree char *statement = g_strdup_printf("SELECT FROM %s LIMIT 2", name);
        g_autoptr(DbRows) rows = db_query_script(db, statement, name, error);
        if (rows == NULL) {
            return false;
        }
        if (db_row_count(rows) > g_strv_contains(seeded_tables, name)) {
            return error_invalid(error,
                                 "the database is not empty (it has %s), and an import does not "
                                 "merge; give a new --data-dir or --database, or add it as a new "
                                 "project with --project NAME",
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
           run_on_all(db, "DELETE FROM schema_migrations; DROP TABLE", tables, "CASCADE", error);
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

static bool send_rows(Db *db, ExportReader *reader, GError **error)
{
    const GString *row = NULL;
    while (export_read_row(reader, &row, error)) {
        /* A connection that broke is reported with the outcome. */
        if (row == NULL || PQputCopyData(db->connection, row->str, (int)row->len) != 1) {
            PQputCopyEnd(db->connection, NULL);
            return true;
        }
    }
    return false;
}

/* FREEZE marks the pages as a vacuum would, so that histories are quick from the start. */
static bool load_rows(Db *db, ExportReader *reader, DbRow table, GError **error)
{
    const char *name = db_text(table, "name");
    g_autofree char *copy =
        g_strdup_printf("COPY %s (%s) FROM STDIN (FREEZE)", name, db_text(table, "columns"));
    if (!db_run_script(db, copy, name, error) || !send_rows(db, reader, error)) {
        return false;
    }
    g_autoptr(DbRows) outcome = db_checked(db, db_copy_outcome(db), name, error);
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
static bool check_expected(const ExportTable *table, const char *prefix, DbRow expected,
                           GError **error)
{
    g_autofree char *name = g_strconcat(prefix, db_text(expected, "name"), NULL);
    if (g_strcmp0(table->name, name) != 0) {
        g_autofree char *found = text_excerpt(table->name != NULL ? table->name : "nothing");
        return error_invalid(error, "the export has %s where its schema version has %s", found,
                             name);
    }
    return g_str_equal(table->columns, db_text(expected, "columns")) ||
           error_invalid(error, "the export's table %s should have the columns %s", name,
                         db_text(expected, "columns"));
}

/* Damage to the file explains a refusal better than its symptom does. */
static bool fail_to_load(ExportReader *reader, GError **error)
{
    if (!g_error_matches(*error, GEMMWATCH_ERROR, ERROR_UNAVAILABLE)) {
        export_blame_damage(reader, error);
    }
    return false;
}

static bool load_tables(Db *db, ExportReader *reader, const char *prefix, const DbRows *tables,
                        GError **error)
{
    for (DbRow row = {tables, 0}; row.position < db_row_count(tables); row.position++) {
        g_auto(ExportTable) table = {0};
        if (!export_read_table(reader, &table, error) ||
            !check_expected(&table, prefix, row, error) || !load_rows(db, reader, row, error) ||
            !restore_last_id(db, db_text(row, "sequence"), table.last_id, error)) {
            return fail_to_load(reader, error);
        }
    }
    return true;
}

static bool check_ended(ExportReader *reader, bool is_of_one_project, GError **error)
{
    g_auto(ExportTable) table = {0};
    if (!export_read_table(reader, &table, error)) {
        return false;
    }
    if (table.name == NULL) {
        return true;
    }
    g_autofree char *found = text_excerpt(table.name);
    if (is_of_one_project && strchr(table.name, '.') != NULL) {
        return error_invalid(error, "the export has several projects; import it whole into a new "
                                    "--data-dir, and export one from there with --project");
    }
    error_set(error, ERROR_INVALID_INPUT,
              "the export has %s where its schema version has no more tables", found);
    return fail_to_load(reader, error);
}

/* A sequence that was restarted in this transaction is rolled back with it, as no other would be.
 */
static bool load(Db *db, ExportReader *reader, const char *prefix, TransferCounts *counts,
                 GError **error)
{
    g_auto(DbParams) params = {0};
    tables_bind_created(&params, "TABLE");
    g_autoptr(DbRows) tables = tables_list(db, error);
    g_autoptr(DbRows) rules = tables ? db_query(db, "transfer_rules", &params, error) : NULL;
    if (rules == NULL || !run_on_all(db, "TRUNCATE", tables, "RESTART IDENTITY", error) ||
        !db_run_script(db, db_text((DbRow){rules, 0}, "suspend"), "suspend the rules", error)) {
        return false;
    }
    return load_tables(db, reader, prefix, tables, error) && tables_count(db, counts, error) &&
           db_run_script(db, db_text((DbRow){rules, 0}, "resume"), "resume the rules", error) &&
           run_on_all(db, "ANALYZE", tables, "", error);
}

static bool import_whole(Db *db, ExportReader *reader, TransferCounts *counts, GError **error)
{
    int64_t version = export_schema_version(reader);
    g_autoptr(GArray) ids = build_schema(db, version, error) && load(db, reader, "", counts, error)
                                ? project_list_ids(db, version, error)
                                : NULL;
    for (guint i = 1; ids != NULL && i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autofree char *prefix = tables_prefix(id);
        if (!project_create_schema(db, id, version, error) ||
            !load(db, reader, prefix, counts, error)) {
            return false;
        }
    }
    return ids != NULL && check_ended(reader, false, error) &&
           schema_advance_all(db, version, error) && db_execute(db, "project_seed", NULL, error);
}

/* Another server's tokens and members mean nothing here. */
static bool empty_server_tables(Db *db, GError **error)
{
    g_autoptr(DbRows) tables = tables_list(db, error);
    for (DbRow row = {tables, 0}; tables != NULL && row.position < db_row_count(tables);
         row.position++) {
        const char *name = db_text(row, "name");
        g_autofree char *statement = g_strconcat("DELETE FROM ", name, NULL);
        if (tables_is_server_wide(name) && !db_run_script(db, statement, name, error)) {
            return false;
        }
    }
    return tables != NULL;
}

static bool import_project(Db *db, const char *name, ExportReader *reader, TransferCounts *counts,
                           GError **error)
{
    int64_t version = export_schema_version(reader);
    int64_t own_version = 0;
    int64_t id = 0;
    return schema_lock(db, &own_version, error) &&
           schema_check_version("the database", own_version, error) &&
           schema_advance_all(db, own_version, error) &&
           projects_insert(db, name, true, &id, error) &&
           project_create_schema(db, id, version, error) && load(db, reader, "", counts, error) &&
           check_ended(reader, true, error) &&
           schema_advance(db, version, schema_newest_version(), error) &&
           empty_server_tables(db, error) && project_offset_ids(db, id, error);
}

bool db_import(DbPool *pool, const char *project, ExportReader *reader, TransferCounts *counts,
               GError **error)
{
    if (!schema_check_version("the export", export_schema_version(reader), error)) {
        export_blame_damage(reader, error);
        return false;
    }
    g_autoptr(Db) db = db_borrow(pool, error);
    return db != NULL &&
           db_run_script(db, "BEGIN ISOLATION LEVEL READ COMMITTED", "begin", error) &&
           tables_prepare(db, error) &&
           (project != NULL ? import_project(db, project, reader, counts, error)
                            : import_whole(db, reader, counts, error)) &&
           db_commit(db, error);
}
