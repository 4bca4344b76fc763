/* One sweep's pairs as a graph of nodes, and the fewest causes that explain its bad edges. */
#ifndef CORE_FLEET_GRAPH_H
#define CORE_FLEET_GRAPH_H

#include "parts.h"

typedef struct {
    guint other;
    guint8 health; /* healthy, slow or failed */
} Edge;

/* Each edge is there from both of its ends. */
typedef struct {
    guint node_count;
    guint *starts; /* by node, and one more: where its edges start */
    Edge *edges;
    guint pair_count;
    guint bad_count;
} Graph;

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is declared. */
#define FOR_EACH_EDGE(edge, graph, node)                                                           \
    for (const Edge *edge = (graph)->edges + (graph)->starts[node];                                \
         (edge) < (graph)->edges + (graph)->starts[(node) + 1]; (edge)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool edge_is_bad(const Edge *edge)
{
    return edge->health >= HEALTH_SLOW;
}

/* graph.c. A pair that is slow only against the profile's links counts as healthy here. */
Health sweep_health_among_peers(const FleetSweep *sweep, guint member);
Graph graph_of(const PeerGroup *pairs, const FleetSweep *sweep, guint node_count);
void graph_clear(Graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* Disjoint sets of the numbers below `count`. */
guint *sets_new(guint count);
guint sets_find(guint *sets, guint item);
void sets_join(guint *sets, guint first, guint second);

/* groups.c: ways to part the nodes, each a guint for every node. The largest group is 0. */
GPtrArray *graph_propose_groups(const Graph *graph);

/* account.c */
typedef struct {
    const guint *groups;   /* borrowed; NULL if the nodes are not parted */
    Health between_groups; /* how most pairs across them are */
    bool *is_blamed;       /* by node */
    guint left_count;      /* of bad pairs that neither explains */
    guint cause_count;
} Account;

/* `groups` may be NULL. If they are not fast within and slow between, cause_count is G_MAXUINT. */
Account account_of(const Graph *graph, const guint *groups);

/* Whether the groups explain a pair in this state. */
bool account_parts(const Account *account, guint first, guint second, Health health);

#endif
