/* A bad pair may be either node's fault, their link's, or chance. Retests tell these apart. */
#include "gemmwatch/pairs.h"

enum {
    SICK_BAD_PAIRS_MIN = 4, /* and three quarters of its pairs */
    CLEARED_GOOD_PAIRS_MIN = 3,
};

typedef struct {
    Pair pair; /* with its latest verdict */
    guint test_count;
} Link;

typedef struct {
    guint good_count;
    guint bad_count;
    bool is_sick;
    bool is_accused; /* by a bad pair that no sick node explains */
    bool is_taken;   /* in the round that is being made */
} Node;

typedef struct {
    guint node_count;
    Node *nodes;
    GHashTable *by_ends; /* Link */
    GPtrArray *links;    /* the same, borrowed, as first tested */
    GArray *round;
} Retesting;

static guint link_hash(gconstpointer data)
{
    const Pair *pair = &((const Link *)data)->pair;
    return pair->first * 65599 + pair->second;
}

static gboolean link_equal(gconstpointer left, gconstpointer right)
{
    const Pair *one = &((const Link *)left)->pair;
    const Pair *other = &((const Link *)right)->pair;
    return one->first == other->first && one->second == other->second;
}

static Pair pair_of(guint one, guint other)
{
    return (Pair){.first = MIN(one, other), .second = MAX(one, other)};
}

static void gather_links(Retesting *retesting, const GArray *tested)
{
    for (guint i = 0; i < tested->len; i++) {
        Link wanted = {.pair = g_array_index(tested, Pair, i)};
        Link *link = g_hash_table_lookup(retesting->by_ends, &wanted);
        if (link == NULL) {
            link = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(retesting->by_ends, link);
            g_ptr_array_add(retesting->links, link);
        }
        link->pair.verdict =
            wanted.pair.verdict != PAIR_UNJUDGED ? wanted.pair.verdict : link->pair.verdict;
        link->test_count++;
    }
}

static bool is_unexplained(const Retesting *retesting, const Pair *pair)
{
    return pair->verdict == PAIR_BAD && !retesting->nodes[pair->first].is_sick &&
           !retesting->nodes[pair->second].is_sick;
}

static void weigh_nodes(Retesting *retesting)
{
    Node *nodes = retesting->nodes;
    for (guint i = 0; i < retesting->links->len; i++) {
        const Pair *pair = &((const Link *)retesting->links->pdata[i])->pair;
        nodes[pair->first].good_count += pair->verdict == PAIR_GOOD;
        nodes[pair->second].good_count += pair->verdict == PAIR_GOOD;
        nodes[pair->first].bad_count += pair->verdict == PAIR_BAD;
        nodes[pair->second].bad_count += pair->verdict == PAIR_BAD;
    }
    for (guint i = 0; i < retesting->node_count; i++) {
        nodes[i].is_sick = nodes[i].bad_count >= SICK_BAD_PAIRS_MIN &&
                           nodes[i].bad_count >= 3 * nodes[i].good_count;
    }
    for (guint i = 0; i < retesting->links->len; i++) {
        const Pair *pair = &((const Link *)retesting->links->pdata[i])->pair;
        nodes[pair->first].is_accused |= is_unexplained(retesting, pair);
        nodes[pair->second].is_accused |= is_unexplained(retesting, pair);
    }
}

/* A node that has met only sick ones, or none, has not been seen to work either. */
static bool is_suspect(const Node *node)
{
    guint wanted_count = node->is_accused ? CLEARED_GOOD_PAIRS_MIN : 1;
    return !node->is_sick && node->good_count < wanted_count;
}

/* Higher is better: a test against a suspect says little about either. 0 is of no use. */
static int worth_as_partner(const Retesting *retesting, guint suspect, guint partner)
{
    const Node *node = &retesting->nodes[partner];
    if (node->is_taken || node->is_sick ||
        g_hash_table_contains(retesting->by_ends, &(Link){.pair = pair_of(suspect, partner)})) {
        return 0;
    }
    return 1 + (node->good_count > 0) + (node->good_count > 0 && !node->is_accused);
}

static void add_pair(Retesting *retesting, Pair pair)
{
    retesting->nodes[pair.first].is_taken = true;
    retesting->nodes[pair.second].is_taken = true;
    g_array_append_val(retesting->round, pair);
}

static void find_partner(Retesting *retesting, guint suspect)
{
    enum {
        BEST_WORTH = 3
    };
    int best_worth = 0;
    guint best = suspect;
    for (guint step = 1; step < retesting->node_count && best_worth < BEST_WORTH; step++) {
        guint partner = (suspect + step) % retesting->node_count;
        int worth = worth_as_partner(retesting, suspect, partner);
        best = worth > best_worth ? partner : best;
        best_worth = MAX(worth, best_worth);
    }
    if (best_worth > 0) {
        add_pair(retesting, pair_of(suspect, best));
    }
}

/* Once both of its ends are cleared, only the link is left, or chance. */
static void repeat_links(Retesting *retesting, bool of_suspects)
{
    for (guint i = 0; i < retesting->links->len; i++) {
        const Link *link = retesting->links->pdata[i];
        const Node *first = &retesting->nodes[link->pair.first];
        const Node *second = &retesting->nodes[link->pair.second];
        if (link->test_count == 1 && is_unexplained(retesting, &link->pair) && !first->is_taken &&
            !second->is_taken && (of_suspects || (!is_suspect(first) && !is_suspect(second)))) {
            add_pair(retesting, pair_of(link->pair.first, link->pair.second));
        }
    }
}

GArray *pair_retests(guint node_count, const GArray *tested)
{
    g_autofree Node *nodes = g_new0(Node, node_count);
    g_autoptr(GHashTable) by_ends = g_hash_table_new_full(link_hash, link_equal, g_free, NULL);
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    Retesting retesting = {node_count, nodes, by_ends, links,
                           g_array_new(FALSE, FALSE, sizeof(Pair))};
    gather_links(&retesting, tested);
    weigh_nodes(&retesting);
    repeat_links(&retesting, false);
    for (guint i = 0; i < node_count; i++) {
        if (is_suspect(&nodes[i]) && !nodes[i].is_taken) {
            find_partner(&retesting, i);
        }
    }

    /* In a small fleet, a suspect may have met every other node already. */
    repeat_links(&retesting, true);
    return retesting.round;
}
