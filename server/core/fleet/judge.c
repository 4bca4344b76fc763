/* A fleet's judgement from start to end. */
#include "parts.h"

#include "gemmwatch/text.h"

#include <math.h>

enum {
    NAMES_IN_WARNING = 3
};

static void slow_node_clear(gpointer data)
{
    g_free(((SlowNode *)data)->reason);
}

static void unread_clear(gpointer data)
{
    g_free(((UnreadFile *)data)->file);
    g_free(((UnreadFile *)data)->reason);
}

static GPtrArray *names_of_nodes(const GPtrArray *runs)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->nodes->len < 2 && run->node != NULL && g_hash_table_add(seen, run->node)) {
            g_ptr_array_add(names, run->node);
        }
        for (guint j = 0; run->nodes->len <= 2 && j < run->nodes->len; j++) {
            if (g_hash_table_add(seen, run->nodes->pdata[j])) {
                g_ptr_array_add(names, run->nodes->pdata[j]);
            }
        }
    }
    names_sort(names);
    return names;
}

static PeerGroup judge_peers(const Fleet *fleet, const Device *profile, bool takes_pairs)
{
    PeerGroup peers = peers_gather(fleet, profile, takes_pairs);
    if (!takes_pairs) {
        kinds_judge(&peers, profile);
    }
    sweeps_gather(&peers, takes_pairs);
    sweeps_judge(&peers, profile, takes_pairs);
    members_find_differences(peers.members);
    peers_conclude(&peers);
    return peers;
}

static guint64 count_unmeasured_pairs(const Fleet *fleet)
{
    g_autofree bool *is_paired = g_new0(bool, fleet->names->len + 1);
    guint64 node_count = 0;
    guint64 pair_count = 0;
    for (guint i = 0; i < fleet->pairs.members->len; i++) {
        const guint *ends = ((const Peer *)fleet->pairs.members->pdata[i])->ends;
        pair_count += ends[0] != ends[1];
        for (int side = 0; side < 2; side++) {
            node_count += !is_paired[ends[side]];
            is_paired[ends[side]] = true;
        }
    }
    return node_count > 0 ? node_count * (node_count - 1) / 2 - pair_count : 0;
}

/* A run on many nodes has no peers, but its failure is still news. */
static void add_wide_runs(Fleet *fleet)
{
    guint count = 0;
    for (guint i = 0; i < fleet->runs->len; i++) {
        const Run *run = fleet->runs->pdata[i];
        if (run->nodes->len <= 2) {
            continue;
        }
        count++;
        Peer whole = {0};
        failures_update(fleet->figures, &whole, run);
        g_autoptr(GArray) failures = whole.failures;
        if (failures != NULL) {
            Fault *fault = fault_add(fleet, FAULT_UNEXPLAINED);
            g_ptr_array_extend(fault->nodes, run->nodes, NULL, NULL);
            names_sort(fault->nodes);
            g_autofree char *hosts = host_list_of(fault->nodes);
            g_autofree char *what = failure_describe(&g_array_index(failures, Failure, 0));
            fault->summary = g_strdup_printf("a run on %s failed: %s", hosts, what);
            fault->test = g_strdup("Run those nodes in pairs.");
            fleet->wide_failure_count++;
        }
    }
    if (count > 0) {
        text_list_add(fleet->warnings,
                      "the speed of %u run%s on more than two nodes was not judged", count,
                      text_plural(count));
    }
}

/* No job can use a link that has lost an end. The node on most bad links goes first. */
static void choose_excluded(Fleet *fleet)
{
    g_ptr_array_extend(fleet->exclude, fleet->drain, NULL, NULL);
    g_autoptr(GHashTable) excluded = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) link_counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < fleet->drain->len; i++) {
        g_hash_table_add(excluded, fleet->drain->pdata[i]);
    }
    for (guint i = 0; i < fleet->faults->len; i++) {
        const Fault *fault = fleet->faults->pdata[i];
        for (guint j = 0; fault->kind == FAULT_LINK && j < 2; j++) {
            guint count =
                GPOINTER_TO_UINT(g_hash_table_lookup(link_counts, fault->nodes->pdata[j]));
            g_hash_table_insert(link_counts, fault->nodes->pdata[j], GUINT_TO_POINTER(count + 1));
        }
        bool is_suspect = fault->kind == FAULT_NODE || fault->kind == FAULT_NIC;
        if (is_suspect && g_hash_table_add(excluded, fault->nodes->pdata[0])) {
            g_ptr_array_add(fleet->exclude, fault->nodes->pdata[0]);
        }
    }
    for (guint i = 0; i < fleet->faults->len; i++) {
        const Fault *fault = fleet->faults->pdata[i];
        gpointer *ends = fault->nodes->pdata;
        if (fault->kind != FAULT_LINK || g_hash_table_contains(excluded, ends[0]) ||
            g_hash_table_contains(excluded, ends[1])) {
            continue;
        }
        bool takes_second = GPOINTER_TO_UINT(g_hash_table_lookup(link_counts, ends[1])) >
                            GPOINTER_TO_UINT(g_hash_table_lookup(link_counts, ends[0]));

        /* Where either node may be the sick one, both stay out. */
        for (int side = 0; side < 2; side++) {
            if (side == takes_second || !fault->is_certain) {
                g_hash_table_add(excluded, ends[side]);
                g_ptr_array_add(fleet->exclude, ends[side]);
            }
        }
    }
    names_sort(fleet->drain);
    names_sort(fleet->exclude);
}

