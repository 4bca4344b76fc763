/* The round robin. */
#include "gemmwatch/pairs.h"

#define GOLDEN_SECTION 0.381966

enum {
    HOPELESS_PAIRS_MIN = 3
};

/* With an odd number of nodes, one sits out each round. */
static guint all_rounds(guint node_count)
{
    return node_count - 1 + node_count % 2;
}

bool pair_plan_make(guint node_count, guint rounds, PairPlan *plan, GError **error)
{
    if (node_count < 2) {
        return error_invalid(error, "a check of pairs needs two nodes or more, and has %u",
                             node_count);
    }
    guint all = all_rounds(node_count);
    bool is_whole = rounds == 0 || rounds >= all;
    *plan = (PairPlan){node_count, is_whole ? all : rounds, !is_whole};
    guint64 pair_count = (guint64)plan->round_count * (node_count / 2);
    return pair_count <= PAIRS_MAX ||
           error_invalid(error,
                         "%u rounds of %u nodes are %" G_GUINT64_FORMAT " pairs, and %d is the "
                         "most; with --rounds 3, retests follow up on what is suspect",
                         plan->round_count, node_count, pair_count, PAIRS_MAX);
}

static guint greatest_common_divisor(guint first, guint second)
{
    while (second != 0) {
        guint rest = first % second;
        first = second;
        second = rest;
    }
    return first;
}

/*
 * Neighbours by name often share a switch. In this order a node's first few partners lie far apart,
 * where in the plain one they would be neighbours of each other.
 */
static guint stride_for(guint circle)
{
    guint stride = MAX((guint)(circle * GOLDEN_SECTION), 1);
    while (greatest_common_divisor(stride, circle) != 1) {
        stride++;
    }
    return stride;
}

/* Nodes whose positions have the round's sum meet. The one left over meets the last, if n is even.
 */
GArray *pair_round(guint node_count, guint round)
{
    guint circle = all_rounds(node_count);
    guint sum = (guint)((guint64)round * stride_for(circle) % circle);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint node = 0; node < circle; node++) {
        guint partner = (sum + circle - node) % circle;
        Pair pair = {.first = node, .second = partner != node ? partner : circle};
        if (pair.first < pair.second && pair.second < node_count) {
            g_array_append_val(pairs, pair);
        }
    }
    return pairs;
}

bool pair_plan_is_retest(const PairPlan *plan, guint round)
{
    return plan->has_retests && round >= plan->round_count &&
           round < plan->round_count + PAIR_RETEST_ROUNDS_MAX;
}

GArray *pair_plan_round(const PairPlan *plan, guint round, const GArray *tested)
{
    if (round < plan->round_count) {
        return pair_round(plan->node_count, round);
    }
    return pair_plan_is_retest(plan, round) ? pair_retests(plan->node_count, tested)
                                            : g_array_new(FALSE, FALSE, sizeof(Pair));
}

char *pair_plan_name_round(const PairPlan *plan, guint round, guint pair_count)
{
    const char *noun = pair_count == 1 ? "pair" : "pairs";
    return round < plan->round_count
               ? g_strdup_printf("round %u of %u: %u %s", round + 1, plan->round_count, pair_count,
                                 noun)
               : g_strdup_printf("retest %u: %u %s", round + 1 - plan->round_count, pair_count,
                                 noun);
}

bool pair_round_is_hopeless(guint pair_count, guint failed_count)
{
    return pair_count >= HOPELESS_PAIRS_MIN && failed_count == pair_count;
}
