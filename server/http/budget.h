/*
 * The memory that requests of one kind may hold between them, and their turns at working. One part
 * is for bodies, and is taken as they arrive, so a slow client holds only what it has sent. The
 * rest is for work, where modest requests have a part and a queue of their own.
 */
#ifndef SERVER_HTTP_BUDGET_H
#define SERVER_HTTP_BUDGET_H

#include <glib.h>
#include <stdbool.h>

typedef struct Budget Budget;
typedef struct BudgetPart BudgetPart;

/* What one request holds. */
typedef struct {
    gint64 arrival_us;  /* the oldest request is served first */
    gint64 patience_us; /* how much longer it may wait in all */
    size_t body_bytes;
    size_t work_bytes;
    BudgetPart *part; /* that `work_bytes` are taken from, or NULL */
    bool has_turn;
} Share;

typedef struct {
    size_t size_bytes;
    size_t used_bytes;
    guint waiting_count;
} BudgetUsage;

/* `users` names the requests, for a refusal. Each queue for work has `turn_count` turns. */
Budget *budget_new(const char *users, size_t size_bytes, guint turn_count);
void budget_free(Budget *budget);
BudgetUsage budget_usage(Budget *budget);

/*
 * These wait for room, and fail once the share's patience is spent. Neither refuses a size: one
 * body at a time may overdraw, or half-sent bodies would wait for each other, and work that is
 * larger than its part runs alone. A share waits for work only while it holds none, so no two wait
 * for each other. The size of the work includes the body's.
 */
bool budget_take_for_body(Budget *budget, Share *share, size_t size_bytes, GError **error);
bool budget_take_for_work(Budget *budget, Share *share, size_t size_bytes, GError **error);

/* Raises the share's work to this size, if that takes no waiting. */
bool budget_try_for_work(Budget *budget, Share *share, size_t size_bytes);

/* Ends the turn, and holds only so much, for an answer that has yet to be sent. */
void budget_keep(Budget *budget, Share *share, size_t size_bytes);
void budget_give_back(Budget *budget, Share *share);

#endif
