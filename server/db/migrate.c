/* Brings the schema up to date. migrations/NNN_name.sql are numbered from 1, with no gaps. */
#include "connection.h"

#include "gemmwatch/core.h"
#include "gemmwatch/embedded.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "lock.h"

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

bool schema_read_version(Db *db, int64_t *version, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "migration_version", NULL, error);
    if (rows != NULL) {
        *version = db_integer((DbRow){rows, 0}, "version");
    }
    return rows != NULL;
}

bool schema_lock(Db *db, int64_t *version, GError **error)
{
    return check_encoding(db, error) &&
           db_run_script(db, db_statement("migration_prepare"), "lock the schema", error) &&
           schema_read_version(db, version, error);
}

int64_t schema_newest_version(void)
{
    int64_t newest = 0;
    while (embedded_migrations[newest].name != NULL) {
        newest++;
    }
    return newest;
}

bool schema_check_version(const char *holder, int64_t version, GError **error)
{
    return version <= schema_newest_version() ||
           error_fail(error, ERROR_INTERNAL,
                      "%s has schema version %" PRId64 ", newer than version %" PRId64
                      " of gemmwatchd " GEMMWATCH_VERSION "; upgrade gemmwatchd",
                      holder, version, schema_newest_version());
}

static bool apply(Db *db, int64_t version, GError **error)
{
    const EmbeddedFile *file = &embedded_migrations[version - 1];
    g_assert(g_ascii_strtoll(file->name, NULL, 10) == version);
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, version);
    db_bind_text(&params, file->name);
    return schema_prepare_cases(db, version, error) &&
           db_run_script(db, file->data, file->name, error) &&
           db_execute(db, "migration_record", &params, error);
}

bool schema_advance(Db *db, int64_t version, int64_t wanted_version, GError **error)
{
    while (version < wanted_version) {
        if (!apply(db, ++version, error)) {
            return false;
        }
    }
    return true;
}

bool schema_advance_all(Db *db, int64_t version, GError **error)
{
    g_autoptr(GArray) ids = db_enter_project(db, DEFAULT_PROJECT_ID, error)
                                ? project_list_ids(db, version, error)
                                : NULL;
    for (guint i = 0; ids != NULL && i < ids->len; i++) {
        if (!db_enter_project(db, g_array_index(ids, int64_t, i), error) ||
            !schema_advance(db, version, schema_newest_version(), error)) {
            return false;
        }
    }
    return ids != NULL && db_enter_project(db, DEFAULT_PROJECT_ID, error);
}

/* Whoever stops the server during an upgrade expects the old release to start again. */
static bool check_still_wanted(DbPool *pool, GError **error)
{
    return g_atomic_int_get(&pool->shared->hurried_limit_s) == DB_NO_TIME_LIMIT ||
           error_fail(error, ERROR_UNAVAILABLE, "the server is stopping");
}

/* One transaction holds the lock and all the changes, so a failed upgrade changes nothing. */
static bool migrate(DbPool *pool, GError **error)
{
    g_autoptr(Db) db = db_borrow(pool, error);
    int64_t version = 0;
    if (db == NULL || !db_begin(db, error)) {
        return false;
    }
    db->time_limit_s = DB_NO_TIME_LIMIT;
    if (!schema_lock(db, &version, error) ||
        !schema_check_version("the database", version, error)) {
        return false;
    }
    bool is_upgrade = version > 0 && version < schema_newest_version();
    if (is_upgrade) {
        g_message("upgrading the database from schema version %" PRId64 " to %" PRId64, version,
                  schema_newest_version());
    }
    if (!schema_advance_all(db, version, error) || !check_still_wanted(pool, error) ||
        !db_commit(db, error)) {
        return false;
    }
    if (is_upgrade) {
        g_message("the database is upgraded");
    }
    return true;
}

bool db_migrate(DbPool *pool, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    bool is_done = migrate(pool, &trouble);
    LOCK_FOR_BLOCK(&pool->shared->mutex);
    text_replace(&pool->shared->why_unmigrated, is_done ? NULL : trouble->message);
    if (!is_done) {
        g_propagate_error(error, g_steal_pointer(&trouble));
    }
    return is_done;
}
