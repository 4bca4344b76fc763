/* Guesses at groups of nodes that are fast within and slow between. account.c judges them. */
#include "graph.h"

#define NO_SIDE 2

enum {
    STARTS_TRIED = 4, /* since a start at or beside a sick node misleads all that follows */
    PASSES_MAX = 16,
};

/* A healthy pair speaks for the other node's side, and a bad one against it. */
static int lead_of_second_side(const Graph *graph, const guint *sides, guint node)
{
    int lead = 0;
    FOR_EACH_EDGE (edge, graph, node) {
        if (sides[edge->other] != NO_SIDE) {
            lead += (sides[edge->other] == 1) != edge_is_bad(edge) ? 1 : -1;
        }
    }
    return lead;
}

static void spread_sides(const Graph *graph, guint start, guint *sides)
{
    g_autofree guint *queue = g_new(guint, graph->node_count);
    g_autofree bool *is_queued = g_new0(bool, graph->node_count);
    guint length = 0;
    for (guint i = 0, next = 0; i < graph->node_count; i++) {
        guint root = (start + i) % graph->node_count;
        if (!is_queued[root]) {
            is_queued[root] = true;
            queue[length++] = root;
        }
        for (; next < length; next++) {
            guint node = queue[next];
            sides[node] = lead_of_second_side(graph, sides, node) > 0;
            FOR_EACH_EDGE (edge, graph, node) {
                if (!is_queued[edge->other]) {
                    is_queued[edge->other] = true;
                    queue[length++] = edge->other;
                }
            }
        }
    }
}

static guint *two_sides(const Graph *graph, guint start)
{
    guint *sides = g_new(guint, graph->node_count);
    for (guint node = 0; node < graph->node_count; node++) {
        sides[node] = NO_SIDE;
    }
    spread_sides(graph, start, sides);
    bool has_moved = true;
    for (int pass = 0; has_moved && pass < PASSES_MAX; pass++) {
        has_moved = false;
        for (guint node = 0; node < graph->node_count; node++) {
            int lead = lead_of_second_side(graph, sides, node);
            has_moved |= lead != 0 && sides[node] != (lead > 0);
            sides[node] = lead != 0 ? lead > 0 : sides[node];
        }
    }
    return sides;
}

/* Any number of groups, where no healthy pair crosses between them. */
static guint *joined_by_healthy(const Graph *graph)
{
    guint *sets = sets_new(graph->node_count);
    for (guint node = 0; node < graph->node_count; node++) {
        FOR_EACH_EDGE (edge, graph, node) {
            if (!edge_is_bad(edge)) {
                sets_join(sets, node, edge->other);
            }
        }
    }
    for (guint node = 0; node < graph->node_count; node++) {
        sets[node] = sets_find(sets, node);
    }
    return sets;
}

static int largest_first(gconstpointer left, gconstpointer right, gpointer data)
{
    const guint *sizes = data;
    guint first = sizes[*(const guint *)left];
    guint second = sizes[*(const guint *)right];
    return (first < second) - (first > second);
}

/* A node alone is no group. It joins the largest, where its bad pairs are left to blame it. */
static guint *number_by_size(const Graph *graph, guint *labels)
{
    guint count = graph->node_count;
    g_autofree guint *sizes = g_new0(guint, count + 2);
    g_autofree guint *numbers = g_new0(guint, count + 2);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint node = 0; node < count; node++) {
        bool has_pairs = graph->starts[node + 1] > graph->starts[node];
        if (has_pairs && sizes[labels[node]]++ == 0) {
            g_array_append_val(order, labels[node]);
        }
    }
    g_array_sort_with_data(order, largest_first, sizes);
    for (guint i = 0; i < order->len; i++) {
        guint label = g_array_index(order, guint, i);
        numbers[label] = sizes[label] > 1 ? i : 0;
    }
    for (guint node = 0; node < count; node++) {
        labels[node] = graph->starts[node + 1] > graph->starts[node] ? numbers[labels[node]] : 0;
    }
    return labels;
}

GPtrArray *graph_propose_groups(const Graph *graph)
{
    GPtrArray *proposals = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < STARTS_TRIED; i++) {
        guint start = i * graph->node_count / STARTS_TRIED;
        g_ptr_array_add(proposals, number_by_size(graph, two_sides(graph, start)));
    }
    g_ptr_array_add(proposals, number_by_size(graph, joined_by_healthy(graph)));
    return proposals;
}
