#include "budget.h"

#include "gemmwatch/error.h"
#include "lock.h"

typedef struct {
    size_t size_bytes;
    size_t used_bytes;
    GQueue waiting; /* Share, oldest first */
} Part;

struct Budget {
    GMutex mutex;
    GCond changed;
    Part bodies;
    Part work;
    const Share *overdrawn;
};

Budget *budget_new(size_t size_bytes)
{
    Budget *budget = g_new0(Budget, 1);
    g_mutex_init(&budget->mutex);
    g_cond_init(&budget->changed);
    budget->bodies.size_bytes = size_bytes / 4;
    budget->work.size_bytes = size_bytes - budget->bodies.size_bytes;
    return budget;
}

void budget_free(Budget *budget)
{
    g_mutex_clear(&budget->mutex);
    g_cond_clear(&budget->changed);
    g_free(budget);
}

BudgetUsage budget_usage(Budget *budget)
{
    LOCK_FOR_BLOCK(&budget->mutex);
    return (BudgetUsage){budget->bodies.size_bytes + budget->work.size_bytes,
                         budget->bodies.used_bytes + budget->work.used_bytes,
                         budget->bodies.waiting.length + budget->work.waiting.length};
}

static int oldest_first(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
    return ((const Share *)left)->arrival_us <= ((const Share *)right)->arrival_us ? -1 : 1;
}

static bool fits(const Part *part, size_t size_bytes)
{
    return part->used_bytes + size_bytes <= part->size_bytes;
}

static bool may_take(const Budget *budget, Part *part, const Share *share, size_t size_bytes)
{
    bool is_next = g_queue_peek_head(&part->waiting) == share;
    if (part == &budget->work) {
        return is_next && (fits(part, size_bytes) || part->used_bytes == 0);
    }
    return budget->overdrawn == share ||
           (is_next && (fits(part, size_bytes) || budget->overdrawn == NULL));
}

static bool wait_for_room(Budget *budget, Part *part, Share *share, size_t size_bytes,
                          GError **error)
{
    gint64 until_us = g_get_monotonic_time() + share->patience_us;
    g_queue_insert_sorted(&part->waiting, share, oldest_first, NULL);
    while (!may_take(budget, part, share, size_bytes) &&
           g_cond_wait_until(&budget->changed, &budget->mutex, until_us)) {
    }
    bool has_room = may_take(budget, part, share, size_bytes);
    g_queue_remove(&part->waiting, share);
    g_cond_broadcast(&budget->changed);
    share->patience_us = until_us - g_get_monotonic_time();
    return has_room || error_fail(error, ERROR_UNAVAILABLE,
                                  "other uploads are using all of the server's --request-memory; "
                                  "nothing was stored, so try again");
}

bool budget_take_for_body(Budget *budget, Share *share, size_t size_bytes, GError **error)
{
    LOCK_FOR_BLOCK(&budget->mutex);
    if (!wait_for_room(budget, &budget->bodies, share, size_bytes, error)) {
        return false;
    }
    if (!fits(&budget->bodies, size_bytes)) {
        budget->overdrawn = share;
    }
    budget->bodies.used_bytes += size_bytes;
    share->body_bytes += size_bytes;
    return true;
}

bool budget_take_for_work(Budget *budget, Share *share, size_t size_bytes, GError **error)
{
    LOCK_FOR_BLOCK(&budget->mutex);
    if (!wait_for_room(budget, &budget->work, share, size_bytes, error)) {
        return false;
    }
    budget->work.used_bytes += size_bytes;
    share->work_bytes += size_bytes;
    return true;
}

void budget_give_back(Budget *budget, Share *share)
{
    if (share->body_bytes == 0 && share->work_bytes == 0) {
        return;
    }
    LOCK_FOR_BLOCK(&budget->mutex);
    budget->bodies.used_bytes -= share->body_bytes;
    budget->work.used_bytes -= share->work_bytes;
    share->body_bytes = 0;
    share->work_bytes = 0;
    if (budget->overdrawn == share) {
        budget->overdrawn = NULL;
    }
    g_cond_broadcast(&budget->changed);
}
