#include "budget.h"

#include "gemmwatch/error.h"
#include "lock.h"

struct BudgetPart {
    size_t size_bytes;
    size_t used_bytes;
    guint working_count;
    GQueue waiting; /* Share, oldest first */
};

struct Budget {
    const char *users;
    guint turn_count;
    GMutex mutex;
    GCond changed;
    BudgetPart bodies;
    BudgetPart modest;
    BudgetPart large;
    const Share *overdrawn;
};

Budget *budget_new(const char *users, size_t size_bytes, guint turn_count)
{
    Budget *budget = g_new0(Budget, 1);
    budget->users = users;
    budget->turn_count = turn_count;
    g_mutex_init(&budget->mutex);
    g_cond_init(&budget->changed);
    budget->bodies.size_bytes = size_bytes / 8;
    budget->modest.size_bytes = size_bytes / 4;
    budget->large.size_bytes = size_bytes - budget->bodies.size_bytes - budget->modest.size_bytes;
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
    const BudgetPart *parts[] = {&budget->bodies, &budget->modest, &budget->large};
    BudgetUsage usage = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        usage.size_bytes += parts[i]->size_bytes;
        usage.used_bytes += parts[i]->used_bytes;
        usage.waiting_count += parts[i]->waiting.length;
    }
    return usage;
}

static int oldest_first(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
    return ((const Share *)left)->arrival_us <= ((const Share *)right)->arrival_us ? -1 : 1;
}

static BudgetPart *part_for_work(Budget *budget, size_t size_bytes)
{
    return size_bytes <= budget->modest.size_bytes / 2 ? &budget->modest : &budget->large;
}

static bool fits(const BudgetPart *part, size_t size_bytes)
{
    return part->used_bytes + size_bytes <= part->size_bytes;
}

/* Answers that are still being sent keep no one from working alone, until they fill the part. */
static bool may_work(const Budget *budget, const BudgetPart *part, const Share *share,
                     size_t size_bytes)
{
    bool is_within = share->part == part;
    guint other_count = part->working_count - (is_within && share->has_turn);
    size_t other_bytes = part->used_bytes - (is_within ? share->work_bytes : 0);
    return other_count == 0
               ? other_bytes <= part->size_bytes
               : other_count < budget->turn_count && other_bytes + size_bytes <= part->size_bytes;
}

static bool may_take(const Budget *budget, BudgetPart *part, const Share *share, size_t size_bytes)
{
    bool is_next = g_queue_peek_head(&part->waiting) == share;
    if (part != &budget->bodies) {
        return is_next && may_work(budget, part, share, size_bytes);
    }
    return budget->overdrawn == share ||
           (is_next && (fits(part, size_bytes) || budget->overdrawn == NULL));
}

static bool wait_for_room(Budget *budget, BudgetPart *part, Share *share, size_t size_bytes,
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
                                  "other %s are using all of their part of the server's "
                                  "--request-memory; nothing was stored, so try again",
                                  budget->users);
}

/* In place of all that the share holds. `part` is NULL for nothing. */
static void hold(Budget *budget, Share *share, BudgetPart *part, size_t size_bytes, bool has_turn)
{
    budget->bodies.used_bytes -= share->body_bytes;
    if (budget->overdrawn == share) {
        budget->overdrawn = NULL;
    }
    if (share->part != NULL) {
        share->part->used_bytes -= share->work_bytes;
        share->part->working_count -= share->has_turn;
    }
    if (part != NULL) {
        part->used_bytes += size_bytes;
        part->working_count += has_turn;
    }
    share->body_bytes = 0;
    share->work_bytes = size_bytes;
    share->part = part;
    share->has_turn = has_turn;
    g_cond_broadcast(&budget->changed);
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
    g_assert(share->part == NULL);
    BudgetPart *part = part_for_work(budget, size_bytes);
    if (!wait_for_room(budget, part, share, size_bytes, error)) {
        return false;
    }
    hold(budget, share, part, size_bytes, true);
    return true;
}

bool budget_try_for_work(Budget *budget, Share *share, size_t size_bytes)
{
    LOCK_FOR_BLOCK(&budget->mutex);
    BudgetPart *part = part_for_work(budget, size_bytes);
    bool is_free = (share->part == part || part->waiting.length == 0) &&
                   may_work(budget, part, share, size_bytes);
    if (is_free) {
        hold(budget, share, part, size_bytes, true);
    }
    return is_free;
}

void budget_keep(Budget *budget, Share *share, size_t size_bytes)
{
    if (size_bytes == 0 && share->body_bytes == 0 && share->part == NULL) {
        return;
    }
    LOCK_FOR_BLOCK(&budget->mutex);
    hold(budget, share, size_bytes > 0 ? part_for_work(budget, size_bytes) : NULL, size_bytes,
         false);
}

void budget_give_back(Budget *budget, Share *share)
{
    budget_keep(budget, share, 0);
}
