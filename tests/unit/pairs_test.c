#include "tests.h"

#include "gemmwatch/pairs.h"

static void assert_disjoint(const GArray *round, guint node_count)
{
    g_autofree bool *is_taken = g_new0(bool, node_count);
    for (guint i = 0; i < round->len; i++) {
        const Pair *pair = &g_array_index(round, Pair, i);
        g_assert_true(pair->first < pair->second && pair->second < node_count);
        g_assert_false(is_taken[pair->first] || is_taken[pair->second]);
        is_taken[pair->first] = is_taken[pair->second] = true;
    }
}

static void assert_round_robin(guint node_count)
{
    PairPlan plan;
    g_assert_true(pair_plan_make(node_count, 0, &plan, NULL));
    g_assert_cmpuint(plan.round_count, ==, node_count % 2 == 0 ? node_count - 1 : node_count);
    g_autofree bool *has_met = g_new0(bool, (size_t)node_count *node_count);
    guint pair_count = 0;
    for (guint round = 0; round <= plan.round_count; round++) {
        g_autoptr(GArray) pairs = pair_plan_round(&plan, round, NULL);
        g_assert_cmpuint(pairs->len, ==, round < plan.round_count ? node_count / 2 : 0);
        assert_disjoint(pairs, node_count);
        for (guint i = 0; i < pairs->len; i++, pair_count++) {
            const Pair *pair = &g_array_index(pairs, Pair, i);
            g_assert_false(has_met[pair->first * node_count + pair->second]);
            has_met[pair->first * node_count + pair->second] = true;
        }
    }
    g_assert_cmpuint(pair_count, ==, node_count * (node_count - 1) / 2);
}

static void every_pair_meets_once_in_the_fewest_rounds(void)
{
    for (guint node_count = 2; node_count <= 70; node_count++) {
        assert_round_robin(node_count);
    }
    assert_round_robin(256);
}

static void too_few_nodes_or_too_many_pairs_are_refused(void)
{
    PairPlan plan;
    g_assert_false(pair_plan_make(1, 0, &plan, NULL));
    g_assert_false(pair_plan_make(1024, 0, &plan, NULL));
    g_assert_true(pair_plan_make(1024, 3, &plan, NULL) && plan.has_retests);
    g_assert_true(pair_plan_make(4, 9, &plan, NULL) && !plan.has_retests && plan.round_count == 3);
}

static void three_rounds_take_each_node_out_of_its_rack(void)
{
    enum {
        NODES = 1024,
        RACK = 32
    };
    guint outside_counts[NODES] = {0};
    for (guint round = 0; round < 3; round++) {
        g_autoptr(GArray) pairs = pair_round(NODES, round);
        for (guint i = 0; i < pairs->len; i++) {
            const Pair *pair = &g_array_index(pairs, Pair, i);
            outside_counts[pair->first] += pair->first / RACK != pair->second / RACK;
            outside_counts[pair->second] += pair->first / RACK != pair->second / RACK;
        }
    }
    for (guint i = 0; i < NODES; i++) {
        g_assert_cmpuint(outside_counts[i], >=, 2);
    }
}

typedef struct {
    guint node_count;
    bool *is_sick;
    Pair bad_link; /* from a node to itself where there is none */
} Cluster;

static bool is_bad_link(const Cluster *cluster, const Pair *pair)
{
    return pair->first == cluster->bad_link.first && pair->second == cluster->bad_link.second;
}

static GArray *check_cluster(const Cluster *cluster, guint rounds)
{
    PairPlan plan;
    g_assert_true(pair_plan_make(cluster->node_count, rounds, &plan, NULL));
    GArray *tested = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint round = 0;; round++) {
        g_autoptr(GArray) pairs = pair_plan_round(&plan, round, tested);
        if (pairs->len == 0) {
            return tested;
        }
        assert_disjoint(pairs, cluster->node_count);
        for (guint i = 0; i < pairs->len; i++) {
            Pair pair = g_array_index(pairs, Pair, i);
            bool is_bad = cluster->is_sick[pair.first] || cluster->is_sick[pair.second] ||
                          is_bad_link(cluster, &pair);
            pair.verdict = is_bad ? PAIR_BAD : PAIR_GOOD;
            g_array_append_val(tested, pair);
        }
    }
}

static guint count_tests(const GArray *tested, guint node, PairVerdict verdict)
{
    guint count = 0;
    for (guint i = 0; i < tested->len; i++) {
        const Pair *pair = &g_array_index(tested, Pair, i);
        count += pair->verdict == verdict && (pair->first == node || pair->second == node);
    }
    return count;
}

static void a_healthy_fleet_has_no_retests(void)
{
    g_autofree bool *is_sick = g_new0(bool, 1024);
    g_autoptr(GArray) tested = check_cluster(&(Cluster){.node_count = 1024, .is_sick = is_sick}, 3);
    g_assert_cmpuint(tested->len, ==, 1536);
}

static void retests_show_each_sick_node_and_clear_each_other_one(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    for (int trial = 0; trial < 200; trial++) {
        guint node_count = trial == 0 ? 1024 : (guint)g_rand_int_range(random, 16, 100);
        guint rounds = (guint)g_rand_int_range(random, 1, 5);
        g_autofree bool *is_sick = g_new0(bool, node_count);
        guint sick_count = 1 + node_count / 12;
        for (guint i = 0; i < sick_count; i++) {
            is_sick[g_rand_int_range(random, 0, (gint32)node_count)] = true;
        }
        g_autoptr(GArray) tested =
            check_cluster(&(Cluster){.node_count = node_count, .is_sick = is_sick}, rounds);
        for (guint node = 0; node < node_count; node++) {
            g_assert_cmpuint(count_tests(tested, node, is_sick[node] ? PAIR_BAD : PAIR_GOOD), >=,
                             is_sick[node] ? 4 : 1);
        }
        g_assert_cmpuint(tested->len, <=, rounds * (node_count / 2) + 10 * sick_count + 1);
    }
}

static void a_bad_link_is_repeated_once_both_ends_are_cleared(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    for (int trial = 0; trial < 100; trial++) {
        guint node_count = (guint)g_rand_int_range(random, 8, 100);
        g_autofree bool *is_sick = g_new0(bool, node_count);
        g_autoptr(GArray) first = pair_round(node_count, 0);
        Cluster cluster = {
            node_count, is_sick,
            g_array_index(first, Pair, g_rand_int_range(random, 0, (gint32)first->len))};
        g_autoptr(GArray) tested = check_cluster(&cluster, (guint)g_rand_int_range(random, 1, 4));
        g_assert_cmpuint(count_tests(tested, cluster.bad_link.first, PAIR_BAD), ==, 2);
        g_assert_cmpuint(count_tests(tested, cluster.bad_link.first, PAIR_GOOD), >=, 3);
        g_assert_cmpuint(count_tests(tested, cluster.bad_link.second, PAIR_GOOD), >=, 3);
    }
}

void add_pair_tests(void)
{
    ADD_TEST("pairs", every_pair_meets_once_in_the_fewest_rounds);
    ADD_TEST("pairs", too_few_nodes_or_too_many_pairs_are_refused);
    ADD_TEST("pairs", three_rounds_take_each_node_out_of_its_rack);
    ADD_TEST("pairs", a_healthy_fleet_has_no_retests);
    ADD_TEST("pairs", retests_show_each_sick_node_and_clear_each_other_one);
    ADD_TEST("pairs", a_bad_link_is_repeated_once_both_ends_are_cleared);
}
