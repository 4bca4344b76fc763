/* A mixture of experts' dispatch and combine, under DeepEP's names, with tokens routed at random.
 */
#include "params.h"

#include "gemmwatch/error.h"

#include <math.h>

/* Eight-bit tokens carry a float for each 128 elements. */
#define SCALE_BYTES_PER_ELEMENT (4.0 / 128)
#define INTERNODE_RANKS_PER_NODE 8

static const ParamRule params[] = {
    {"num_tokens", PARAM_POSITIVE, .is_required = true},
    {"hidden", PARAM_POSITIVE, .is_required = true},
    {"num_topk", PARAM_POSITIVE, .is_required = true},
    {"num_topk_groups", .type = PARAM_POSITIVE},
    {"num_experts", .type = PARAM_POSITIVE},
    {"ranks", .type = PARAM_POSITIVE},
    {"dtype", .type = PARAM_DTYPE},
    {"mode", .type = PARAM_CHOICE},
    {0},
};

static bool has_mode(const Case *subject, const char *mode)
{
    return g_strcmp0(fields_text(&subject->params, "mode"), mode) == 0;
}

/* Of one copy of a rank's tokens; NAN if their type is not known. A combine is bf16 unless stated.
 */
static double token_bytes(const Case *subject)
{
    const char *dtype = fields_text(&subject->params, "dtype");
    dtype = dtype == NULL && g_str_equal(subject->op, "ep_combine") ? "bf16" : dtype;
    int bits = dtype_format(dtype).element_bits;
    double element_bytes = bits > 0 ? bits / 8.0 + (bits == 8 ? SCALE_BYTES_PER_ELEMENT : 0) : NAN;
    return fields_number(&subject->params, "num_tokens") *
           fields_number(&subject->params, "hidden") * element_bytes;
}

/*
 * How many copies of a token leave its rank. The low-latency kernels send one for each expert,
 * the internode ones one for each node that holds any of its experts, and others one for each rank.
 */
static double copies_sent(const Case *subject)
{
    double topk = fields_number(&subject->params, "num_topk");
    double peers = fields_number(&subject->params, "ranks");
    double eligible = peers;
    if (has_mode(subject, "internode") && peers > INTERNODE_RANKS_PER_NODE) {
        peers = ceil(peers / INTERNODE_RANKS_PER_NODE);
        eligible = fmin(peers, fields_number(&subject->params, "num_topk_groups"));
    }
    double copies =
        has_mode(subject, "low_latency") ? topk : eligible * (1 - pow(1 - 1 / eligible, topk));
    return copies * (peers - 1) / peers;
}

/* Other metrics time a part, such as the notification. */
static double bus_bytes(const Case *subject)
{
    return g_str_equal(subject->metric, METRIC_TIME) ? token_bytes(subject) * copies_sent(subject)
                                                     : NAN;
}

static bool work(const Case *subject, Work *work, GError **error)
{
    double link_bytes = token_bytes(subject) * copies_sent(subject);
    if (isnan(link_bytes)) {
        return error_invalid(error, "%s needs ranks, and a known dtype", subject->op);
    }
    work->ranks = fields_number(&subject->params, "ranks");
    work->traffic = has_mode(subject, "internode") ? TRAFFIC_ONE_LINK : TRAFFIC_ALL_TO_ALL;
    work->memory_bytes = token_bytes(subject) + link_bytes;
    work->ring = work->tree = (Algorithm){1, link_bytes};
    return true;
}

/* Real routing may favour few ranks, so a token counts once. */
static LeastWork least_work(const Case *subject)
{
    double ranks = fields_number(&subject->params, "ranks");
    double once_bytes = token_bytes(subject) * (ranks - 1) / ranks;
    return (LeastWork){.type = PEAK_NONE,
                       .link_bytes = once_bytes > 0 ? fmin(once_bytes, bus_bytes(subject)) : 0};
}

const OpFamily moe_family = {
    .name = "moe",
    .ops = (const char *const[]){"ep_dispatch", "ep_combine", NULL},
    .params = params,
    .is_lenient = true,
    .bus_bytes = bus_bytes,
    .work = work,
    .least_work = least_work,
};
