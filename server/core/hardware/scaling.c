/*
 * A time is a latency, which grows with the hops, plus the slower of two transfers: over the links
 * within a node, and over the network. Sweeps on one node price the first, and others the second.
 */
#include "gemmwatch/scaling.h"

#include "gemmwatch/error.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* Tools round a size to a whole number of elements for each rank. */
#define SIZE_TOLERANCE 1.01

/* A sweep across nodes that is no slower than this, beside one node, was held back by the node. */
#define NODE_BOUND_RATIO 1.15

/* Latency matters to a prediction if it is this share of the smallest size's time. */
#define LATENCY_SHARE_MIN 0.1

enum {
    RANKS_MAX = 1 << 20
};

bool scale_parse(const char *ranks, const char *nodes, Scale *scale, GError **error)
{
    int64_t rank_count = 0;
    int64_t node_count = 1;
    if (ranks == NULL || !text_to_integer(ranks, 2, RANKS_MAX, &rank_count)) {
        return error_invalid(error, "ranks: must be a whole number from 2 to %d", RANKS_MAX);
    }
    if (nodes != NULL &&
        (!text_to_integer(nodes, 1, rank_count, &node_count) || rank_count % node_count != 0)) {
        return error_invalid(error, "nodes: must be a whole number that divides the ranks, which "
                                    "count those of all nodes");
    }
    *scale = (Scale){(double)rank_count, nodes != NULL ? (double)node_count : NAN};
    return true;
}

char *scale_describe(Scale scale)
{
    return g_strdup_printf("%.0f ranks on %.0f node%s", scale.ranks, scale.nodes,
                           text_plural((size_t)scale.nodes));
}

static double per_node(Scale scale)
{
    return scale.ranks / scale.nodes;
}

/* Across nodes, libraries reduce small sizes along a chain in each node and a tree between them. */
static double hops(const char *op, Scale scale)
{
    return g_str_equal(op, "all_reduce") ? 2 * (per_node(scale) - 1 + log2(scale.nodes))
                                         : collective_ring_hops(op, scale.ranks);
}

static bool uses_one_link(const char *op)
{
    static const char *const ops[] = {"sendrecv", "gather", "scatter", NULL};
    return g_strv_contains(ops, op);
}

static bool sends_to_each_peer(const char *op)
{
    static const char *const ops[] = {"alltoall", "gather", "scatter", NULL};
    return g_strv_contains(ops, op);
}

/* The share of a size that crosses a rank's link within its node. */
static double node_share(const char *op, Scale scale)
{
    return sends_to_each_peer(op) ? (per_node(scale) - 1) / scale.ranks
                                  : collective_bus_factor(op, scale.ranks);
}

/* The same for its link to the network. Rings run side by side, one through each rank's link. */
static double network_share(const char *op, Scale scale)
{
    if (sends_to_each_peer(op)) {
        return 1 - 1 / scale.nodes;
    }
    return collective_bus_factor(op, scale.ranks) / (uses_one_link(op) ? 1 : per_node(scale));
}

static double fullness(const char *op G_GNUC_UNUSED, Scale scale)
{
    return 1 - 1 / per_node(scale);
}

static double sharers(const char *op G_GNUC_UNUSED, Scale scale)
{
    return per_node(scale);
}

typedef double Measure(const char *op, Scale scale);

/* What a byte costs on a link goes as a power of its `load`, which two sweeps reveal. */
typedef struct {
    bool is_network;
    Measure *share;
    Measure *load;
    double least_power;
    double most_power;
} LinkKind;

static const LinkKind node_link = {false, node_share, fullness, -1, 1};

/* At a power of 0 each rank has a link of its own, and at 1 a node's ranks share one. */
static const LinkKind network_link = {true, network_share, sharers, -0.25, 1};

typedef struct {
    const char *op;
    const GPtrArray *measured;
    Scale target;
} Question;

/* The two scales that are nearest to the target and differ in some measure. Either may be NULL. */
typedef struct {
    const Measured *near;
    const Measured *far;
} Pair;

static bool is_same_scale(Scale left, Scale right)
{
    return left.ranks == right.ranks && left.nodes == right.nodes;
}

