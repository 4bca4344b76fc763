#include "series.h"

#include "digest.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

static char *series_hash(const Run *run, const Result *result)
{
    char device_index[NUMBER_TEXT_BYTES];
    g_autofree char *key = case_key(&result->subject);
    const char *parts[] = {key,
                           run->impl,
                           result->config,
                           run->device,
                           run->node,
                           text_from_number((double)run->device_index, device_index),
                           result->unit,
                           result->higher_is_better ? "higher" : "lower"};
    Digest digest = digest_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        digest_add(&digest, parts[i]);
    }
    return digest_finish(&digest);
}

/* Fills in the ids that exist, and says whether all do. */
static bool find_ids(Db *db, const GPtrArray *hashes, GArray *ids, bool *is_complete,
                     GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_list(&params, hashes);
    g_autoptr(DbRows) rows = db_query(db, "series_find", &params, error);
    if (rows == NULL) {
        return false;
    }
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_array_index(ids, int64_t, db_integer(row, "position")) = db_integer(row, "id");
    }
    *is_complete = (guint)db_row_count(rows) == ids->len;
    return true;
}

static char *describe_missing(const Run *run, const GPtrArray *hashes, const GArray *ids)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (guint i = 0; i < ids->len; i++) {
        if (g_array_index(ids, int64_t, i) != 0) {
            continue;
        }
        const Result *result = run->results->pdata[i];
        g_autofree char *hash = digest_of_case(&result->subject);
        cJSON *item = json_append_object(list);
        cJSON_AddStringToObject(item, "hash", hashes->pdata[i]);
        cJSON_AddStringToObject(item, "case_hash", hash);
        cJSON_AddStringToObject(item, "op", result->subject.op);
        cJSON_AddStringToObject(item, "metric", result->subject.metric);
        fields_add_to_json(&result->subject.params, item, "params");
        cJSON_AddStringToObject(item, "config", result->config != NULL ? result->config : "");
        cJSON_AddStringToObject(item, "unit", result->unit);
        cJSON_AddBoolToObject(item, "higher_is_better", result->higher_is_better);
    }
    return json_print(list);
}

static bool insert_missing(Db *db, const Run *run, const GPtrArray *hashes, const GArray *ids,
                           GError **error)
{
    g_autofree char *missing = describe_missing(run, hashes, ids);
    g_auto(DbParams) params = {0};
    db_bind_text(&params, missing);
    if (!db_execute(db, "case_insert", &params, error)) {
        return false;
    }
    db_bind_name(&params, run->impl);
    db_bind_name(&params, run->device);
    db_bind_name(&params, run->node);
    db_bind_integer(&params, run->device_index);
    return db_execute(db, "series_insert", &params, error);
}

GArray *series_resolve(Db *db, const Run *run, GError **error)
{
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_full(run->results->len, g_free);
    for (guint i = 0; i < run->results->len; i++) {
        g_ptr_array_add(hashes, series_hash(run, run->results->pdata[i]));
    }
    g_autoptr(GArray) ids = g_array_new(FALSE, TRUE, sizeof(int64_t));
    g_array_set_size(ids, hashes->len);

    /* Read again in a statement of its own, which also sees what others inserted meanwhile. */
    bool is_complete = false;
    if (!find_ids(db, hashes, ids, &is_complete, error) ||
        (!is_complete && (!insert_missing(db, run, hashes, ids, error) ||
                          !find_ids(db, hashes, ids, &is_complete, error)))) {
        return NULL;
    }
    if (!is_complete) {
        error_set(error, ERROR_INTERNAL, "a series was not there after it was added");
        return NULL;
    }
    return g_steal_pointer(&ids);
}
