#include "pair_checks.h"

#include "gemmwatch/pairs.h"

#include <inttypes.h>

static const char *const outcome_names[] = {"open", "measured", "failed", "unmeasured", NULL};

bool pair_checks_insert(Db *db, int64_t id, guint *node_count, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    g_autoptr(DbRows) rows = db_query(db, "pair_check_insert", &params, error);
    if (rows == NULL) {
        return false;
    }
    DbRow row = {rows, 0};
    *node_count = (guint)db_integer(row, "node_count");
    return g_strcmp0(db_text(row, "device"), db_text(row, "other_device")) == 0 ||
           error_invalid(error, "device: some of the nodes have %s and some %s; name one",
                         db_text(row, "device"), db_text(row, "other_device"));
}

static void pair_check_free(gpointer data)
{
    PairCheck *check = data;
    g_ptr_array_unref(check->nodes);
    g_free(check->device);
    g_free(check);
}

static PairCheck *read_check(DbRow row)
{
    PairCheck *check = g_new(PairCheck, 1);
    *check = (PairCheck){.id = db_integer(row, "job_id"),
                         .nodes = g_ptr_array_new_with_free_func(g_free),
                         .device = g_strdup(db_text(row, "device")),
                         .round_count = (guint)db_integer(row, "round_count"),
                         .has_ended = db_bool(row, "has_ended"),
                         .is_late = db_bool(row, "is_late"),
                         .example_run_id = db_integer(row, "example_run_id")};
    g_autoptr(cJSON) nodes = cJSON_Parse(db_text(row, "nodes"));
    const cJSON *node = NULL;
    cJSON_ArrayForEach (node, nodes) {
        g_ptr_array_add(check->nodes, g_strdup(node->valuestring));
    }
    return check;
}

GPtrArray *pair_checks_list(Db *db, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "pair_check_list", NULL, error);
    GPtrArray *checks = rows != NULL ? g_ptr_array_new_with_free_func(pair_check_free) : NULL;
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(checks, read_check(row));
    }
    return checks;
}

bool pair_checks_lock(Db *db, const PairCheck *check, bool *is_current, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, check->id);
    db_bind_integer(&params, check->round_count);
    g_autoptr(DbRows) rows = db_query(db, "pair_check_lock", &params, error);
    *is_current = rows != NULL && db_row_count(rows) > 0;
    return rows != NULL;
}

bool pair_checks_settle(Db *db, int64_t id, int64_t time_limit_s, const char *end_reason,
                        GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_integer(&params, time_limit_s);
    db_bind_text(&params, end_reason);
    return db_execute_on_id(db, "pair_watch", id, NULL, error) &&
           db_execute(db, "pair_settle", &params, error);
}

static void stored_pair_clear(gpointer data)
{
    StoredPair *pair = data;
    g_free(pair->first);
    g_free(pair->second);
    g_free(pair->reason);
}

GArray *pair_checks_load_pairs(Db *db, int64_t id, bool of_all_rounds, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_bool(&params, of_all_rounds);
    g_autoptr(DbRows) rows = db_query(db, "pair_list", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(StoredPair));
    g_array_set_clear_func(pairs, stored_pair_clear);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        StoredPair pair = {.part_id = db_integer(row, "first_id"),
                           .first = g_strdup(db_text(row, "first_node")),
                           .second = g_strdup(db_text(row, "second_node")),
                           .outcome = (PairOutcome)db_choice(row, "outcome", outcome_names),
                           .reason = g_strdup(db_text(row, "reason")),
                           .has_failed_case = db_bool(row, "has_failed_case")};
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

bool pair_checks_close_round(Db *db, int64_t id, const GPtrArray *part_ids,
                             const GPtrArray *run_ids, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_list(&params, part_ids);
    db_bind_list(&params, run_ids);
    return db_execute(db, "pair_round_close", &params, error);
}

bool pair_checks_add_round(Db *db, const PairCheck *check, const GArray *pairs, const char *news,
                           GError **error)
{
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) seconds = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        g_ptr_array_add(firsts, check->nodes->pdata[g_array_index(pairs, Pair, i).first]);
        g_ptr_array_add(seconds, check->nodes->pdata[g_array_index(pairs, Pair, i).second]);
    }
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, check->id);
    db_bind_list(&params, firsts);
    db_bind_list(&params, seconds);
    db_bind_name(&params, news);
    return db_execute(db, "pair_round_insert", &params, error);
}

bool pair_checks_end(Db *db, int64_t id, const char *gate, const char *failure, const char *news,
                     GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_text(&params, gate);
    db_bind_text(&params, failure);
    db_bind_name(&params, news);
    return db_execute(db, "pair_check_end", &params, error);
}

cJSON *pair_checks_describe_part(Db *db, int64_t part_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, part_id);
    g_autoptr(cJSON) list = db_query_json(db, "pair_of_part", &params, error);
    bool is_found = list != NULL && (list->child != NULL ||
                                     error_fail(error, ERROR_NOT_FOUND,
                                                "job %" PRId64 " is no part of a pair", part_id));
    return is_found ? cJSON_DetachItemFromArray(list, 0) : NULL;
}
