#include "branches.h"

static GPtrArray *find_names(Db *db, const char *statement, const DbParams *params, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, statement, params, error);
    GPtrArray *names = rows != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(names, g_strdup(db_text(row, "name")));
    }
    return names;
}

GPtrArray *branches_list(Db *db, const Run *run, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_name(&params, run->suite);
    db_bind_name(&params, run->impl);
    return find_names(db, "branch_list", &params, error);
}

GPtrArray *branches_list_defaults(Db *db, const char *suite, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, suite);
    GPtrArray *names = find_names(db, "branch_defaults", &params, error);
    if (names != NULL) {
        g_ptr_array_add(names, g_strdup(""));
    }
    return names;
}
