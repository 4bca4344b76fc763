/* How a member's env and commit differ from those that most of its peers have. */
#include "parts.h"

/* One run for each impl, since two impls may give one name in env different meanings. */
static GPtrArray *newest_of_impl(const GPtrArray *members, const char *impl)
{
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        const GPtrArray *own = ((const Peer *)members->pdata[i])->runs;
        Run *newest = NULL;
        for (guint j = 0; j < own->len; j++) {
            newest = g_strcmp0(((Run *)own->pdata[j])->impl, impl) == 0 ? own->pdata[j] : newest;
        }
        g_ptr_array_add(runs, newest);
    }
    return runs;
}

/* A NULL name is the commit. */
static const char *value_of(const Run *run, const char *name)
{
    return name != NULL ? fields_text(&run->env, name) : run->commit;
}

/* Boyer and Moore's vote. Without a majority, such as among serial numbers, nothing is odd. */
static bool find_majority(const GPtrArray *runs, const char *name, const char **majority)
{
    guint lead = 0;
    for (guint i = 0; i < runs->len; i++) {
        if (runs->pdata[i] != NULL) {
            const char *value = value_of(runs->pdata[i], name);
            *majority = lead == 0 ? value : *majority;
            lead = g_strcmp0(value, *majority) == 0 ? lead + 1 : lead - 1;
        }
    }
    guint agreeing = 0;
    guint count = 0;
    for (guint i = 0; i < runs->len; i++) {
        if (runs->pdata[i] != NULL) {
            agreeing += g_strcmp0(value_of(runs->pdata[i], name), *majority) == 0;
            count++;
        }
    }
    return 2 * agreeing > count;
}

static void add_once(Peer *member, Difference difference)
{
    if (member->differences == NULL) {
        member->differences = g_array_new(FALSE, FALSE, sizeof(Difference));
    }
    for (guint i = 0; i < member->differences->len; i++) {
        if (g_str_equal(g_array_index(member->differences, Difference, i).name, difference.name)) {
            return;
        }
    }
    g_array_append_val(member->differences, difference);
}

static void compare_name(const GPtrArray *members, const GPtrArray *runs, const char *name)
{
    const char *majority = NULL;
    bool has_majority = find_majority(runs, name, &majority);
    for (guint i = 0; has_majority && i < runs->len; i++) {
        if (runs->pdata[i] != NULL && g_strcmp0(value_of(runs->pdata[i], name), majority) != 0) {
            add_once(members->pdata[i], (Difference){name != NULL ? name : "commit",
                                                     value_of(runs->pdata[i], name), majority});
        }
    }
}

static void compare_impl(const GPtrArray *members, const char *impl)
{
    g_autoptr(GPtrArray) runs = newest_of_impl(members, impl);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (size_t j = 0; run != NULL && j < run->env.count; j++) {
            if (g_hash_table_add(seen, run->env.items[j]->name)) {
                compare_name(members, runs, run->env.items[j]->name);
            }
        }
    }
    compare_name(members, runs, NULL);
}

void members_find_differences(const GPtrArray *members)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < members->len; i++) {
        const GPtrArray *runs = ((const Peer *)members->pdata[i])->runs;
        for (guint j = 0; j < runs->len; j++) {
            char *impl = ((const Run *)runs->pdata[j])->impl;
            if (g_hash_table_add(seen, impl != NULL ? impl : "")) {
                compare_impl(members, impl);
            }
        }
    }
}
