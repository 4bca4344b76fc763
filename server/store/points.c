#include "points.h"

#include "devices.h"
#include "digest.h"
#include "gemmwatch/roofline.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>

static void bind_cases(DbParams *params, const GPtrArray *cases)
{
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++) {
        const Result *wanted = cases->pdata[i];
        g_ptr_array_add(hashes, digest_of_case(&wanted->subject));
        g_ptr_array_add(units, wanted->unit);
    }
    db_bind_list(params, hashes);
    db_bind_list(params, units);
}

static void bind_runs(DbParams *params, const History *history)
{
    const Run *any = history->runs->pdata[0];
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    int64_t first_us = any->time_us;
    int64_t last_us = any->time_us;
    for (guint i = 0; i < history->runs->len; i++) {
        const Run *run = history->runs->pdata[i];
        text_list_add(ids, "%" PRId64, run->id);
        first_us = MIN(first_us, run->time_us);
        last_us = MAX(last_us, run->time_us);
    }
    db_bind_list(params, ids);
    db_bind_time(params, first_us);
    db_bind_time(params, last_us);
    db_bind_name(params, any->impl);
    db_bind_name(params, any->device);
    const char *node = any->node != NULL ? any->node : "";
    db_bind_text(params, history->is_one_node ? node : NULL);
}

static Result *read_series(DbRow row, const GPtrArray *cases, GHashTable *positions)
{
    Result *series = result_copy(cases->pdata[db_integer(row, "position")]);
    text_replace(&series->config, db_text(row, "config"));
    for (guint i = 0; i < g_hash_table_size(positions); i++) {
        result_add_sample(series, NAN);
    }

    size_t size_bytes = 0;
    const char *bytes = db_bytes(row, "points", &size_bytes);
    for (size_t offset = 0; offset < size_bytes; offset += 2 * sizeof(uint64_t)) {
        uint64_t pair[2];
        memcpy(pair, bytes + offset, sizeof pair);
        pair[0] = GUINT64_FROM_BE(pair[0]);
        pair[1] = GUINT64_FROM_BE(pair[1]);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, &pair[0]));
        memcpy(&g_array_index(series->samples, double, position), &pair[1], sizeof(double));
    }
    return series;
}

bool points_load(Db *db, const GPtrArray *cases, const char *config, History *history,
                 GError **error)
{
    if (history->runs->len == 0) {
        return true;
    }
    g_auto(DbParams) params = {0};
    bind_cases(&params, cases);
    bind_runs(&params, history);
    db_bind_text(&params, config);
    g_autoptr(DbRows) rows = db_query(db, "result_points", &params, error);

    g_autoptr(GHashTable) positions = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < history->runs->len; i++) {
        g_hash_table_insert(positions, &((Run *)history->runs->pdata[i])->id, GUINT_TO_POINTER(i));
    }
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(history->series, read_series(row, cases, positions));
    }
    g_autoptr(Device) profile = NULL;
    if (rows == NULL ||
        !devices_find(db, ((const Run *)history->runs->pdata[0])->device, &profile, error)) {
        return false;
    }
    history_drop_impossible(profile, history);
    return true;
}
