/* How much data each collective puts on the bus. */
#include "gemmwatch/case.h"

#include <math.h>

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

double case_bus_bytes(const Case *subject)
{
    if (case_family(subject) != OP_COLLECTIVE) {
        return NAN;
    }
    return fields_number(&subject->params, "bytes") *
           collective_bus_factor(subject->op, fields_number(&subject->params, "ranks"));
}
