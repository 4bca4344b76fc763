#include "branches.h"

#include "gemmwatch/text.h"
#include "store/ancestry.h"
#include "store/branches.h"

void branch_free(Branch *branch)
{
    g_ptr_array_unref(branch->names);
    g_ptr_array_unref(branch->others);
    g_free(branch);
}

/* A name that is NULL, or not one of `all`, stands for the default branch. */
static Branch *pick(const GPtrArray *all, const char *name)
{
    Branch *branch = g_new(Branch, 1);
    branch->names = g_ptr_array_new_with_free_func(g_free);
    branch->others = g_ptr_array_new_with_free_func(g_free);
    const char *chosen = name != NULL && text_list_contains(all, name) ? name : all->pdata[0];
    for (guint i = 0; i < all->len; i++) {
        GPtrArray *list = g_str_equal(all->pdata[i], chosen) ? branch->names : branch->others;
        g_ptr_array_add(list, g_strdup(all->pdata[i]));
        if (i == 0) {
            g_ptr_array_add(list, g_strdup(""));
        }
    }
    return branch;
}

static Branch *find(Db *db, const Run *run, const char *name, GError **error)
{
    g_autoptr(GPtrArray) all = branches_list(db, run, error);
    return all != NULL ? pick(all, name) : NULL;
}

Branch *branch_default(Db *db, const Run *run, GError **error)
{
    return find(db, run, NULL, error);
}

Branch *branch_of(Db *db, const Run *run, GError **error)
{
    return find(db, run, run->branch, error);
}

Branch *branch_judging(Db *db, const Run *run, GError **error)
{
    g_autoptr(GPtrArray) all = branches_list(db, run, error);
    const char *name = run->target_branch != NULL ? run->target_branch : run->branch;
    if (all == NULL || all->len == 1 || name == NULL || text_list_contains(all, name)) {
        return all != NULL ? pick(all, name) : NULL;
    }
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    g_ptr_array_extend(any, all, NULL, NULL);
    g_ptr_array_add(any, "");
    RunFilter filter = {.suite = run->suite != NULL ? run->suite : "",
                        .same_impl_and_device = run,
                        .origin = origin_names[run->origin],
                        .branches = any};
    RunPosition nearest = {0};
    g_autofree char *left = NULL;
    return ancestry_find_last_measured(db, &filter, &nearest, &left, error) ? pick(all, left)
                                                                            : NULL;
}

Branch *branch_asked(Db *db, const Selector *selector, const Run *run, GError **error)
{
    return selector_names_code(selector) || selector_value(selector, TERM_RUN_TEXT, "branch")
               ? branch_judging(db, run, error)
               : branch_default(db, run, error);
}
