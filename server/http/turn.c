#include "turn.h"

#include "claim.h"
#include "gemmwatch/error.h"
#include "http.h"

/* Enough to judge a thousand cases on their history, which then waits for no one. */
#define FREE_CLAIM_BYTES (4 * MIB)
#define FREE_ANSWER_BYTES MIB

static _Thread_local Turn *current;

/* What has loaded one side goes on to load another. And by doubling, few attempts are wasted. */
static size_t with_room_to_grow(size_t size_bytes)
{
    return 2 * size_bytes;
}

bool claim_memory(size_t size_bytes, GError **error)
{
    Turn *turn = current;
    if (turn == NULL) {
        return true;
    }
    turn->claimed_bytes += size_bytes;
    size_t wanted_bytes =
        turn->share.has_turn ? turn->claimed_bytes : with_room_to_grow(turn->claimed_bytes);
    size_t free_bytes = MAX(turn->exempt_bytes, FREE_CLAIM_BYTES);
    if (turn->claimed_bytes <= MAX(turn->share.work_bytes, free_bytes) ||
        budget_try_for_work(turn->budget, &turn->share, wanted_bytes)) {
        return true;
    }
    turn->was_refused = true;
    return error_fail(error, ERROR_UNAVAILABLE, "other large reads have their turn; try again");
}

size_t claim_total_bytes(void)
{
    return current != NULL ? current->claimed_bytes : 0;
}

bool claim_was_refused(void)
{
    return current != NULL && current->was_refused;
}

static void start_afresh(Turn *turn)
{
    budget_give_back(turn->budget, &turn->share);
    turn->claimed_bytes = 0;
    turn->was_refused = false;
}

void claim_afresh(void)
{
    if (current != NULL) {
        start_afresh(current);
    }
}

void turn_attach(Turn *turn)
{
    current = turn;
}

bool turn_wait(Turn *turn, GError **error)
{
    size_t wanted_bytes = with_room_to_grow(turn->claimed_bytes);
    start_afresh(turn);
    return budget_take_for_work(turn->budget, &turn->share, wanted_bytes, error);
}

void turn_end(Turn *turn, size_t answer_bytes)
{
    budget_keep(turn->budget, &turn->share, answer_bytes > FREE_ANSWER_BYTES ? answer_bytes : 0);
}
