#include "sweeps.h"

#include "gemmwatch/text.h"
#include "runs.h"

#include <inttypes.h>

enum {
    RUNS_SEARCHED = 1000,
    RUNS_LISTED = 100,
    CASE_SETS_OPENED = 50,
    SLOTS_OPENED = 500,
};

/* Maps the id of each of the first case sets to the names of its collectives, which `rows` own. */
static GHashTable *find_collectives(Db *db, const GArray *found, DbRows **rows, GError **error)
{
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < found->len && ids->len < CASE_SETS_OPENED; i++) {
        int64_t *id = &g_array_index(found, RunListing, i).run->case_set_id;
        if (g_hash_table_insert(sets, id, g_ptr_array_new())) {
            text_list_add(ids, "%" PRId64, *id);
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    db_bind_integer(&params, SLOTS_OPENED);
    *rows = db_query(db, "case_set_ops", &params, error);
    if (*rows == NULL) {
        return NULL;
    }
    for (DbRow row = {*rows, 0}; row.position < db_row_count(*rows); row.position++) {
        int64_t id = db_integer(row, "id");
        Case subject = {.op = (char *)db_text(row, "op")};
        if (case_is_collective(&subject)) {
            g_ptr_array_add(g_hash_table_lookup(sets, &id), (char *)subject.op);
        }
    }
    return g_steal_pointer(&sets);
}

cJSON *sweeps_list(Db *db, const char *suite, GError **error)
{
    g_autoptr(GArray) found = runs_find(db, &(RunFilter){.suite = suite}, RUNS_SEARCHED, error);
    g_autoptr(DbRows) rows = NULL;
    g_autoptr(GHashTable) sets = found != NULL ? find_collectives(db, found, &rows, error) : NULL;
    if (sets == NULL) {
        return NULL;
    }
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < found->len && cJSON_GetArraySize(list) < RUNS_LISTED; i++) {
        const Run *run = g_array_index(found, RunListing, i).run;
        const GPtrArray *ops = g_hash_table_lookup(sets, &run->case_set_id);
        if (ops != NULL && ops->len > 0) {
            cJSON *json = run_header_to_json(run);
            json_add_text_list(json, "ops", ops);
            cJSON_AddItemToArray(list, json);
        }
    }
    return list;
}
