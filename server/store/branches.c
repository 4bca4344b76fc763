#include "branches.h"

Branch *branch_new(void)
{
    Branch *branch = g_new(Branch, 1);
    branch->names = g_ptr_array_new_with_free_func(g_free);
    branch->others = g_ptr_array_new_with_free_func(g_free);
    return branch;
}

void branch_free(Branch *branch)
{
    g_ptr_array_unref(branch->names);
    g_ptr_array_unref(branch->others);
    g_free(branch);
}

Branch *branch_default(Db *db, const Run *run, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_name(&params, run->suite);
    db_bind_name(&params, run->impl);
    g_autoptr(DbRows) rows = db_query(db, "branch_list", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    Branch *branch = branch_new();
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(db_bool(row, "is_default") ? branch->names : branch->others,
                        g_strdup(db_text(row, "name")));
    }
    g_ptr_array_add(branch->names, g_strdup(""));
    return branch;
}

GPtrArray *branches_list_defaults(Db *db, const char *suite, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, suite);
    g_autoptr(DbRows) rows = db_query(db, "branch_defaults", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(names, g_strdup(db_text(row, "name")));
    }
    g_ptr_array_add(names, g_strdup(""));
    return names;
}