static const Measured *find_nearest(const Question *question, bool is_network, Measure *measure,
                                    double other_than)
{
    const Measured *nearest = NULL;
    double least = INFINITY;
    for (guint i = 0; i < question->measured->len; i++) {
        const Measured *measured = question->measured->pdata[i];
        Scale scale = measured->scale;
        double value = measure(question->op, scale);

        /* The count of nodes only settles ties. */
        double distance = fabs(log(value / measure(question->op, question->target))) +
                          1e-3 * fabs(log(scale.nodes / question->target.nodes));
        if ((scale.nodes > 1) == is_network && !is_same_scale(scale, question->target) &&
            value != other_than && distance < least) {
            nearest = measured;
            least = distance;
        }
    }
    return nearest;
}

static Pair find_pair(const Question *question, bool is_network, Measure *measure)
{
    Pair pair = {find_nearest(question, is_network, measure, NAN), NULL};
    if (pair.near != NULL) {
        double value = measure(question->op, pair.near->scale);
        bool is_enough = value == measure(question->op, question->target);
        pair.far = is_enough ? NULL : find_nearest(question, is_network, measure, value);
    }
    return pair;
}

typedef double Figure(const Sweep *sweep, double size_bytes);

static double median_of(const Measured *measured, Figure *figure, double size_bytes)
{
    g_autofree double *values = g_new(double, measured->sweeps->len);
    for (guint i = 0; i < measured->sweeps->len; i++) {
        values[i] = figure(measured->sweeps->pdata[i], size_bytes);
    }
    return stats_median(values, stats_keep_present(values, measured->sweeps->len));
}

static double latency_s(const Sweep *sweep, double size_bytes G_GNUC_UNUSED)
{
    return fmax(0, sweep->latency_s);
}

static double transfer_s(const Sweep *sweep, double size_bytes)
{
    return fmax(0, segments_at(&sweep->regimes, size_bytes) - latency_s(sweep, 0));
}

static double least_bytes(const Sweep *sweep, double size_bytes G_GNUC_UNUSED)
{
    return sweep->regimes.lines[0].first_x;
}

static double most_bytes(const Sweep *sweep, double size_bytes G_GNUC_UNUSED)
{
    return sweep->regimes.lines[sweep->regimes.count - 1].last_x;
}

static double fit_error(const Sweep *sweep, double size_bytes G_GNUC_UNUSED)
{
    return sweep->max_relative_error;
}

/* What the transfer would take if the whole size crossed the link. */
static double cost_s(const char *op, const LinkKind *kind, const Measured *measured,
                     double size_bytes)
{
    return median_of(measured, transfer_s, size_bytes) / kind->share(op, measured->scale);
}

static double link_time_s(const char *op, const LinkKind *kind, Pair pair, Scale scale,
                          double size_bytes)
{
    if (pair.near == NULL) {
        return 0;
    }
    double near_s = cost_s(op, kind, pair.near, size_bytes);
    double near_load = kind->load(op, pair.near->scale);
    double power = 0;
    if (pair.far != NULL) {
        power = log(cost_s(op, kind, pair.far, size_bytes) / near_s) /
                log(kind->load(op, pair.far->scale) / near_load);
        power = fmin(kind->most_power, fmax(kind->least_power, power));
    }
    return near_s * pow(kind->load(op, scale) / near_load, power) * kind->share(op, scale);
}

/* With one scale to go by, it takes the geometric mean of a fixed cost and a cost for each hop. */
static double predict_latency_s(const Question *question, Pair pair)
{
    double near_s = median_of(pair.near, latency_s, 0);
    double near_hops = hops(question->op, pair.near->scale);
    double target_hops = hops(question->op, question->target);
    if (pair.far == NULL) {
        return near_s * sqrt(target_hops / near_hops);
    }
    double hop_s = (median_of(pair.far, latency_s, 0) - near_s) /
                   (hops(question->op, pair.far->scale) - near_hops);
    return near_s + CLAMP(hop_s, 0, near_s / near_hops) * (target_hops - near_hops);
}

typedef struct {
    Pair latency;
    Pair node;
    Pair network;
    Pair own; /* the network's if the target spans nodes, else the node's */
} Basis;

static Basis find_basis(const Question *question)
{
    bool spans_nodes = question->target.nodes > 1;
    Basis basis = {.latency = find_pair(question, spans_nodes, hops)};
    if (per_node(question->target) > 1) {
        basis.node = find_pair(question, false, node_link.load);
    }
    if (spans_nodes) {
        basis.network = find_pair(question, true, network_link.load);
    }
    basis.own = spans_nodes ? basis.network : basis.node;
    return basis;
}

