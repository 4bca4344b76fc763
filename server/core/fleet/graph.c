#include "graph.h"

Health sweep_health_among_peers(const FleetSweep *sweep, guint member)
{
    bool is_like_peers =
        sweep->is_only_slow_for_links != NULL && sweep->is_only_slow_for_links[member];
    return is_like_peers ? HEALTH_HEALTHY : sweep->states[member];
}

static bool is_edge(Health health)
{
    return health == HEALTH_HEALTHY || health >= HEALTH_SLOW;
}

Graph graph_of(const PeerGroup *pairs, const FleetSweep *sweep, guint node_count)
{
    Graph graph = {.node_count = node_count, .starts = g_new0(guint, node_count + 1)};
    for (guint i = 0; i < pairs->members->len; i++) {
        const Peer *pair = pairs->members->pdata[i];
        Health health = sweep_health_among_peers(sweep, i);
        graph.starts[pair->ends[0]] += is_edge(health);
        graph.starts[pair->ends[1]] += is_edge(health);
        graph.pair_count += is_edge(health);
        graph.bad_count += health >= HEALTH_SLOW;
    }

    /* Each start becomes its node's end, and moves back as the edges are filled in. */
    for (guint node = 1; node <= node_count; node++) {
        graph.starts[node] += graph.starts[node - 1];
    }
    graph.edges = g_new0(Edge, 2 * (gsize)graph.pair_count + 1);
    for (guint i = 0; i < pairs->members->len; i++) {
        const Peer *pair = pairs->members->pdata[i];
        Health health = sweep_health_among_peers(sweep, i);
        for (int side = 0; is_edge(health) && side < 2; side++) {
            graph.edges[--graph.starts[pair->ends[side]]] =
                (Edge){pair->ends[!side], (guint8)health};
        }
    }
    return graph;
}

void graph_clear(Graph *graph)
{
    g_free(graph->starts);
    g_free(graph->edges);
}

guint *sets_new(guint count)
{
    guint *sets = g_new0(guint, count + 1);
    for (guint i = 0; i < count; i++) {
        sets[i] = i;
    }
    return sets;
}

guint sets_find(guint *sets, guint item)
{
    while (sets[item] != item) {
        sets[item] = sets[sets[item]];
        item = sets[item];
    }
    return item;
}

void sets_join(guint *sets, guint first, guint second)
{
    first = sets_find(sets, first);
    second = sets_find(sets, second);
    sets[MAX(first, second)] = MIN(first, second);
}
