/* Collectives: how much data each puts on the bus. */
#include "params.h"

#include "gemmwatch/error.h"

#include <math.h>

static const char *const ops[] = {"all_reduce", "all_gather", "reduce_scatter", "alltoall",
                                  "broadcast",  "reduce",     "sendrecv",       "gather",
                                  "scatter",    NULL};

static const ParamRule params[] = {
    {"bytes", .type = PARAM_NATURAL},
    {"ranks", .type = PARAM_POSITIVE},
    {"dtype", .type = PARAM_DTYPE},
    {"in_place", .type = PARAM_FLAG},
    {"redop", PARAM_CHOICE, .default_text = "sum"},
    {"root", PARAM_NATURAL, .default_text = "0"},
    {0},
};

double collective_bus_factor(const char *op, double ranks)
{
    static const char *const spread_over_ranks[] = {"all_gather", "reduce_scatter", "alltoall",
                                                    "gather",     "scatter",        NULL};
    if (g_str_equal(op, "all_reduce")) {
        return 2 * (ranks - 1) / ranks;
    }
    return g_strv_contains(spread_over_ranks, op) ? (ranks - 1) / ranks : 1;
}

double collective_ring_hops(const char *op, double ranks)
{
    if (g_str_equal(op, "sendrecv")) {
        return 1;
    }
    return (ranks - 1) * (g_str_equal(op, "all_reduce") ? 2 : 1);
}

static double bus_bytes(const Case *subject)
{
    return fields_number(&subject->params, "bytes") *
           collective_bus_factor(subject->op, fields_number(&subject->params, "ranks"));
}

/* No rule covers a collective's out_dtype, so it is compared as it was typed. */
static bool normalise(Case *subject, G_GNUC_UNUSED GError **error)
{
    Fields *own = &subject->params;
    if (g_strcmp0(fields_text(own, "out_dtype"), fields_text(own, "dtype")) == 0) {
        fields_remove(own, "out_dtype");
    }
    return true;
}

static bool work(const Case *subject, Work *work, GError **error)
{
    static const char *const with_one_piece[] = {"all_gather", "reduce_scatter", "gather",
                                                 "scatter", NULL};
    static const char *const with_one_link[] = {"sendrecv", "gather", "scatter", NULL};
    work->has_one_peer = g_str_equal(subject->op, "sendrecv");
    if (g_strv_contains(with_one_link, subject->op)) {
        work->traffic = TRAFFIC_ONE_LINK;
    } else if (g_str_equal(subject->op, "alltoall")) {
        work->traffic = TRAFFIC_ALL_TO_ALL;
    }
    double size_bytes = fields_number(&subject->params, "bytes");
    double ranks = fields_number(&subject->params, "ranks");
    work->ranks = ranks = work->has_one_peer && isnan(ranks) ? 2 : ranks;
    if (isnan(size_bytes + ranks)) {
        return error_invalid(error, "%s needs bytes and ranks", subject->op);
    }
    work->memory_bytes =
        size_bytes + size_bytes / (g_strv_contains(with_one_piece, subject->op) ? ranks : 1);
    if (ranks == 1) {
        return true;
    }
    work->ring = (Algorithm){collective_ring_hops(subject->op, ranks),
                             size_bytes * collective_bus_factor(subject->op, ranks)};
    work->tree = (Algorithm){log2(ranks), work->ring.link_bytes};
    if (g_str_equal(subject->op, "all_reduce")) {
        work->tree = (Algorithm){2 * log2(ranks), 2 * size_bytes};
    }
    return true;
}

/* With reduction in the switch, an all-reduce sends its data only once. */
static LeastWork least_work(const Case *subject)
{
    double size_bytes = fields_number(&subject->params, "bytes");
    double ranks = fields_number(&subject->params, "ranks");
    double share = fmin(1, collective_bus_factor(subject->op, isnan(ranks) ? 2 : ranks));
    return (LeastWork){.type = PEAK_NONE,
                       .link_bytes = ranks == 1 ? 0 : fmax(0, size_bytes * share)};
}

const OpFamily collective_family = {
    .name = "collective",
    .ops = ops,
    .params = params,
    .normalise = normalise,
    .bus_bytes = bus_bytes,
    .work = work,
    .least_work = least_work,
};