static const Measured *find_target(const Question *question)
{
    for (guint i = 0; i < question->measured->len; i++) {
        const Measured *measured = question->measured->pdata[i];
        if (is_same_scale(measured->scale, question->target)) {
            return measured;
        }
    }
    return NULL;
}

static bool covers(const Measured *measured, double size_bytes)
{
    return measured == NULL ||
           (size_bytes * SIZE_TOLERANCE >= median_of(measured, least_bytes, 0) &&
            size_bytes <= SIZE_TOLERANCE * median_of(measured, most_bytes, 0));
}

static const GArray *longest_points(const Measured *measured)
{
    const GArray *longest = ((const Sweep *)measured->sweeps->pdata[0])->points;
    for (guint i = 1; i < measured->sweeps->len; i++) {
        const GArray *points = ((const Sweep *)measured->sweeps->pdata[i])->points;
        longest = points->len > longest->len ? points : longest;
    }
    return longest;
}

static void add_points(const Question *question, const Basis *basis, Scaled *scaled)
{
    const Measured *held_out = find_target(question);
    const GArray *sizes = longest_points(held_out != NULL ? held_out : basis->own.near);
    for (guint i = 0; i < sizes->len; i++) {
        double size_bytes = g_array_index(sizes, SweepPoint, i).size_bytes;
        double node_s =
            link_time_s(question->op, &node_link, basis->node, question->target, size_bytes);
        double network_s =
            link_time_s(question->op, &network_link, basis->network, question->target, size_bytes);
        ScaledPoint point = {size_bytes, scaled->latency_s + fmax(node_s, network_s),
                             question->target.nodes > 1 && network_s >= node_s,
                             held_out != NULL ? median_of(held_out, sweep_time_s, size_bytes)
                                              : NAN};
        if (covers(basis->own.near, size_bytes) && covers(basis->own.far, size_bytes) &&
            point.time_s > 0) {
            g_array_append_val(scaled->points, point);
        }
    }
}

static bool brackets(const Question *question, Pair pair, Measure *measure)
{
    double target = measure(question->op, question->target);
    double near = measure(question->op, pair.near->scale);
    return near == target || (pair.far != NULL &&
                              (near > target) != (measure(question->op, pair.far->scale) > target));
}

static void list_node_assumptions(const Question *question, const Basis *basis, GPtrArray *assumed)
{
    double ranks = per_node(question->target);
    if (basis->node.near == NULL) {
        if (ranks > per_node(basis->network.near->scale) &&
            !brackets(question, basis->network, sharers)) {
            text_list_add(assumed,
                          "that the links within a node set no limit; a sweep of %.0f "
                          "ranks on one node would tell",
                          ranks);
        }
    } else if (!brackets(question, basis->node, fullness)) {
        text_list_add(
            assumed,
            basis->node.far == NULL
                ? "that %.0f ranks in a node reach the bus bandwidth that %.0f did"
                : "that %.0f ranks in a node use the links and the algorithm that %.0f did",
            ranks, basis->node.near->scale.ranks);
    }
}

static bool was_bound_by_node(const Question *question, const Measured *measured)
{
    Question own = {question->op, question->measured, measured->scale};
    double size_bytes = median_of(measured, most_bytes, 0);
    return per_node(measured->scale) > 1 &&
           median_of(measured, transfer_s, size_bytes) <
               NODE_BOUND_RATIO * link_time_s(own.op, &node_link, find_pair(&own, false, fullness),
                                              own.target, size_bytes);
}

