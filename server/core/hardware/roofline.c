/* The best time that a device's peaks allow. */
#include "gemmwatch/roofline.h"

#include <math.h>

static double level_bytes_per_s(const Device *device, const Work *work)
{
    return quantity_value(&device->grid[work->level].bandwidth) * work->link_share;
}

/*
 * Between nodes, rings run side by side, one through the link of each of a node's ranks, until the
 * links within the node are full. An alltoall only keeps its own node's share off the network.
 */
static double bus_limit_bytes_per_s(const Device *device, const Case *subject, guint node_count,
                                    const Work *work)
{
    double link = level_bytes_per_s(device, work);
    double ranks = work->ranks;
    double node_size = fmax(1, (double)device->grid[LEVEL_CARDS].size) *
                       fmax(1, (double)device->grid[LEVEL_DIES].size);
    double local_ranks = ceil(ranks / fmax(node_count, ceil(ranks / node_size)));
    if (work->level != LEVEL_NODES || isnan(link) || !(local_ranks > 1) ||
        work->traffic == TRAFFIC_ONE_LINK) {
        return link;
    }
    if (work->traffic == TRAFFIC_ALL_TO_ALL) {
        /* Where one fabric joins cards and nodes, as in an NVL72, both shares use one link. */
        bool is_one_fabric = device->grid[LEVEL_DIES].size == 0 &&
                             link == quantity_value(&device->grid[LEVEL_CARDS].bandwidth);
        return is_one_fabric ? link : link * (ranks - 1) / (ranks - local_ranks);
    }
    g_auto(Case) local = case_copy(subject);
    fields_set_number(&local.params, "ranks", local_ranks);
    Work within = {0};
    return work_of(device, &local, 0, &within, NULL)
               ? fmin(link * local_ranks, level_bytes_per_s(device, &within))
               : link;
}

Roofline roofline_of(const Device *device, const Case *subject, guint node_count)
{
    Roofline none = {BOUND_NONE, NAN, NAN, NAN, NAN};
    Work work = {0};
    if (device == NULL || !case_has_family(subject) || !g_str_equal(subject->metric, METRIC_TIME) ||
        !work_of(device, subject, node_count, &work, NULL)) {
        return none;
    }
    Roofline roofline = none;
    if (work.type != PEAK_NONE) {
        double memory_s = work.memory_bytes / quantity_value(&device->memory_bandwidth);
        roofline.peak_per_s = quantity_value(&device->matrix_peaks[work.type]);
        roofline.peak_time_s = work.flop / roofline.peak_per_s;
        roofline.flop_per_byte = work.flop / work.memory_bytes;
        roofline.bound = memory_s > roofline.peak_time_s ? BOUND_MEMORY : BOUND_COMPUTE;
        roofline.time_s = fmax(roofline.peak_time_s, memory_s);
    } else if (work.level != LEVEL_NONE) {
        roofline.peak_per_s = bus_limit_bytes_per_s(device, subject, node_count, &work);
        roofline.time_s = roofline.peak_time_s = work.ring.link_bytes / roofline.peak_per_s;
        roofline.bound = BOUND_LINK;
    }
    return isnan(roofline.peak_time_s) ? none : roofline;
}

const char *roofline_excuse(const Roofline *roofline, const Case *subject, double time_s)
{
    if (!(time_s < roofline->time_s)) {
        return NULL;
    }
    if (roofline->bound == BOUND_LINK) {
        return g_str_equal(subject->op, "all_reduce")
                   ? "above the link's rate, which reduction in the switch or in stages allows"
                   : "above the link's rate, which takes more links than the profile counts";
    }
    if (time_s >= roofline->peak_time_s) {
        return "faster than memory allows, so its operands were in cache";
    }
    return case_param_is(subject, "dtype", "fp32")
               ? "above the fp32 peak, so it probably ran at a lower precision such as tf32"
               : "above the peak, which takes higher clocks than the profile counts, or sparsity";
}
