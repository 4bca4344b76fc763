/*
 * The memory that requests may hold between them. A quarter is for bodies, and is taken as they
 * arrive, so a slow client holds only what it has sent. The rest is for working on them.
 */
#ifndef SERVER_HTTP_BUDGET_H
#define SERVER_HTTP_BUDGET_H

#include <glib.h>
#include <stdbool.h>

typedef struct Budget Budget;

/* What one request holds. */
typedef struct {
    gint64 arrival_us;  /* the oldest request is served first */
    gint64 patience_us; /* how much longer it may wait in all */
    size_t body_bytes;
    size_t work_bytes;
} Share;

typedef struct {
    size_t size_bytes;
    size_t used_bytes;
    guint waiting_count;
} BudgetUsage;

Budget *budget_new(size_t size_bytes);
void budget_free(Budget *budget);
BudgetUsage budget_usage(Budget *budget);

/*
 * These wait for room, and fail once the share's patience is spent. Neither refuses a size: one
 * body at a time may overdraw, or half-sent bodies would wait for each other, and work that is
 * larger than its part runs alone.
 */
bool budget_take_for_body(Budget *budget, Share *share, size_t size_bytes, GError **error);
bool budget_take_for_work(Budget *budget, Share *share, size_t size_bytes, GError **error);
void budget_give_back(Budget *budget, Share *share);

#endif
