/* A streaming replica, which is read only when it has all that the primary has committed. */
#include "connection.h"

#include "gemmwatch/error.h"
#include "lock.h"

enum {
    CHECK_LIMIT_S = 1,
    CONNECT_TIMEOUT_S = 2,
    CATCH_UP_US = 100000,
    CATCH_UP_POLL_US = 5000,
    REST_US = 2 * G_USEC_PER_SEC,
};

struct Replica {
    DbPool *pool;
    GMutex mutex;            /* over what follows */
    gint64 resting_until_us; /* 0 while it is in use */
};

void db_pool_add_replica(DbPool *pool, const char *url)
{
    Replica *replica = g_new0(Replica, 1);
    replica->pool = db_pool_new(url, pool->shared->size, pool->shared->time_limit_s);
    replica->pool->shared->connect_timeout_s = CONNECT_TIMEOUT_S;
    g_mutex_init(&replica->mutex);
    pool->shared->replica = replica;
}

void replica_free(Replica *replica)
{
    db_pool_free(replica->pool);
    g_mutex_clear(&replica->mutex);
    g_free(replica);
}

void replica_hurry(Replica *replica, int time_limit_s)
{
    db_pool_hurry(replica->pool, time_limit_s);
}

/* After trouble, one request in a while finds out whether it has passed. */
static bool is_worth_trying(Replica *replica)
{
    LOCK_FOR_BLOCK(&replica->mutex);
    gint64 now_us = g_get_monotonic_time();
    if (replica->resting_until_us > now_us) {
        return false;
    }
    if (replica->resting_until_us != 0) {
        replica->resting_until_us = now_us + REST_US;
    }
    return true;
}

static void note_state(Replica *replica, const GError *trouble)
{
    LOCK_FOR_BLOCK(&replica->mutex);
    if (trouble != NULL && replica->resting_until_us == 0) {
        g_warning("reading from the primary, not the replica: %s", trouble->message);
    } else if (trouble == NULL && replica->resting_until_us != 0) {
        g_message("reading from the replica again");
    }
    replica->resting_until_us = trouble != NULL ? g_get_monotonic_time() + REST_US : 0;
}

static bool bind_primary_position(DbPool *pool, DbParams *params, GError **error)
{
    g_autoptr(Db) db = db_acquire(db_pool_of_project(pool, DEFAULT_PROJECT_ID), error);
    g_autoptr(DbRows) rows = db != NULL ? db_query(db, "replica_target", NULL, error) : NULL;
    if (rows != NULL) {
        db_bind_text(params, db_text((DbRow){rows, 0}, "database"));
        db_bind_text(params, db_text((DbRow){rows, 0}, "position"));
        db_bind_text(params, db_text((DbRow){rows, 0}, "timeline"));
    }
    return rows != NULL;
}

static bool wait_for_replay(const Replica *replica, const DbParams *position, GError **error)
{
    g_autoptr(Db) db = db_acquire(replica->pool, error);
    if (db == NULL) {
        return false;
    }
    db->time_limit_s = CHECK_LIMIT_S;
    gint64 deadline_us = g_get_monotonic_time() + CATCH_UP_US;
    do {
        g_autoptr(DbRows) rows = db_query(db, "replica_check", position, error);
        if (rows == NULL) {
            return false;
        }
        if (!db_bool((DbRow){rows, 0}, "is_standby")) {
            return error_fail(error, ERROR_UNAVAILABLE, "it is no standby of this database");
        }
        if (!db_bool((DbRow){rows, 0}, "is_on_timeline")) {
            return error_fail(error, ERROR_UNAVAILABLE,
                              "it has yet to show that it follows this primary's timeline");
        }
        if (db_bool((DbRow){rows, 0}, "has_replayed")) {
            return true;
        }
        g_usleep(CATCH_UP_POLL_US);
    } while (g_get_monotonic_time() < deadline_us);
    return error_fail(error, ERROR_UNAVAILABLE, "it lags");
}

DbPool *db_pool_for_browsing(DbPool *pool, GError **error)
{
    Replica *replica = pool->shared->replica;
    if (replica == NULL || !is_worth_trying(replica)) {
        return pool;
    }
    g_auto(DbParams) position = {0};
    g_autoptr(GError) trouble = NULL;

    /* A primary cannot give its position before it is promoted, or to a user without the right. */
    bool has_position = bind_primary_position(pool, &position, &trouble);
    if (g_error_matches(trouble, GEMMWATCH_ERROR, ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    bool is_current = has_position && wait_for_replay(replica, &position, &trouble);
    note_state(replica, trouble);
    return is_current ? db_pool_of_project(replica->pool, pool->project_id) : pool;
}

void db_pool_rest_replica(DbPool *pool, const GError *trouble)
{
    note_state(pool->shared->replica, trouble);
}
