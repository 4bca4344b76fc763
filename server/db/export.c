#include "tables.h"

#include "gemmwatch/error.h"
#include "gemmwatch/project.h"
#include "store/projects.h"

typedef struct {
    ExportWriter *writer;
    TransferCounts *counts;
    bool is_of_one_project;
} Export;

/* Sequences know no snapshots. Read after ours began, one is at or past every id in it. */
static bool read_last_id(Db *db, const char *sequence, int64_t *last_id, GError **error)
{
    g_autofree char *statement =
        g_strdup_printf("SELECT last_value - (NOT is_called)::integer FROM %s", sequence);
    g_autoptr(DbRows) rows = db_query_script(db, statement, sequence, error);
    if (rows != NULL) {
        *last_id = g_ascii_strtoll(PQgetvalue(rows, 0, 0), NULL, 10);
    }
    return rows != NULL;
}

static bool write_rows(Db *db, const char *name, const char *columns, const Export *export,
                       GError **error)
{
    g_autofree char *copy = g_strdup_printf("COPY %s (%s) TO STDOUT", name, columns);
    if (!db_run_script(db, copy, name, error)) {
        return false;
    }
    char *row = NULL;
    for (int size_bytes = 0; (size_bytes = PQgetCopyData(db->connection, &row, 0)) > 0;) {
        bool is_written = export_write_row(export->writer, row, (size_t)size_bytes, error);
        PQfreemem(row);
        if (!is_written) {
            return false;
        }
    }
    g_autoptr(DbRows) outcome = db_checked(db, db_copy_outcome(db), name, error);
    return outcome != NULL;
}

static bool write_table(Db *db, DbRow row, const char *prefix, const Export *export, GError **error)
{
    const char *name = db_text(row, "name");
    g_auto(ExportTable) table = {.name = g_strconcat(prefix, name, NULL),
                                 .columns = g_strdup(db_text(row, "columns"))};
    bool is_left_empty = export->is_of_one_project && tables_is_server_wide(name);
    const char *sequence = is_left_empty ? NULL : db_text(row, "sequence");
    return (sequence == NULL || read_last_id(db, sequence, &table.last_id, error)) &&
           export_write_table(export->writer, &table, error) &&
           (is_left_empty || write_rows(db, name, table.columns, export, error)) &&
           export_write_table_end(export->writer, error);
}

static bool warn_of_strangers(Db *db, GError **error)
{
    g_auto(DbParams) params = {0};
    tables_bind_created(&params, "TABLE");
    g_autoptr(DbRows) rows = db_query(db, "transfer_strangers", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        g_warning("the table %s is not gemmwatch's, and is left out", db_text(row, "name"));
    }
    return rows != NULL;
}

/* An upgrade that starts later then waits, and cannot empty or rewrite a table that is yet to come.
 */
static bool hold_tables(Db *db, int64_t project_id, GError **error)
{
    g_autoptr(DbRows) tables =
        db_enter_project(db, project_id, error) ? tables_list(db, error) : NULL;
    if (tables == NULL) {
        return false;
    }
    if (db_row_count(tables) == 0) {
        return error_invalid(error,
                             "the database has no tables of gemmwatch's; is it the right one?");
    }
    g_autofree char *names = tables_join_names(tables);
    g_autofree char *lock = g_strdup_printf("LOCK %s IN ACCESS SHARE MODE", names);
    return db_run_script(db, lock, "lock the tables", error);
}

static bool write_project(Db *db, int64_t project_id, const Export *export, GError **error)
{
    g_autofree char *prefix =
        tables_prefix(export->is_of_one_project ? DEFAULT_PROJECT_ID : project_id);
    g_autoptr(DbRows) tables =
        db_enter_project(db, project_id, error) && warn_of_strangers(db, error)
            ? tables_list(db, error)
            : NULL;
    for (DbRow row = {tables, 0}; tables != NULL && row.position < db_row_count(tables);
         row.position++) {
        if (!write_table(db, row, prefix, export, error)) {
            return false;
        }
    }
    return tables != NULL && tables_count(db, export->counts, error);
}

static GArray *choose_projects(Db *db, const char *name, int64_t version, GError **error)
{
    g_autoptr(GArray) ids = project_list_ids(db, version, error);
    if (ids == NULL || name == NULL) {
        return g_steal_pointer(&ids);
    }
    if (!project_is_default(name)) {
        if (ids->len == 1) {
            error_set(error, ERROR_NOT_FOUND, "the database has no project but " DEFAULT_PROJECT);
            return NULL;
        }
        g_autoptr(Project) project = projects_get(db, name, error);
        if (project == NULL) {
            return NULL;
        }
        g_array_index(ids, int64_t, 0) = project->id;
    }
    return g_array_set_size(g_steal_pointer(&ids), 1);
}

bool db_export(DbPool *pool, const char *project, ExportWriter *writer, TransferCounts *counts,
               GError **error)
{
    Export export = {writer, counts, project != NULL};
    int64_t version = 0;
    g_autoptr(Db) db = db_borrow(pool, error);
    if (db == NULL || !db_begin_snapshot(db, error) || !tables_prepare(db, error) ||
        !hold_tables(db, DEFAULT_PROJECT_ID, error) || !schema_read_version(db, &version, error) ||
        !schema_check_version("the database", version, error)) {
        return false;
    }
    g_autoptr(GArray) ids = choose_projects(db, project, version, error);
    bool is_fine = ids != NULL;
    for (guint i = 0; is_fine && i < ids->len; i++) {
        is_fine = hold_tables(db, g_array_index(ids, int64_t, i), error);
    }
    is_fine = is_fine && export_write_header(writer, version, error);
    for (guint i = 0; is_fine && i < ids->len; i++) {
        is_fine = write_project(db, g_array_index(ids, int64_t, i), &export, error);
    }
    return is_fine;
}
