/* Which of a baseline's sweeps each sweep is to be compared with. */
#include "gemmwatch/sweep.h"

/* How many parameters one of them leaves unstated, or -1 if they disagree. */
static int difference(const Case *left, const Case *right)
{
    int unstated = 0;
    const Case *both[] = {left, right};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side]->params.count; i++) {
            const Field *field = both[side]->params.items[i];
            const char *other = case_param_or_default(both[!side], field->name);
            if (other != NULL && !g_str_equal(other, field->text)) {
                return -1;
            }
            unstated += other == NULL;
        }
    }
    return g_str_equal(left->op, right->op) ? unstated : -1;
}

static const Sweep *only_closest(const Sweep *sweep, const GPtrArray *others)
{
    const Sweep *closest = NULL;
    int least = G_MAXINT;
    for (guint i = 0; i < others->len; i++) {
        const Sweep *other = others->pdata[i];
        int unstated = difference(&sweep->subject, &other->subject);
        int distance = 2 * unstated + (g_strcmp0(sweep->config, other->config) != 0);
        if (unstated >= 0 && distance <= least) {
            closest = distance < least ? other : NULL;
            least = distance;
        }
    }
    return closest;
}

GPtrArray *sweeps_match(const GPtrArray *sweeps, const GPtrArray *baselines)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < baselines->len; i++) {
        g_hash_table_insert(by_key, ((Sweep *)baselines->pdata[i])->key, baselines->pdata[i]);
    }
    GPtrArray *matches = g_ptr_array_new();
    for (guint i = 0; i < sweeps->len; i++) {
        const Sweep *sweep = sweeps->pdata[i];
        const Sweep *exact = g_hash_table_lookup(by_key, sweep->key);
        g_ptr_array_add(matches, (Sweep *)(exact != NULL ? exact : only_closest(sweep, baselines)));
    }
    return matches;
}
