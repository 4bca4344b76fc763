/* From slow or failed nodes and devices, each measured alone, to the nodes that are to blame. */
#include "parts.h"

#include "gemmwatch/text.h"

#include <math.h>

Fault *fault_add(Fleet *fleet, FaultKind kind)
{
    Fault *fault = g_new0(Fault, 1);
    *fault = (Fault){.kind = kind,
                     .nodes = g_ptr_array_new(),
                     .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                     .sweeps = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_add(fleet->faults, fault);
    return fault;
}

void fault_free(Fault *fault)
{
    g_ptr_array_unref(fault->nodes);
    g_ptr_array_unref(fault->groups);
    g_array_unref(fault->sweeps);
    g_free(fault->summary);
    g_free(fault->test);
    g_free(fault);
}

static SlowNode *find_named(const Fleet *fleet, const char *node)
{
    for (guint i = 0; i < fleet->slow_nodes->len; i++) {
        SlowNode *slow = &g_array_index(fleet->slow_nodes, SlowNode, i);
        if (slow->node == node && slow->device_index == DEVICE_INDEX_NONE) {
            return slow;
        }
    }
    return NULL;
}

void fleet_name_slow(Fleet *fleet, const char *node, const char *reason)
{
    SlowNode *named = find_named(fleet, node);
    if (named != NULL) {
        g_autofree char *first = named->reason;
        named->reason = g_strconcat(first, "; and ", reason, NULL);
    } else {
        SlowNode slow = {node, DEVICE_INDEX_NONE, g_strdup(reason)};
        g_array_append_val(fleet->slow_nodes, slow);
    }
}

/* How many devices of the node were judged, if all of them are slow; else 0. */
static guint count_if_all_slow(const Fleet *fleet, guint node)
{
    guint count = 0;
    for (guint i = 0; i < fleet->nodes.members->len; i++) {
        const Peer *member = fleet->nodes.members->pdata[i];
        if (member->ends[0] == node && member_run(member)->device_index != DEVICE_INDEX_NONE &&
            !isnan(member->score)) {
            if (!member->is_slow) {
                return 0;
            }
            count++;
        }
    }
    return count;
}

static Fault *add_node_fault(Fleet *fleet, const Peer *member, bool is_certain)
{
    Fault *fault = fault_add(fleet, FAULT_NODE);
    fault->is_certain = is_certain;
    g_ptr_array_add(fault->nodes, fleet->names->pdata[member->ends[0]]);
    if (is_certain) {
        g_ptr_array_add(fleet->drain, fault->nodes->pdata[0]);
    }
    return fault;
}

/* A member that is slow only against the profile's links has no cases that show it. */
static void blame_slow(Fleet *fleet, const Peer *member)
{
    const char *node = fleet->names->pdata[member->ends[0]];
    if (length_of(member->evidence) == 0 || find_named(fleet, node) != NULL) {
        return;
    }
    guint device_count = count_if_all_slow(fleet, member->ends[0]);
    SlowNode slow = {node, device_count > 1 ? DEVICE_INDEX_NONE : member_run(member)->device_index,
                     device_count > 1 ? g_strdup_printf("all %u devices are slow; the worst is %s",
                                                        device_count, member->reason)
                                      : g_strdup(member->reason)};
    g_array_append_val(fleet->slow_nodes, slow);
    Fault *fault = add_node_fault(fleet, member, true);
    fault->member = member;
    fault->summary = g_strdup_printf("%s: %s", device_count > 1 ? node : member->name, slow.reason);
    fault->test = g_strdup("Run it again while it is idle, and read its clocks, power limit and "
                           "temperature.");
}

/* How many members failed each case. */
static GHashTable *count_failures(const PeerGroup *peers)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < peers->members->len; i++) {
        const Peer *member = peers->members->pdata[i];
        for (guint j = 0; j < length_of(member->failures); j++) {
            Series *series = (Series *)g_array_index(member->failures, Failure, j).series;
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, series));
            g_hash_table_insert(counts, series, GUINT_TO_POINTER(count + 1));
        }
    }
    return counts;
}

/* A case that most members fail is the software's fault. */
static const Failure *find_own_failure(const PeerGroup *peers, const Peer *member,
                                       GHashTable *counts)
{
    for (guint i = 0; i < length_of(member->failures); i++) {
        const Failure *failure = &g_array_index(member->failures, Failure, i);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, failure->series));
        if (count < FLEET_MIN_MEMBERS || 2 * count <= peers->members->len) {
            return failure;
        }
    }
    return NULL;
}

/* The one node that a broken log names may only have been the first to complain. */
static void blame_failed(Fleet *fleet, const Peer *member, const Failure *failure)
{
    bool ran_alone = failure->run->node != NULL;
    const PeerGroup *peers = &fleet->nodes;
    Fault *fault = add_node_fault(fleet, member,
                                  ran_alone && peers->counts[HEALTH_FAILED] < peers->members->len);
    g_autofree char *what = failure_describe(failure);
    fault->summary = g_strdup_printf("%s: %s", member->name, what);
    fault->test = g_strdup(ran_alone ? "Run it again, and read its kernel log for errors of the "
                                       "device."
                                     : "Run the test again: its log names no other node.");
}

static void add_shared_failure(Fleet *fleet, const Failure *example, guint count)
{
    Fault *fault = fault_add(fleet, FAULT_FLEET);
    g_autofree char *what = failure_describe(example);
    fault->summary = g_strdup_printf("%u of %u nodes or devices fail alike, as in %s", count,
                                     fleet->nodes.members->len, what);
    fault->test = g_strdup("Run an earlier commit or library on one of them: the software is "
                           "likelier than any node.");
}

static void blame_links(Fleet *fleet, const PeerGroup *peers)
{
    for (guint i = 0; i < peers->sweeps->len; i++) {
        const FleetSweep *sweep = peers->sweeps->pdata[i];
        if (sweep->is_only_slow_for_links == NULL) {
            continue;
        }
        Fault *fault = fault_add(fleet, FAULT_FLEET);
        if (peers == &fleet->pairs) {
            g_array_append_val(fault->sweeps, i);
            fault->pair_count = sweep->counts[HEALTH_SLOW];
        }
        fault->summary = g_strdup_printf(
            "the fleet is slow throughout: even its best %s take %.1f times what the profile's "
            "links allow, in %s",
            peers == &fleet->pairs ? "pairs" : "nodes", exp(sweep->link_score), sweep->name);
        fault->test = g_strdup("Run one with NCCL_DEBUG=INFO and see which transport it takes, and "
                               "check that the profile has the links that the fleet has.");
    }
}

void fleet_blame_members(Fleet *fleet)
{
    blame_links(fleet, &fleet->nodes);
    blame_links(fleet, &fleet->pairs);
    const PeerGroup *peers = &fleet->nodes;
    g_autoptr(GHashTable) counts = count_failures(peers);
    const Failure *shared = NULL;
    guint shared_count = 0;
    for (guint i = 0; i < peers->ranked->len; i++) {
        const Peer *member = peers->ranked->pdata[i];
        const Failure *own = find_own_failure(peers, member, counts);
        if (own != NULL) {
            blame_failed(fleet, member, own);
        } else if (member->health == HEALTH_FAILED) {
            shared = &g_array_index(member->failures, Failure, 0);
            shared_count++;
        }
        if (member->is_slow) {
            blame_slow(fleet, member);
        }
    }
    if (shared != NULL) {
        add_shared_failure(fleet, shared, shared_count);
    }
}
