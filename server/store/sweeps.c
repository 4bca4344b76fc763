#include "sweeps.h"

#include "gemmwatch/text.h"
#include "runs.h"

#include <inttypes.h>

enum {
    RUNS_SEARCHED = 1000,
    RUNS_LISTED = 100,
    CASE_SETS_OPENED = 50,
    RESULTS_OPENED = 500,
};

/* Runs that share a case set share their ops, so the first of each stands for the rest. */
static GHashTable *choose_openers(const GArray *found, GPtrArray *ids)
{
    GHashTable *openers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < found->len && ids->len < CASE_SETS_OPENED; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        if (!g_hash_table_contains(openers, listing->case_set)) {
            g_hash_table_insert(openers, listing->case_set, listing->run);
            text_list_add(ids, "%" PRId64, listing->run->id);
        }
    }
    return openers;
}

static GPtrArray *collectives_of(const DbRows *rows, const Run *opener)
{
    GPtrArray *ops = g_ptr_array_new();
    for (DbRow row = {rows, 0}; opener != NULL && row.position < db_row_count(rows);
         row.position++) {
        Case subject = {.op = (char *)db_text(row, "op")};
        if (db_integer(row, "id") == opener->id && case_family(&subject) == OP_COLLECTIVE) {
            g_ptr_array_add(ops, subject.op);
        }
    }
    return ops;
}

cJSON *sweeps_list(Db *db, const char *suite, GError **error)
{
    g_autoptr(GArray) found = runs_find(db, &(RunFilter){.suite = suite}, RUNS_SEARCHED, error);
    if (found == NULL) {
        return NULL;
    }
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) openers = choose_openers(found, ids);
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    db_bind_integer(&params, RESULTS_OPENED);
    g_autoptr(DbRows) rows = db_query(db, "run_ops", &params, error);
    if (rows == NULL) {
        return NULL;
    }

    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < found->len && cJSON_GetArraySize(list) < RUNS_LISTED; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        GPtrArray *ops = g_hash_table_lookup(known, listing->case_set);
        if (ops == NULL) {
            ops = collectives_of(rows, g_hash_table_lookup(openers, listing->case_set));
            g_hash_table_insert(known, listing->case_set, ops);
        }
        if (ops->len > 0) {
            cJSON *json = run_header_to_json(listing->run);
            json_add_text_list(json, "ops", ops);
            cJSON_AddItemToArray(list, json);
        }
    }
    return list;
}