static void list_network_assumptions(const Question *question, Pair pair, GPtrArray *assumed)
{
    double ratio = per_node(question->target) / per_node(pair.near->scale);
    g_autofree char *near = scale_describe(pair.near->scale);
    if (ratio != 1 && pair.far == NULL && !uses_one_link(question->op)) {
        text_list_add(assumed,
                      "that each rank has a network link of its own; if a node's ranks share one, "
                      "large sizes are %.3g times %s. A sweep with another count of ranks a node "
                      "would tell",
                      fmax(ratio, 1 / ratio), ratio > 1 ? "slower" : "faster");
    } else if (!brackets(question, pair, sharers)) {
        text_list_add(assumed, "that %.0f rank%s a node share the network as %.0f did",
                      per_node(question->target), text_plural((size_t)per_node(question->target)),
                      per_node(pair.near->scale));
    }
    if (question->target.nodes != pair.near->scale.nodes) {
        text_list_add(assumed,
                      "that a link carries as much among %.0f nodes as among %.0f, which another "
                      "algorithm or an oversubscribed switch would change",
                      question->target.nodes, pair.near->scale.nodes);
    }
    if (was_bound_by_node(question, pair.near)) {
        text_list_add(assumed,
                      "that the network is no faster than it was for %s, though the links "
                      "within a node held those back",
                      near);
    }
}

static void list_latency_assumptions(const Question *question, Pair pair, GPtrArray *assumed)
{
    double least_transfer_s =
        median_of(pair.near, transfer_s, median_of(pair.near, least_bytes, 0));
    if (median_of(pair.near, latency_s, 0) < LATENCY_SHARE_MIN * least_transfer_s) {
        text_list_add(assumed, "a latency that the sweeps hardly show; smaller sizes would tell");
    } else if (pair.far == NULL && !brackets(question, pair, hops)) {
        text_list_add(assumed, "that latency grows as the square root of the hops; sweeps at two "
                               "scales would tell");
    }
}

static void list_assumptions(const Question *question, const Basis *basis, Scaled *scaled)
{
    list_node_assumptions(question, basis, scaled->assumed);
    if (basis->network.near != NULL) {
        list_network_assumptions(question, basis->network, scaled->assumed);
    }
    if (!isnan(scaled->latency_s)) {
        list_latency_assumptions(question, basis->latency, scaled->assumed);
    }
    for (guint i = 0; i < scaled->sources->len; i++) {
        const Measured *source = scaled->sources->pdata[i];
        g_autofree char *scale = scale_describe(source->scale);
        if (median_of(source, fit_error, 0) > POOR_FIT_ERROR) {
            text_list_add(scaled->assumed, "that the sweep of %s is sound, though its fit is poor",
                          scale);
        }
    }
}

static void list_sources(const Question *question, const Basis *basis, GPtrArray *sources)
{
    const Pair pairs[] = {basis->latency, basis->node, basis->network};
    for (guint i = 0; i < question->measured->len; i++) {
        Measured *measured = question->measured->pdata[i];
        for (size_t j = 0; j < G_N_ELEMENTS(pairs); j++) {
            if (pairs[j].near == measured || pairs[j].far == measured) {
                g_ptr_array_add(sources, measured);
                break;
            }
        }
    }
}

Scaled *scaled_predict(const char *op, const GPtrArray *measured, Scale target)
{
    Scaled *scaled = g_new(Scaled, 1);
    *scaled = (Scaled){NULL, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), NAN,
                       g_array_new(FALSE, FALSE, sizeof(ScaledPoint))};
    Question question = {op, measured, target};
    Basis basis = find_basis(&question);
    if (basis.own.near == NULL || basis.latency.near == NULL) {
        scaled->undetermined = g_strdup_printf(
            "no %ssweep %s; measure this collective on %s",
            find_target(&question) != NULL ? "other " : "",
            target.nodes > 1 ? "crosses the network" : "shows the links within a node alone",
            target.nodes > 1 ? "two nodes or more" : "one node");
        return scaled;
    }
    list_sources(&question, &basis, scaled->sources);
    scaled->latency_s = predict_latency_s(&question, basis.latency);
    add_points(&question, &basis, scaled);
    if (scaled->points->len == 0) {
        scaled->undetermined =
            g_strdup("the sweeps have no sizes in common; measure the same ones");
        scaled->latency_s = NAN;
        return scaled;
    }
    if (scaled->latency_s <
        LATENCY_SHARE_MIN * g_array_index(scaled->points, ScaledPoint, 0).time_s) {
        scaled->latency_s = NAN;
    }
    list_assumptions(&question, &basis, scaled);
    return scaled;
}

void scaled_free(Scaled *scaled)
{
    g_free(scaled->undetermined);
    g_ptr_array_unref(scaled->assumed);
    g_ptr_array_unref(scaled->sources);
    g_array_unref(scaled->points);
    g_free(scaled);
}
