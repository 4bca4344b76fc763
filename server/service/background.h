/* Work that no request waits for. Its queues are tables, so any server may take it up. */
#ifndef SERVER_SERVICE_BACKGROUND_H
#define SERVER_SERVICE_BACKGROUND_H

#include "db/db.h"
#include "http/budget.h"

/* Does one piece of work in the pool's project, if there is any. */
typedef bool BackgroundTask(DbPool *pool, bool *did_work, GError **error);

typedef struct Background Background;

/*
 * It has connections of its own, so that it and the requests cannot keep each other waiting for
 * one. What judges large runs takes its turn in `reads`, which must outlive it.
 */
Background *background_start(const char *url, int query_timeout_s, Budget *reads);

/* Waits for the pieces under way. */
void background_stop(Background *background);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Background, background_stop)

#endif
