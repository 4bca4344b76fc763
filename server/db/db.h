/* PostgreSQL: a pool of connections, statements by name, transactions and bulk loading. */
#ifndef SERVER_DB_DB_H
#define SERVER_DB_DB_H

#include "gemmwatch/json.h"

#include <string.h>

/* Connections, as one project sees them: its statements reach its own tables and no others. */
typedef struct DbPool DbPool;
typedef struct Db Db;
typedef struct pg_result DbRows;

bool db_url_is_valid(const char *url);

/*
 * `url` is anything that libpq takes. Connections open at first use. A statement that takes longer
 * than `time_limit_s`, unless that is 0, is cancelled and fails with ERROR_UNAVAILABLE.
 */
DbPool *db_pool_new(const char *url, guint size, int time_limit_s);
void db_pool_free(DbPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbPool, db_pool_free)

enum {
    DEFAULT_PROJECT_ID = 1
};

/*
 * The same connections for another project. A new pool is the default project's, and owns these.
 * Its schema also has the tables that belong to the whole server.
 */
DbPool *db_pool_of_project(DbPool *pool, int64_t project_id);

/* The PostgreSQL schema of a project other than the default. */
char *db_project_schema(int64_t project_id);

/* Until the transaction ends, names mean the tables of this project. */
bool db_enter_project(Db *db, int64_t project_id, GError **error);

/* Within a transaction of the default project, whose table of projects has the row. */
bool db_build_project(Db *db, int64_t project_id, GError **error);
bool db_drop_project(Db *db, int64_t project_id, GError **error);

/* Makes changes to the list of projects take turns, until the transaction ends. */
bool db_lock_projects(Db *db, GError **error);

/* Lowers the time limit, also for the statements under way. A migration is then rolled back. */
void db_pool_hurry(DbPool *pool, int time_limit_s);

typedef struct {
    guint size;
    guint in_use;
    guint waiting;       /* threads, for a connection */
    guint timeout_count; /* of statements, ever */
} DbPoolUsage;

DbPoolUsage db_pool_usage(DbPool *pool);

void db_pool_add_replica(DbPool *pool, const char *url);

/* The replica's pool, if that has all that the primary has committed; else `pool` itself. */
DbPool *db_pool_for_browsing(DbPool *pool, GError **error);

/* Leaves the replica alone for a while, after it has failed. */
void db_pool_rest_replica(DbPool *pool, const GError *trouble);

/*
 * Borrows a connection, of which a thread may hold one at a time. Giving it back rolls back a
 * transaction that was not committed.
 */
Db *db_acquire(DbPool *pool, GError **error);

/* The same from a share of the pool, so that a crowd of machines cannot keep people waiting. */
Db *db_acquire_for_agent(DbPool *pool, GError **error);
void db_release(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_release)

int64_t db_project_id(const Db *db);

bool db_begin(Db *db, GError **error);
bool db_begin_snapshot(Db *db, GError **error); /* read-only, and blind to later commits */
bool db_commit(Db *db, GError **error);
bool db_roll_back(Db *db, GError **error);

/* Values for $1, $2 and so on, in order. Zeroed, it is empty. NULL binds SQL's NULL. */
typedef struct {
    GPtrArray *values;
    GArray *lengths; /* int, of each value in binary form; 0 for text */
} DbParams;

void db_params_clear(DbParams *params);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DbParams, db_params_clear)
void db_bind_text(DbParams *params, const char *text);
void db_bind_name(DbParams *params, const char *name); /* NULL binds '' */
void db_bind_integer(DbParams *params, int64_t integer);
void db_bind_id(DbParams *params, int64_t id);        /* 0 binds NULL */
void db_bind_double(DbParams *params, double number); /* NAN binds NULL */
void db_bind_bool(DbParams *params, bool flag);
void db_bind_time(DbParams *params, int64_t time_us);
void db_bind_list(DbParams *params, const GPtrArray *texts); /* an array of any type */
void db_bind_array(DbParams *params, GByteArray *array);     /* takes it over */

/* Runs server/store/sql/NAME.sql. `params` may be NULL. */
DbRows *db_query(Db *db, const char *name, const DbParams *params, GError **error);
bool db_execute(Db *db, const char *name, const DbParams *params, GError **error);

/* For a statement whose one parameter is an id, and whose rows only say that it was found. */
bool db_execute_on_id(Db *db, const char *name, int64_t id, bool *was_found, GError **error);

/* The rows' `json` column, as a list. */
cJSON *db_query_json(Db *db, const char *name, const DbParams *params, GError **error);
cJSON *db_query_json_by_name(Db *db, const char *name, const char *only_param, GError **error);
void db_rows_free(DbRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbRows, db_rows_free)
int db_row_count(const DbRows *rows);

/* Columns are read by name. What they point to lasts as long as the rows. */
typedef struct {
    const DbRows *rows;
    int position;
} DbRow;

const char *db_text(DbRow row, const char *column); /* NULL for NULL and for '' */
int64_t db_integer(DbRow row, const char *column);
double db_double(DbRow row, const char *column);
bool db_bool(DbRow row, const char *column);
int64_t db_time_us(DbRow row, const char *column);
int db_choice(DbRow row, const char *column, const char *const *names); /* its position there */
const void *db_bytes(DbRow row, const char *column, size_t *size_bytes);

/* A double within a bytea, as float8send writes it. */
static inline void db_pack_double(char *bytes, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    memcpy(bytes, &bits, sizeof bits);
}

static inline double db_unpack_double(const char *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, sizeof bits);
    bits = GUINT64_FROM_BE(bits);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* An array column, read element by element. A NULL one gives NULLs, as does reading past the end.
 */
typedef struct {
    const char *next;
    guint left;
} DbArray;

DbArray db_array(DbRow row, const char *column);
int64_t db_array_integer(DbArray *array);
double db_array_double(DbArray *array); /* NAN for NULL */
char *db_array_text(DbArray *array);

/* PostgreSQL's numbers for them. */
typedef enum {
    DB_BIGINT = 20,
    DB_SMALLINT = 21,
    DB_INTEGER = 23,
    DB_TEXT = 25,
    DB_DOUBLE = 701,
    DB_UUID = 2950,
} DbType;

/* An array in binary form, to which `count` elements are then added as values are to a COPY. */
GByteArray *db_array_new(DbType type, guint count);

/* Rows for a binary COPY. Each value must have exactly its column's type. */
GByteArray *db_copy_new(void);
void db_copy_row(GByteArray *copy, int16_t column_count);
void db_copy_integer(GByteArray *copy, int64_t integer, size_t size_bytes);
void db_copy_double(GByteArray *copy, double number); /* NAN is NULL */
void db_copy_array(GByteArray *copy, const GByteArray *array);
void db_copy_text(GByteArray *copy, const char *text);
void db_copy_bytes(GByteArray *copy, const void *bytes, size_t size_bytes);

/* Sends the rows to the named COPY ... FROM STDIN statement. */
bool db_copy_send(Db *db, const char *name, GByteArray *copy, GError **error);

/*
 * Applies the migrations that the database lacks, and refuses one that is newer than they are.
 * After a failure, the pool lends no connection until this has succeeded.
 */
bool db_migrate(DbPool *pool, GError **error);

/* Whether waiting may mend it, as it will not a wrong password or address. */
bool db_may_recover(const GError *error);

#endif
