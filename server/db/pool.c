#include "connection.h"

#include "gemmwatch/error.h"
#include "lock.h"

enum {
    ACQUIRE_TIMEOUT_S = 30,
    CONNECT_TIMEOUT_S = 10,
    CONNECT_TIMEOUT_MIN_S = 2, /* libpq's least */
};

static _Thread_local int borrowed_count;

static DbPool *find_or_add_pool(Connections *shared, int64_t project_id)
{
    LOCK_FOR_BLOCK(&shared->mutex);
    DbPool *pool = g_hash_table_lookup(shared->pools, &project_id);
    if (pool == NULL) {
        pool = g_new(DbPool, 1);
        *pool = (DbPool){shared, project_id};
        g_hash_table_insert(shared->pools, &pool->project_id, pool);
    }
    return pool;
}

DbPool *db_pool_of_project(DbPool *pool, int64_t project_id)
{
    return find_or_add_pool(pool->shared, project_id);
}

DbPool *db_pool_new(const char *url, guint size, int time_limit_s)
{
    Connections *shared = g_new0(Connections, 1);
    shared->url = g_strdup(url);
    shared->size = size;
    shared->time_limit_s = time_limit_s > 0 ? time_limit_s : DB_NO_TIME_LIMIT;
    shared->hurried_limit_s = DB_NO_TIME_LIMIT;
    shared->connect_timeout_s =
        CLAMP(shared->time_limit_s, CONNECT_TIMEOUT_MIN_S, CONNECT_TIMEOUT_S);
    g_mutex_init(&shared->mutex);
    shared->pools = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    shared->connections = g_new0(Db, size);
    shared->idle = g_async_queue_new();
    for (guint i = 0; i < size; i++) {
        shared->connections[i].shared = shared;
        g_async_queue_push(shared->idle, &shared->connections[i]);
    }
    shared->agent_permits = g_async_queue_new();
    for (guint i = 0; i < MAX(size / 4, 1); i++) {
        g_async_queue_push(shared->agent_permits, shared);
    }
    shared->watchdog = watchdog_start(shared);
    return find_or_add_pool(shared, DEFAULT_PROJECT_ID);
}

void db_pool_free(DbPool *pool)
{
    Connections *shared = pool->shared;
    g_clear_pointer(&shared->replica, replica_free);
    watchdog_stop(shared->watchdog);
    for (guint i = 0; i < shared->size; i++) {
        db_disconnect(&shared->connections[i]);
    }
    g_async_queue_unref(shared->idle);
    g_async_queue_unref(shared->agent_permits);
    g_hash_table_unref(shared->pools);
    g_mutex_clear(&shared->mutex);
    g_free(shared->connections);
    g_free(shared->why_unmigrated);
    g_free(shared->why_silent);
    g_free(shared->url);
    g_free(shared);
}

void db_pool_hurry(DbPool *pool, int time_limit_s)
{
    g_atomic_int_set(&pool->shared->hurried_limit_s, time_limit_s);
    if (pool->shared->replica != NULL) {
        replica_hurry(pool->shared->replica, time_limit_s);
    }
}

DbPoolUsage db_pool_usage(DbPool *pool)
{
    Connections *shared = pool->shared;

    /* The queue's length is its items less the threads that wait for one. */
    int spare = g_async_queue_length(shared->idle);
    return (DbPoolUsage){
        .size = shared->size,
        .in_use = shared->size - (guint)MAX(spare, 0),
        .waiting = (guint)MAX(-spare, 0),
        .timeout_count = (guint)g_atomic_int_get(&shared->timeout_count),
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
    g_autoptr(Db) db = wait_for_turn(pool->shared->idle, error);
    if (db == NULL) {
        return NULL;
    }
    borrowed_count++;
    db->project_id = pool->project_id;
    return db_connect(db, error) ? g_steal_pointer(&db) : NULL;
}

static bool check_migrated(Connections *shared, GError **error)
{
    LOCK_FOR_BLOCK(&shared->mutex);
    return shared->why_unmigrated == NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", shared->why_unmigrated);
}

Db *db_acquire(DbPool *pool, GError **error)
{
    return check_migrated(pool->shared, error) ? db_borrow(pool, error) : NULL;
}

Db *db_acquire_for_agent(DbPool *pool, GError **error)
{
    if (wait_for_turn(pool->shared->agent_permits, error) == NULL) {
        return NULL;
    }
    Db *db = db_acquire(pool, error);
    if (db == NULL) {
        g_async_queue_push(pool->shared->agent_permits, pool->shared);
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
        g_async_queue_push(db->shared->agent_permits, db->shared);
    }

    /* To the front, so that a quiet server keeps using one connection and opens no more. */
    g_async_queue_push_front(db->shared->idle, db);
}
