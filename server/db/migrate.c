/* Brings the schema up to date. migrations/NNN_name.sql are numbered from 1, with no gaps. */
#include "connection.h"

#include "gemmwatch/core.h"
#include "gemmwatch/embedded.h"
#include "gemmwatch/error.h"

#include <inttypes.h>

extern const EmbeddedFile embedded_migrations[];

static bool check_encoding(Db *db, GError **error)
{
    const char *encoding = PQparameterStatus(db->connection, "server_encoding");
    return g_strcmp0(encoding, "UTF8") == 0 || g_strcmp0(encoding, "SQL_ASCII") == 0 ||
           error_invalid(error,
                         "the database's encoding is %s, which cannot hold every name; create it "
                         "with ENCODING 'UTF8'",
                         encoding);
}

static bool read_version(Db *db, int64_t *version, GError **error)
{
    if (!db_run_script(db, db_statement("migration_prepare"), "lock the schema", error)) {
        return false;
    }
    g_autoptr(DbRows) rows = db_query(db, "migration_version", NULL, error);
    if (rows != NULL) {
        *version = db_integer((DbRow){rows, 0}, "version");
    }
    return rows != NULL;
}

static bool apply(Db *db, int64_t version, GError **error)
{
    const EmbeddedFile *file = &embedded_migrations[version - 1];
    g_assert(g_ascii_strtoll(file->name, NULL, 10) == version);
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, version);
    db_bind_text(&params, file->name);
    return db_run_script(db, file->data, file->name, error) &&
           db_execute(db, "migration_record", &params, error);
}

/* One transaction holds the lock and all the changes, so a failed upgrade changes nothing. */
bool db_migrate(DbPool *pool, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    int64_t version = 0;
    if (db == NULL || !check_encoding(db, error) || !db_begin(db, error) ||
        !read_version(db, &version, error)) {
        return false;
    }

    int64_t newest = 0;
    while (embedded_migrations[newest].name != NULL) {
        newest++;
    }
    if (version > newest) {
        return error_fail(error, ERROR_UNAVAILABLE,
                          "the database has schema version %" PRId64 ", newer than version %" PRId64
                          " of gemmwatchd " GEMMWATCH_VERSION "; upgrade gemmwatchd",
                          version, newest);
    }
    while (version < newest) {
        if (!apply(db, ++version, error)) {
            return false;
        }
    }
    return db_commit(db, error);
}
