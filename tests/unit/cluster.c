/*
 * The noise is that of 17 H100 nodes (xxrjun/nccl-tests-cluster), rounded up: 0.6% between pairs,
 * 0.5% on a figure, one figure in 200 up to 15% slower, and 5% for crossing a switch. That cluster
 * has no small sizes, so their noise is a guess: 5%, spikes of up to three times, and 25% for a
 * switch.
 */
#include "cluster.h"

#include "gemmwatch/text.h"
#include "tests.h"

#include <math.h>

enum {
    SCALE_COUNT = 2,
    SIZE_COUNT = 12,
    CASE_COUNT = 2 * SIZE_COUNT, /* in and out of place */
};

const char *const flaw_names[] = {"none",       "one node",         "one NIC",        "one link",
                                  "two groups", "a third of nodes", "scattered pairs"};

static const int gpus_per_node[SCALE_COUNT] = {1, 8};

typedef struct {
    ClusterPlan plan;
    GRand *random;
    guint *places;      /* by node, a random rank: the first are the flawed ones */
    guint flawed_count; /* of nodes, or in the smaller group */
    guint switch_size;
    double slowdown;
    guint link[2];
    Case cases[SCALE_COUNT][CASE_COUNT];
} Cluster;

/* From 16 KiB, by fours. */
static double size_at(guint position)
{
    return ldexp(16384, (int)(position - position % 2));
}

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static guint *shuffled_numbers(GRand *random, guint count)
{
    guint *numbers = g_new0(guint, count);
    for (guint i = 0; i < count; i++) {
        guint other = (guint)g_rand_int_range(random, 0, (gint32)i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    return numbers;
}

static bool is_flawed(const Cluster *cluster, guint node)
{
    return cluster->places[node] < cluster->flawed_count;
}

static bool is_slow(Cluster *cluster, const guint *ends, int scale)
{
    bool has_flawed = is_flawed(cluster, ends[0]) || is_flawed(cluster, ends[1]);
    switch (cluster->plan.flaw) {
    case FLAW_NIC:
        return has_flawed && gpus_per_node[scale] > 1;
    case FLAW_LINK:
        return ends[0] == cluster->link[0] && ends[1] == cluster->link[1];
    case FLAW_GROUPS:
        return is_flawed(cluster, ends[0]) != is_flawed(cluster, ends[1]);
    case FLAW_SCATTERED:
        return scale == 0 && g_rand_double(cluster->random) < 0.2;
    default:
        return has_flawed;
    }
}

static void measure(Cluster *cluster, const guint *ends, int scale, Series **series, guint row)
{
    GRand *random = cluster->random;
    bool crosses = ends[0] / cluster->switch_size != ends[1] / cluster->switch_size;
    double rate = 25e9 * gpus_per_node[scale] / (1 + 0.006 * normal(random) + 0.05 * crosses);
    rate /=
        is_slow(cluster, ends, scale) ? cluster->slowdown * g_rand_double_range(random, 1, 1.2) : 1;
    double latency_s = 30e-6 * (1 + 0.05 * normal(random) + 0.25 * crosses);
    for (guint i = 0; i < CASE_COUNT; i++) {
        double wait_s = latency_s * (1 + 0.05 * normal(random));
        double transfer_s = size_at(i) / rate * (1 + 0.005 * normal(random));
        double spike = g_rand_double(random) < 0.005 ? g_rand_double(random) : 0;
        series_record(series[i], row, wait_s * (1 + 2 * spike) + transfer_s * (1 + 0.15 * spike),
                      "s", false);
    }
}

static char *name_of(guint node)
{
    return g_strdup_printf("n%04u", node);
}

/* The circle method, over nodes in a random order. */
static void pair_in_round(const guint *order, guint count, guint round, guint index, guint *ends)
{
    ends[0] = order[index == 0 ? count - 1 : (round + index) % (count - 1)];
    ends[1] = order[(round + count - 1 - index) % (count - 1)];
}

static void run_round(Cluster *cluster, const guint *order, guint round, int scale,
                      FleetFigures *figures, GPtrArray *all_runs)
{
    guint count = cluster->plan.node_count;
    guint ends[2];
    g_autoptr(GPtrArray) runs = run_list_new();
    for (guint i = 0; i < count / 2; i++) {
        pair_in_round(order, count, round, i, ends);
        Run *run = run_new();
        run->case_set_id = scale + 1;
        g_ptr_array_add(run->nodes, name_of(ends[0]));
        g_ptr_array_add(run->nodes, name_of(ends[1]));
        g_ptr_array_add(runs, run);
        g_ptr_array_add(all_runs, run_ref(run));
    }
    g_autoptr(History) history = history_new(runs);
    Series *series[CASE_COUNT];
    for (guint i = 0; i < CASE_COUNT; i++) {
        series[i] = history_intern(history, &cluster->cases[scale][i], NULL, NULL);
    }
    for (guint i = 0; i < count / 2; i++) {
        pair_in_round(order, count, round, i, ends);
        measure(cluster, ends, scale, series, i);
    }
    fleet_figures_add_history(figures, history);
}

static Fleet *judge(Cluster *cluster)
{
    ClusterPlan plan = cluster->plan;
    g_autofree guint *order = shuffled_numbers(cluster->random, plan.node_count);
    g_autofree guint *rounds = shuffled_numbers(cluster->random, plan.node_count - 1);
    pair_in_round(order, plan.node_count, rounds[0], 1, cluster->link);
    FleetFigures *figures = fleet_figures_new();
    g_autoptr(GPtrArray) runs = run_list_new();
    for (guint i = 0; i < plan.round_count * SCALE_COUNT; i++) {
        run_round(cluster, order, rounds[i / SCALE_COUNT], (int)(i % SCALE_COUNT), figures, runs);
    }
    g_autoptr(GPtrArray) chosen = fleet_choose_runs(runs, NULL);
    return fleet_judge(figures, chosen, NULL);
}

static guint count_flawed_among(const Cluster *cluster, const GPtrArray *names)
{
    guint count = 0;
    for (guint i = 0; i < names->len; i++) {
        count += is_flawed(cluster, (guint)g_ascii_strtoull((char *)names->pdata[i] + 1, NULL, 10));
    }
    return count;
}

/* Whether these are the flawed nodes. */
static bool are_flawed(const Cluster *cluster, const GPtrArray *names)
{
    return names->len == cluster->flawed_count && count_flawed_among(cluster, names) == names->len;
}

static bool is_right(const Cluster *cluster, const Fleet *fleet)
{
    Flaw flaw = cluster->plan.flaw;
    if (flaw == FLAW_NONE || fleet->faults->len == 0) {
        return flaw == FLAW_NONE && fleet_health(fleet) == HEALTH_HEALTHY;
    }
    if (flaw == FLAW_MANY_NODES) {
        return count_flawed_among(cluster, fleet->drain) == fleet->drain->len &&
               count_flawed_among(cluster, fleet->exclude) >= 0.95 * cluster->flawed_count;
    }
    const Fault *fault = fleet->faults->pdata[0];
    g_autofree char *end = name_of(cluster->link[0]);
    if (fleet->faults->len > 1) {
        return false;
    }
    switch (flaw) {
    case FLAW_LINK:
        return fault->kind == FAULT_LINK && text_list_contains(fault->nodes, end);
    case FLAW_GROUPS:
        return fault->kind == FAULT_GROUPS && fault->groups->len == 2 &&
               (are_flawed(cluster, fault->groups->pdata[0]) ||
                are_flawed(cluster, fault->groups->pdata[1]));
    case FLAW_SCATTERED:
        return fault->kind == FAULT_UNEXPLAINED;
    default:
        return fault->kind == (flaw == FLAW_NIC ? FAULT_NIC : FAULT_NODE) &&
               are_flawed(cluster, fleet->drain);
    }
}

static guint count_flawed(ClusterPlan plan, GRand *random)
{
    if (plan.flaw == FLAW_GROUPS) {
        return (guint)g_rand_int_range(random, (gint32)plan.node_count / 4,
                                       (gint32)plan.node_count / 2 + 1);
    }
    return plan.flaw == FLAW_MANY_NODES ? plan.node_count / 3 : plan.flaw != FLAW_NONE;
}

bool cluster_is_judged_right(ClusterPlan plan)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(plan.seed);
    g_autofree guint *places = shuffled_numbers(random, plan.node_count);
    Cluster cluster = {.plan = plan, .random = random, .places = places};
    cluster.flawed_count = count_flawed(plan, random);
    cluster.switch_size = plan.node_count >> g_rand_int_range(random, 0, 3);
    cluster.slowdown = g_rand_double_range(random, 1.3, 3);
    for (guint i = 0; i < SCALE_COUNT * CASE_COUNT; i++) {
        g_autofree char *params = g_strdup_printf(
            "{'ranks': %d, 'bytes': %.0f, 'in_place': %s}", 2 * gpus_per_node[i / CASE_COUNT],
            size_at(i % CASE_COUNT), i % 2 == 0 ? "false" : "true");
        cluster.cases[i / CASE_COUNT][i % CASE_COUNT] = test_case("alltoall", params);
    }
    g_autoptr(Fleet) fleet = judge(&cluster);
    for (guint i = 0; i < SCALE_COUNT * CASE_COUNT; i++) {
        case_clear(&cluster.cases[i / CASE_COUNT][i % CASE_COUNT]);
    }
    return is_right(&cluster, fleet);
}
