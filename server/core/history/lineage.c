#include "gemmwatch/lineage.h"

#include "gemmwatch/commit.h"

typedef struct {
    char *ancestor;
    int64_t first_us;
} Commit;

struct Lineage {
    GHashTable *commits; /* by name */
    bool knows_ancestry;
};

static void commit_free(gpointer data)
{
    g_free(((Commit *)data)->ancestor);
    g_free(data);
}

Lineage *lineage_new(void)
{
    Lineage *lineage = g_new0(Lineage, 1);
    lineage->commits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, commit_free);
    return lineage;
}

void lineage_free(Lineage *lineage)
{
    g_hash_table_unref(lineage->commits);
    g_free(lineage);
}

void lineage_add(Lineage *lineage, const char *commit, const char *ancestor, int64_t first_us)
{
    Commit entry = {g_strdup(ancestor), first_us};
    g_hash_table_insert(lineage->commits, g_strdup(commit), g_memdup2(&entry, sizeof entry));
    lineage->knows_ancestry |= ancestor != NULL;
}

static Commit find_commit(const Lineage *lineage, const char *name)
{
    const Commit *commit = name != NULL ? g_hash_table_lookup(lineage->commits, name) : NULL;
    return commit != NULL ? *commit : (Commit){NULL, INT64_MAX};
}

static int by_first_run(gconstpointer left, gconstpointer right, gpointer lineage)
{
    const Run *first = *(Run *const *)left;
    const Run *second = *(Run *const *)right;
    int64_t keys[][2] = {{MIN(first->order_us, find_commit(lineage, first->commit).first_us),
                          MIN(second->order_us, find_commit(lineage, second->commit).first_us)},
                         {first->order_us, second->order_us},
                         {first->id, second->id}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

/* Maps each commit to its runs, which stay in their order. */
static GHashTable *group_by_commit(const GPtrArray *runs)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->commit == NULL) {
            continue;
        }
        if (!g_hash_table_contains(groups, run->commit)) {
            g_hash_table_insert(groups, run->commit, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(groups, run->commit), run);
    }
    return groups;
}

/* A commit leaves `unplaced` before its ancestors are sought, so a loop in them ends here. */
static void place_commit(const Lineage *lineage, const char *commit, GHashTable *unplaced,
                         GPtrArray *ordered)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    gpointer group = NULL;
    while (commit != NULL && g_hash_table_steal_extended(unplaced, commit, NULL, &group)) {
        g_ptr_array_add(line, group);
        commit = find_commit(lineage, commit).ancestor;
    }
    for (guint i = line->len; i-- > 0;) {
        g_ptr_array_extend(ordered, line->pdata[i], NULL, NULL);
    }
}

void lineage_sort(const Lineage *lineage, GPtrArray *runs)
{
    g_ptr_array_sort_with_data(runs, by_first_run, (Lineage *)lineage);
    g_autoptr(GHashTable) unplaced = group_by_commit(runs);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->commit == NULL) {
            g_ptr_array_add(ordered, run);
        }
        place_commit(lineage, run->commit, unplaced, ordered);
    }
    for (guint i = 0; i < runs->len; i++) {
        runs->pdata[i] = ordered->pdata[i];
    }
}

/* The set of a commit and its ancestors, borrowed. */
static GHashTable *line_from(const Lineage *lineage, const char *commit)
{
    GHashTable *line = g_hash_table_new(g_str_hash, g_str_equal);
    while (commit != NULL && g_hash_table_add(line, (char *)commit)) {
        commit = find_commit(lineage, commit).ancestor;
    }
    return line;
}

void lineage_keep_ancestors(const Lineage *lineage, GPtrArray *runs, const Run *descendant)
{
    g_autoptr(GHashTable) line =
        line_from(lineage, find_commit(lineage, descendant->commit).ancestor);
    for (guint i = runs->len; i-- > 0;) {
        const char *commit = ((const Run *)runs->pdata[i])->commit;
        if (commit == NULL || !g_hash_table_contains(line, commit)) {
            g_ptr_array_remove_index(runs, i);
        }
    }
}

bool lineage_has_ancestor(const Lineage *lineage, const Run *run)
{
    return find_commit(lineage, run->commit).ancestor != NULL;
}

/* Commits that grew from the same ancestors, but do not lead to this one, are other code. */
static void drop_side_branches(const Lineage *lineage, GPtrArray *runs, const char *commit)
{
    g_autoptr(GHashTable) line = line_from(lineage, commit);
    g_autoptr(GHashTable) aside = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        const char *ancestor = find_commit(lineage, run->commit).ancestor;
        if (ancestor != NULL && !g_hash_table_contains(line, run->commit) &&
            (g_hash_table_contains(line, ancestor) || g_hash_table_contains(aside, ancestor))) {
            g_hash_table_add(aside, run->commit);
        } else {
            runs->pdata[kept++] = run;
        }
    }
    g_ptr_array_set_size(runs, (gint)kept);
}

bool lineage_keep_earlier(const Lineage *lineage, GPtrArray *runs, const Run *candidate,
                          bool takes_own_commit)
{
    guint own_position = 0;
    while (((const Run *)runs->pdata[own_position])->id != candidate->id) {
        own_position++;
    }
    const char *own_commit = ((const Run *)runs->pdata[own_position])->commit;
    const char *ancestor = find_commit(lineage, own_commit).ancestor;
    guint after_ancestor = 0;
    guint own_start = own_position;
    for (guint position = 0; position < own_position; position++) {
        const char *commit = ((const Run *)runs->pdata[position])->commit;
        if (commit != NULL && commit_is_same(commit, ancestor)) {
            after_ancestor = position + 1;
        } else if (commit != NULL && commit_is_same(commit, own_commit)) {
            own_start = MIN(own_start, position);
        }
    }
    bool follows_own_commit = own_start < own_position;
    guint count = after_ancestor > 0 ? after_ancestor : own_start;
    g_ptr_array_set_size(runs,
                         (gint)(takes_own_commit && follows_own_commit ? own_position : count));
    drop_side_branches(lineage, runs, own_commit);
    return !lineage->knows_ancestry || after_ancestor > 0 || follows_own_commit;
}

bool runs_are_one_measurement(const Run *run, const Run *other)
{
    const char *key = run->rerun_of != NULL ? run->rerun_of : run->key;
    return key != NULL && (g_strcmp0(other->key, key) == 0 || g_strcmp0(other->rerun_of, key) == 0);
}
