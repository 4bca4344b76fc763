/*
 * The limit on query time is kept here and not by statement_timeout, which PgBouncer would not
 * carry, and which a database that has stopped answering cannot enforce.
 */
#include "connection.h"

#include "lock.h"

#include <sys/socket.h>

enum {
    PATROL_INTERVAL_US = 200000,
    CANCEL_GRACE_US = 2 * G_USEC_PER_SEC,
    CANCELS_MAX = 32,
    CANCEL_PROBLEM_BYTES = 256,
};

struct Watchdog {
    Connections *shared;
    GMutex mutex; /* over the watchdog's part of each Db */
    GAsyncQueue *stop_requests;
    GThread *thread;
};

static gint cancels_under_way;

static gpointer send_cancel(gpointer cancel)
{
    char problem[CANCEL_PROBLEM_BYTES];
    PQcancel(cancel, problem, sizeof problem);
    PQfreeCancel(cancel);
    g_atomic_int_add(&cancels_under_way, -1);
    return NULL;
}

/* From a thread that no one waits for, because PQcancel waits for the database. */
static void cancel_statement(Db *db)
{
    if (db->cancel != NULL && g_atomic_int_get(&cancels_under_way) < CANCELS_MAX) {
        g_atomic_int_inc(&cancels_under_way);
        g_thread_unref(g_thread_new("cancel", send_cancel, g_steal_pointer(&db->cancel)));
    }
}

static void inspect(Db *db, gint64 now_us)
{
    int hurried_limit_s = g_atomic_int_get(&db->shared->hurried_limit_s);
    int limit_s = db->time_limit_s != 0 ? db->time_limit_s : db->shared->time_limit_s;
    limit_s = MIN(limit_s, hurried_limit_s);
    if (db->exceeded_s == 0 && now_us - db->started_us > (gint64)limit_s * G_USEC_PER_SEC) {
        db->exceeded_s = limit_s;
        db->cancelled_us = now_us;
        g_atomic_int_inc(&db->shared->timeout_count);
        cancel_statement(db);
    } else if (db->exceeded_s != 0 && now_us - db->cancelled_us > CANCEL_GRACE_US) {
        shutdown(db->socket, SHUT_RDWR); /* which wakes the thread that waits in libpq */
    }
}

static gpointer patrol(gpointer data)
{
    Watchdog *watchdog = data;
    while (g_async_queue_timeout_pop(watchdog->stop_requests, PATROL_INTERVAL_US) == NULL) {
        LOCK_FOR_BLOCK(&watchdog->mutex);
        for (guint i = 0; i < watchdog->shared->size; i++) {
            Db *db = &watchdog->shared->connections[i];
            if (db->started_us != 0) {
                inspect(db, g_get_monotonic_time());
            }
        }
    }
    return NULL;
}

Watchdog *watchdog_start(Connections *shared)
{
    Watchdog *watchdog = g_new0(Watchdog, 1);
    watchdog->shared = shared;
    g_mutex_init(&watchdog->mutex);
    watchdog->stop_requests = g_async_queue_new();
    watchdog->thread = g_thread_new("watchdog", patrol, watchdog);
    return watchdog;
}

void watchdog_stop(Watchdog *watchdog)
{
    g_async_queue_push(watchdog->stop_requests, watchdog);
    g_thread_join(watchdog->thread);
    g_async_queue_unref(watchdog->stop_requests);
    g_mutex_clear(&watchdog->mutex);
    g_free(watchdog);
}

void watchdog_begin(Db *db)
{
    LOCK_FOR_BLOCK(&db->shared->watchdog->mutex);
    db->started_us = g_get_monotonic_time();
    db->exceeded_s = 0;
}

void watchdog_end(Db *db)
{
    LOCK_FOR_BLOCK(&db->shared->watchdog->mutex);
    db->started_us = 0;

    /* A cancel that arrives late must not strike the next borrower's statement. */
    db->is_spent |= db->exceeded_s != 0;
}
