#include "connection.h"

#include "gemmwatch/error.h"

#include <poll.h>

enum {
    ACQUIRE_TIMEOUT_S = 30
};

struct DbPool {
    char *url;
    GAsyncQueue *idle;
    GAsyncQueue *agent_permits;
};

static void db_free(gpointer data)
{
    Db *db = data;
    PQfinish(db->connection);
    g_free(db);
}

DbPool *db_pool_new(const char *url, guint size)
{
    DbPool *pool = g_new0(DbPool, 1);
    pool->url = g_strdup(url);
    pool->idle = g_async_queue_new_full(db_free);
    for (guint i = 0; i < size; i++) {
        Db *db = g_new0(Db, 1);
        db->pool = pool;
        g_async_queue_push(pool->idle, db);
    }
    pool->agent_permits = g_async_queue_new();
    for (guint i = 0; i < MAX(size / 4, 1); i++) {
        g_async_queue_push(pool->agent_permits, pool);
    }
    return pool;
}

void db_pool_free(DbPool *pool)
{
    g_async_queue_unref(pool->idle);
    g_async_queue_unref(pool->agent_permits);
    g_free(pool->url);
    g_free(pool);
}

/* libpq calls a connection good until a query fails. An idle one has nothing to read, though. */
static bool is_alive(PGconn *connection)
{
    struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
    return PQstatus(connection) == CONNECTION_OK && poll(&socket, 1, 0) == 0;
}

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message)
{
}

static bool connect_db(Db *db, GError **error)
{
    /* What comes before dbname is a default that the URL can override; what follows is not. */
    const char *keywords[] = {"connect_timeout", "application_name", "dbname", "client_encoding",
                              NULL};
    const char *values[] = {"10", "gemmwatchd", db->pool->url, "UTF8", NULL};
    PQfinish(db->connection);
    db->connection = PQconnectdbParams(keywords, values, 1);
    if (PQstatus(db->connection) != CONNECTION_OK) {
        g_autofree char *reason = g_strchomp(g_strdup(PQerrorMessage(db->connection)));
        return error_fail(error, ERROR_UNAVAILABLE, "could not reach the database: %s", reason);
    }
    PQsetNoticeProcessor(db->connection, ignore_notice, NULL);
    return true;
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

Db *db_acquire(DbPool *pool, GError **error)
{
    g_autoptr(Db) db = wait_for_turn(pool->idle, error);
    if (db == NULL) {
        return NULL;
    }
    if (!is_alive(db->connection) && !connect_db(db, error)) {
        return NULL;
    }
    return g_steal_pointer(&db);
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
    bool is_in_transaction = status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
    if (is_in_transaction ? !db_roll_back(db, NULL) : status != PQTRANS_IDLE) {
        g_clear_pointer(&db->connection, PQfinish);
    }

    if (db->has_permit) {
        db->has_permit = false;
        g_async_queue_push(db->pool->agent_permits, db->pool);
    }

    /* To the front, so that a quiet server keeps using one connection and opens no more. */
    g_async_queue_push_front(db->pool->idle, db);
}
