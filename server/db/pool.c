#include "connection.h"

#include "gemmwatch/error.h"
#include "lock.h"

enum {
    ACQUIRE_TIMEOUT_S = 30,
    CONNECT_TIMEOUT_S = 10,
    CONNECT_TIMEOUT_MIN_S = 2, /* libpq's least */
};

static _Thread_local int borrowed_count;

DbPool *db_pool_new(const char *url, guint size, int time_limit_s)
{
    DbPool *pool = g_new0(DbPool, 1);
    pool->url = g_strdup(url);
    pool->size = size;
    pool->time_limit_s = time_limit_s > 0 ? time_limit_s : DB_NO_TIME_LIMIT;
    pool->hurried_limit_s = DB_NO_TIME_LIMIT;
    pool->connect_timeout_s = CLAMP(pool->time_limit_s, CONNECT_TIMEOUT_MIN_S, CONNECT_TIMEOUT_S);
    g_mutex_init(&pool->mutex);
    pool->connections = g_new0(Db, size);
    pool->idle = g_async_queue_new();
    for (guint i = 0; i < size; i++) {
        pool->connections[i].pool = pool;
        g_async_queue_push(pool->idle, &pool->connections[i]);
    }
    pool->agent_permits = g_async_queue_new();
    for (guint i = 0; i < MAX(size / 4, 1); i++) {
        g_async_queue_push(pool->agent_permits, pool);
    }
    pool->watchdog = watchdog_start(pool);
    return pool;
}

void db_pool_free(DbPool *pool)
{
    g_clear_pointer(&pool->replica, replica_free);
    watchdog_stop(pool->watchdog);
    for (guint i = 0; i < pool->size; i++) {
        db_disconnect(&pool->connections[i]);
    }
    g_async_queue_unref(pool->idle);
    g_async_queue_unref(pool->agent_permits);
    g_mutex_clear(&pool->mutex);
    g_free(pool->connections);
    g_free(pool->why_unmigrated);
    g_free(pool->why_silent);
    g_free(pool->url);
    g_free(pool);
}

void db_pool_hurry(DbPool *pool, int time_limit_s)
{
    g_atomic_int_set(&pool->hurried_limit_s, time_limit_s);
    if (pool->replica != NULL) {
        replica_hurry(pool->replica, time_limit_s);
    }
}

DbPoolUsage db_pool_usage(DbPool *pool)
{
    /* The queue's length is its items less the threads that wait for one. */
    int spare = g_async_queue_length(pool->idle);
    return (DbPoolUsage){
        .size = pool->size,
        .in_use = pool->size - (guint)MAX(spare, 0),
        .waiting = (guint)MAX(-spare, 0),
        .timeout_count = (guint)g_atomic_int_get(&pool->timeout_count),
    };
}

static gpointer wait_for_turn(GAsyncQueue *queue, GError **error)
{
    gpointer item = g_async_queue_timeout_pop(queue, (guint64)ACQUIRE_TIMEOUT_S * G_USEC_PER_SEC);
    if (item == NULL) {
        error_set(error, ERROR_UNAVAILABLE, "the database has been busy for %d s; try again",
                  ACQUIRE_TIMEOUT_S);
    }
    return item;
}

Db *db_borrow(DbPool *pool, GError **error)
{
    if (borrowed_count > 0) {
        g_critical("a thread that holds a connection asks for another, which deadlocks "
                   "a full pool");
    }
    g_autoptr(Db) db = wait_for_turn(pool->idle, error);
    if (db == NULL) {
        return NULL;
    }
    borrowed_count++;
    return db_connect(db, error) ? g_steal_pointer(&db) : NULL;
}

static bool check_migrated(DbPool *pool, GError **error)
{
    LOCK_FOR_BLOCK(&pool->mutex);
    return pool->why_unmigrated == NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", pool->why_unmigrated);
}

Db *db_acquire(DbPool *pool, GError **error)
{
    return check_migrated(pool, error) ? db_borrow(pool, error) : NULL;
}

Db *db_acquire_for_agent(DbPool *pool, GError **error)
{
    if (wait_for_turn(pool->agent_permits, error) == NULL) {
        return NULL;
    }
    Db *db = db_acquire(pool, error);
    if (db == NULL) {
        g_async_queue_push(pool->agent_permits, pool);
        return NULL;
    }
    db->has_permit = true;
    return db;
}

void db_release(Db *db)
{
    PGTransactionStatusType status = PQtransactionStatus(db->connection);
    if (!db->is_spent && (status == PQTRANS_INTRANS || status == PQTRANS_INERROR)) {
        db_roll_back(db, NULL);
    }
    if (db->is_spent || PQtransactionStatus(db->connection) != PQTRANS_IDLE) {
        db_disconnect(db);
    }
    db->time_limit_s = 0;
    borrowed_count--;

    if (db->has_permit) {
        db->has_permit = false;
        g_async_queue_push(db->pool->agent_permits, db->pool);
    }

    /* To the front, so that a quiet server keeps using one connection and opens no more. */
    g_async_queue_push_front(db->pool->idle, db);
}
