#include "tables.h"

#include "gemmwatch/error.h"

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

static bool write_rows(Db *db, const ExportTable *table, ExportWriter *writer,
                       TransferCounts *counts, GError **error)
{
    g_autofree char *copy = g_strdup_printf("COPY %s (%s) TO STDOUT", table->name, table->columns);
    if (!db_run_script(db, copy, table->name, error)) {
        return false;
    }
    int64_t row_count = 0;
    char *row = NULL;
    for (int size_bytes = 0; (size_bytes = PQgetCopyData(db->connection, &row, 0)) > 0;) {
        bool is_written = export_write_row(writer, row, (size_t)size_bytes, error);
        PQfreemem(row);
        if (!is_written) {
            return false;
        }
        row_count++;
    }
    tables_count(counts, table->name, row_count);
    g_autoptr(DbRows) outcome = db_checked(db, db_copy_outcome(db), table->name, error);
    return outcome != NULL;
}

static bool write_table(Db *db, DbRow row, ExportWriter *writer, TransferCounts *counts,
                        GError **error)
{
    g_auto(ExportTable) table = {.name = g_strdup(db_text(row, "name")),
                                 .columns = g_strdup(db_text(row, "columns"))};
    const char *sequence = db_text(row, "sequence");
    return (sequence == NULL || read_last_id(db, sequence, &table.last_id, error)) &&
           export_write_table(writer, &table, error) &&
           write_rows(db, &table, writer, counts, error) && export_write_table_end(writer, error);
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
static bool hold_tables(Db *db, const DbRows *tables, GError **error)
{
    if (db_row_count(tables) == 0) {
        return error_invalid(error,
                             "the database has no tables of gemmwatch's; is it the right one?");
    }
    g_autofree char *names = tables_join_names(tables);
    g_autofree char *lock = g_strdup_printf("LOCK %s IN ACCESS SHARE MODE", names);
    return db_run_script(db, lock, "lock the tables", error);
}

bool db_export(DbPool *pool, ExportWriter *writer, TransferCounts *counts, GError **error)
{
    g_autoptr(Db) db = db_borrow(pool, error);
    if (db == NULL || !db_begin_snapshot(db, error) || !tables_prepare(db, error)) {
        return false;
    }
    g_autoptr(DbRows) tables = tables_list(db, error);
    int64_t version = 0;
    if (tables == NULL || !hold_tables(db, tables, error) ||
        !schema_read_version(db, &version, error) ||
        !schema_check_version("the database", version, error) || !warn_of_strangers(db, error) ||
        !export_write_header(writer, version, error)) {
        return false;
    }
    for (DbRow row = {tables, 0}; row.position < db_row_count(tables); row.position++) {
        if (!write_table(db, row, writer, counts, error)) {
            return false;
        }
    }
    return true;
}