static void warn_of_mixed_methods(Fleet *fleet)
{
    g_autoptr(GHashTable) by_impl = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < fleet->runs->len; i++) {
        Run *run = fleet->runs->pdata[i];
        char *impl = run->impl != NULL ? run->impl : "";
        const Run *other = g_hash_table_lookup(by_impl, impl);
        if (other != NULL && !runs_share_a_method(run, other)) {
            text_list_add(fleet->warnings,
                          "the runs were not all measured by one method; each method is "
                          "judged apart, and only if %d nodes, devices or pairs used it",
                          FLEET_MIN_MEMBERS);
            return;
        }
        g_hash_table_insert(by_impl, impl, run);
    }
}

static bool has_recovered(G_GNUC_UNUSED const PeerGroup *peers, const Peer *member)
{
    return member->has_recovered && member->health != HEALTH_FAILED;
}

static bool may_have_recovered(G_GNUC_UNUSED const PeerGroup *peers, const Peer *member)
{
    return member->has_unordered_runs && member->health >= HEALTH_SLOW;
}

/* A log that breaks off between two tests looks whole. */
static bool lacks_usual_sweep(const PeerGroup *peers, const Peer *member)
{
    for (guint i = 0; member->health == HEALTH_HEALTHY && i < peers->sweeps->len; i++) {
        const FleetSweep *sweep = peers->sweeps->pdata[i];
        if (sweep->states[member->position] == HEALTH_NOT_MEASURED &&
            2 * sweep->counts[HEALTH_NOT_MEASURED] < peers->members->len) {
            return true;
        }
    }
    return false;
}

static void warn_of_members(Fleet *fleet, bool (*applies)(const PeerGroup *, const Peer *),
                            const char *what)
{
    const PeerGroup *groups[] = {&fleet->nodes, &fleet->pairs};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint count = 0;
    for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) {
        for (guint i = 0; i < groups[group]->members->len; i++) {
            const Peer *member = groups[group]->members->pdata[i];
            if (applies(groups[group], member) && count++ < NAMES_IN_WARNING) {
                g_ptr_array_add(names, member->name);
            }
        }
    }
    if (count > 0) {
        g_autofree char *list = text_list_join(names, ", ");
        text_list_add(fleet->warnings, "%u %s: %s%s", count, what, list,
                      count > names->len ? " and others" : "");
    }
}

Fleet *fleet_judge(FleetFigures *figures, GPtrArray *runs, const Device *profile)
{
    Fleet *fleet = g_new0(Fleet, 1);
    *fleet = (Fleet){.figures = figures,
                     .runs = g_ptr_array_ref(runs),
                     .names = names_of_nodes(runs),
                     .slow_nodes = g_array_new(FALSE, FALSE, sizeof(SlowNode)),
                     .faults = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free),
                     .drain = g_ptr_array_new(),
                     .exclude = g_ptr_array_new(),
                     .warnings = g_ptr_array_new_with_free_func(g_free),
                     .devices = g_ptr_array_new_with_free_func(g_free),
                     .unread = g_array_new(FALSE, FALSE, sizeof(UnreadFile))};
    g_array_set_clear_func(fleet->slow_nodes, slow_node_clear);
    g_array_set_clear_func(fleet->unread, unread_clear);
    fleet->nodes = judge_peers(fleet, profile, false);
    fleet->pairs = judge_peers(fleet, profile, true);
    fleet->unmeasured_pair_count = count_unmeasured_pairs(fleet);
    fleet_blame_members(fleet);
    fleet_explain_pairs(fleet);
    if (fleet->nodes.cases->len + fleet->pairs.cases->len == 0) {
        text_list_add(fleet->warnings,
                      "nothing was judged against its peers: that takes a case that %d nodes, "
                      "devices or pairs ran",
                      FLEET_MIN_MEMBERS);
    }
    add_wide_runs(fleet);
    choose_excluded(fleet);
    warn_of_mixed_methods(fleet);
    warn_of_members(fleet, has_recovered, "failed before, but not in a later run");
    warn_of_members(fleet, may_have_recovered,
                    "ran a test more than once, and no time says which run is the latest, so the "
                    "worst counts (leave out the logs from before a repair)");
    warn_of_members(fleet, lacks_usual_sweep, "had no figures for a sweep that most others ran");
    return fleet;
}

Health fleet_health(const Fleet *fleet)
{
    bool has_unseen =
        fleet->has_unseen_runs || fleet->nodes.members->len + fleet->pairs.members->len == 0;
    for (guint i = 0; i < fleet->unread->len; i++) {
        has_unseen |= g_array_index(fleet->unread, UnreadFile, i).may_be_result;
    }
    Health worst = has_unseen ? HEALTH_NOT_JUDGED : HEALTH_HEALTHY;
    for (Health health = worst; health < HEALTH_COUNT; health++) {
        worst = fleet->nodes.counts[health] + fleet->pairs.counts[health] > 0 ? health : worst;
    }
    return fleet->wide_failure_count > 0 ? HEALTH_FAILED : worst;
}

const char *fleet_gate(const Fleet *fleet)
{
    Health health = fleet_health(fleet);
    if (health >= HEALTH_SLOW) {
        return "fail";
    }
    return health == HEALTH_HEALTHY ? "pass" : "inconclusive";
}

void fleet_free(Fleet *fleet)
{
    g_array_unref(fleet->slow_nodes);
    g_ptr_array_unref(fleet->faults);
    g_ptr_array_unref(fleet->drain);
    g_ptr_array_unref(fleet->exclude);
    peers_clear(&fleet->nodes);
    peers_clear(&fleet->pairs);
    g_ptr_array_unref(fleet->names);
    g_free(fleet->groups);
    g_ptr_array_unref(fleet->runs);
    fleet_figures_free(fleet->figures);
    g_free(fleet->device);
    g_ptr_array_unref(fleet->devices);
    g_ptr_array_unref(fleet->warnings);
    g_array_unref(fleet->unread);
    g_free(fleet);
}
