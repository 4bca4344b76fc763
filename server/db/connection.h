/* What the files of this directory share, and no one else sees: libpq. */
#ifndef SERVER_DB_CONNECTION_H
#define SERVER_DB_CONNECTION_H

#include "db.h"

#include <libpq-fe.h>

/* PostgreSQL counts time from 2000, and we from 1970. */
#define POSTGRES_EPOCH_US INT64_C(946684800000000)

enum {
    DB_NO_TIME_LIMIT = G_MAXINT
};

typedef struct Watchdog Watchdog;
typedef struct Replica Replica;

/* What the pools of all projects share. */
typedef struct {
    char *url;
    guint size;
    int connect_timeout_s;
    int time_limit_s;
    gint hurried_limit_s; /* which holds for every connection, whatever its own */
    Db *connections;
    GAsyncQueue *idle;
    GAsyncQueue *agent_permits;
    Watchdog *watchdog;
    Replica *replica; /* NULL without one */
    gint timeout_count;

    GMutex mutex;         /* over what follows */
    char *why_unmigrated; /* NULL unless db_migrate has yet to succeed */
    char *why_silent;     /* NULL unless the last attempt to connect went unanswered */
    guint connecting_count;
    GHashTable *pools; /* by their projects' ids */
} Connections;

struct DbPool {
    Connections *shared;
    int64_t project_id;
};

struct Db {
    Connections *shared;
    int64_t project_id; /* its borrower's */
    bool has_permit;    /* one of the agents' share */
    PGconn *connection; /* NULL until first use */
    bool is_spent;      /* to be closed when it is given back */
    int time_limit_s;   /* in place of the pool's, until it is given back; or 0 */

    bool is_direct;       /* and not through a pooler */
    GHashTable *prepared; /* by statements' names; NULL until is_direct is known */

    /* The watchdog's, between watchdog_begin and watchdog_end. */
    int socket; /* a duplicate, whose number stays ours when libpq closes its own */
    PGcancel *cancel;
    gint64 started_us;
    gint64 cancelled_us;
    int exceeded_s; /* the limit that the statement overran, or 0 */
};

/* Opens the connection, unless it is open and alive. */
bool db_connect(Db *db, GError **error);
void db_disconnect(Db *db);

/* db_acquire, whether or not the schema is up to date. */
Db *db_borrow(DbPool *pool, GError **error);

/* A thread that ends the pool's statements that take too long. */
Watchdog *watchdog_start(Connections *shared);
void watchdog_stop(Watchdog *watchdog);
void watchdog_begin(Db *db);
void watchdog_end(Db *db);

void replica_free(Replica *replica);
void replica_hurry(Replica *replica, int time_limit_s);

/* Big-endian, of any size up to eight bytes. */
int64_t db_unpack_integer(const void *packed, size_t size_bytes);

/* The text of a statement in server/store/sql. */
const char *db_statement(const char *name);

/* Readies a statement for one use under its name, if the connection proves to be direct. */
bool db_prepare(Db *db, const char *name, int param_count, GError **error);

/* Passes a good result on; frees a bad one, and says what went wrong while `doing` what. */
PGresult *db_checked(Db *db, PGresult *result, const char *doing, GError **error);

/* Any number of statements, with no parameters. The rows are the last one's. */
DbRows *db_query_script(Db *db, const char *script, const char *doing, GError **error);
bool db_run_script(Db *db, const char *script, const char *doing, GError **error);

/* How a COPY ended, once its rows have been sent or read; for db_checked. */
PGresult *db_copy_outcome(Db *db);

/* What db_enter_project runs. */
char *project_entry_script(int64_t project_id);

/* Makes the project's schema, as it was at `version`, and enters it. */
bool project_create_schema(Db *db, int64_t project_id, int64_t version, GError **error);

/* Within the project: makes its new ids follow its offset. */
bool project_offset_ids(Db *db, int64_t project_id, GError **error);

/* The int64_t ids of the projects in a database of this version, with the default one first. */
GArray *project_list_ids(Db *db, int64_t version, GError **error);

/* Within a transaction: takes the lock on the schema, and gives its version, which may be 0. */
bool schema_lock(Db *db, int64_t *version, GError **error);
bool schema_read_version(Db *db, int64_t *version, GError **error);
int64_t schema_newest_version(void);

/* Refuses a version that is newer than ours. `holder` is what has it, such as "the database". */
bool schema_check_version(const char *holder, int64_t version, GError **error);
bool schema_advance(Db *db, int64_t version, int64_t wanted_version, GError **error);

/* Takes every project from `version` to the newest, and ends in the default one. */
bool schema_advance_all(Db *db, int64_t version, GError **error);

/* What has to be done to stored cases before the migration of that version. */
bool schema_prepare_cases(Db *db, int64_t version, GError **error);

#endif
