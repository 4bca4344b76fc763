#include "branches.h"

#include "gemmwatch/text.h"
#include "store/ancestry.h"

/* Turns the default branch into the named one, unless that is NULL or one of its own names. */
static Branch *turn_to(Branch *branch, const char *name)
{
    if (branch == NULL || name == NULL || text_list_contains(branch->names, name)) {
        return branch;
    }
    guint position = 0;
    if (g_ptr_array_find_with_equal_func(branch->others, name, g_str_equal, &position)) {
        g_ptr_array_remove_index(branch->others, position);
    }
    g_ptr_array_extend_and_steal(branch->others, branch->names);
    branch->names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(branch->names, g_strdup(name));
    return branch;
}

Branch *branch_of(Db *db, const Run *run, GError **error)
{
    Branch *branch = branch_default(db, run, error);
    return branch != NULL && run_is_on(run, branch->others) ? turn_to(branch, run->branch) : branch;
}

static RunFilter ancestors_of(const Run *run, const GPtrArray *branches)
{
    return (RunFilter){.suite = run->suite != NULL ? run->suite : "",
                       .same_impl_and_device = run,
                       .origin = origin_names[run->origin],
                       .branches = branches};
}

Branch *branch_judging(Db *db, const Run *run, GError **error)
{
    if (run->target_branch != NULL) {
        return turn_to(branch_default(db, run, error), run->target_branch);
    }
    g_autoptr(Branch) branch = branch_of(db, run, error);
    if (branch == NULL || branch->others->len == 0 || run_is_on(run, branch->names)) {
        return g_steal_pointer(&branch);
    }
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    g_ptr_array_extend(any, branch->names, NULL, NULL);
    g_ptr_array_extend(any, branch->others, NULL, NULL);
    RunFilter filter = ancestors_of(run, any);
    RunPosition nearest = {0};
    g_autofree char *left = NULL;
    return ancestry_find_last_measured(db, &filter, &nearest, &left, error)
               ? turn_to(g_steal_pointer(&branch), left)
               : NULL;
}

Branch *branch_asked(Db *db, const Selector *selector, const Run *run, GError **error)
{
    return selector_names_code(selector) || selector_value(selector, TERM_RUN_TEXT, "branch")
               ? branch_judging(db, run, error)
               : branch_default(db, run, error);
}

bool branch_was_merged(Db *db, const Branch *branch, const Run *run, bool *was_merged,
                       GError **error)
{
    *was_merged = false;
    if (run->merge_base == NULL || run_is_on(run, branch->names) ||
        text_list_contains(run->ancestry, run->merge_base)) {
        return true;
    }
    g_autoptr(Run) base = run_at_merge_base(run);
    RunFilter own_line = ancestors_of(run, branch->names);
    RunFilter base_line = ancestors_of(base, branch->names);
    RunPosition own = {0};
    RunPosition merged = {0};
    if (!ancestry_find_last_measured(db, &own_line, &own, NULL, error) ||
        !ancestry_find_last_measured(db, &base_line, &merged, NULL, error)) {
        return false;
    }

    /* A merge base that no run has told of is newer than them all, if it is this branch's. */
    bool is_of_branch = run->target_branch != NULL || text_list_contains(branch->names, "");
    *was_merged = merged.id != 0 ? own.id == 0 || merged.time_us > own.time_us : is_of_branch;
    return true;
}
