#include "methods.h"

#include "gate/policy.h"
#include "store/ancestry.h"
#include "store/case_sets.h"

enum {
    RUNS_SEARCHED = 1024
};

static RunFilter on_branch(const Run *run, const Branch *branch)
{
    return (RunFilter){.suite = run->suite != NULL ? run->suite : "",
                       .same_impl_and_device = run,
                       .origin = origin_names[run->origin],
                       .branches = branch->names,
                       .is_clean_only = true,
                       .skips_reruns = true};
}

static GPtrArray *cases_without_history(const GPtrArray *runs, const History *own)
{
    GPtrArray *cases = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const GPtrArray *results = ((const Run *)runs->pdata[i])->results;
        for (guint j = 0; j < results->len; j++) {
            Result *result = results->pdata[j];
            if (result->sample_count > 0 &&
                (own == NULL || history_find_case(own, &result->subject) == NULL)) {
                g_ptr_array_add(cases, &result->subject);
            }
        }
    }
    return cases;
}

/* A case that only another method has measured is no new case, which the gate would let by. */
static bool find_predecessor(Db *db, RunFilter filter, const GPtrArray *cases,
                             const GPtrArray *others, Run **usual, GError **error)
{
    g_autoptr(GPtrArray) sets = case_sets_holding(db, cases, error);
    filter.case_sets = sets;
    for (guint i = 0; sets != NULL && i < others->len && *usual == NULL; i++) {
        filter.same_method = others->pdata[i];
        g_autoptr(GArray) found = runs_find(db, &filter, 1, error);
        if (found == NULL) {
            return false;
        }
        *usual = found->len > 0 ? run_ref(g_array_index(found, RunListing, 0).run) : NULL;
    }
    return sets != NULL;
}

/* The branch's runs by any method, from the end of `own` to where the run left the branch. */
static GArray *find_runs_since(Db *db, const Run *run, const Branch *branch, const History *own,
                               GError **error)
{
    bool was_merged = false;
    if (!branch_was_merged(db, branch, run, &was_merged, error)) {
        return NULL;
    }
    g_autoptr(Run) base = was_merged ? run_at_merge_base(run) : NULL;
    RunFilter filter = on_branch(base != NULL ? base : run, branch);
    RunPosition end = {run->order_us, run->id};
    if (!ancestry_find_last_measured(db, &filter, &end, NULL, error)) {
        return NULL;
    }
    filter.since_us = &((const Run *)own->runs->pdata[own->runs->len - 1])->order_us;
    filter.before = &end;
    return runs_find(db, &filter, RUNS_SEARCHED, error);
}

/* The newest run by another method, if those have measured too many commits that `own` lacks. */
static Run *find_successor(const GArray *listings, const Run *run, const History *own)
{
    guint limit = MIN(own->runs->len, METHOD_MISSED_COMMITS_MAX);
    g_autoptr(GHashTable) commits = g_hash_table_new(g_str_hash, g_str_equal);
    Run *newest = NULL;
    guint count = 0;
    for (guint i = 0; i < listings->len && count <= limit; i++) {
        Run *other = g_array_index(listings, RunListing, i).run;
        if (!runs_share_a_method(other, run) &&
            history_position(own, other->id, other->commit) < 0) {
            newest = newest != NULL ? newest : other;
            count += other->commit == NULL || g_hash_table_add(commits, other->commit);
        }
    }
    return count > limit ? run_ref(newest) : NULL;
}

bool methods_find_usual(Db *db, const GPtrArray *runs, const Branch *branch, const History *own,
                        Run **usual, GError **error)
{
    const Run *run = runs->pdata[0];
    g_autoptr(GPtrArray) cases = cases_without_history(runs, own);

    /* The branch itself may use a method as seldom as it likes. */
    bool may_be_stale = own != NULL && !run_is_on(run, branch->names);
    if (cases->len == 0 && !may_be_stale) {
        return true;
    }
    g_autoptr(GPtrArray) others = runs_by_other_methods(db, run, error);
    if (others == NULL || others->len == 0) {
        return others != NULL;
    }
    RunFilter earlier = on_branch(run, branch);
    earlier.before = &(RunPosition){run->order_us, run->id};
    if (cases->len > 0 && !find_predecessor(db, earlier, cases, others, usual, error)) {
        return false;
    }
    if (*usual != NULL || !may_be_stale) {
        return true;
    }
    g_autoptr(GArray) since = find_runs_since(db, run, branch, own, error);
    *usual = since != NULL ? find_successor(since, run, own) : NULL;
    return since != NULL;
}
