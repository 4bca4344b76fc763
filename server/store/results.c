#include "results.h"

#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>

/* Samples are stored as they lie in memory, and the schema promises little-endian. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    RESULT_COLUMN_COUNT = 10
};

static void copy_result(GByteArray *copy, const Run *run, guint position, int64_t series_id)
{
    const Result *result = run->results->pdata[position];
    bool is_usable = result->check != CHECK_FAILED && result->check != CHECK_SKIPPED;
    g_autofree char *tags = result->tags.count > 0 ? fields_print(&result->tags) : NULL;
    db_copy_row(copy, RESULT_COLUMN_COUNT);
    db_copy_integer(copy, run->id, sizeof(int64_t));
    db_copy_integer(copy, series_id, sizeof(int64_t));
    db_copy_time(copy, run->time_us);
    db_copy_double(copy, is_usable ? result_value(result) : NAN);
    db_copy_integer(copy, position, sizeof(int32_t));
    db_copy_integer(copy, result->check, sizeof(int16_t));
    db_copy_bytes(copy, result->samples->data, result->samples->len * sizeof(double));
    db_copy_text(copy, result->label);
    db_copy_text(copy, tags);
    db_copy_text(copy, result->reason);
}

bool results_insert(Db *db, const Run *run, const GArray *series_ids, GError **error)
{
    g_autoptr(GByteArray) copy = db_copy_new();
    for (guint i = 0; i < run->results->len; i++) {
        copy_result(copy, run, i, g_array_index(series_ids, int64_t, i));
    }
    return db_copy_send(db, "result_copy", copy, error);
}

static Result *read_series(DbRow row)
{
    Result *result = result_new(
        (Case){.op = g_strdup(db_text(row, "op")), .metric = g_strdup(db_text(row, "metric"))});
    fields_load(&result->subject.params, db_text(row, "params"));
    result->config = g_strdup(db_text(row, "config"));
    result->label = g_strdup(db_text(row, "label"));
    fields_load(&result->tags, db_text(row, "tags"));
    text_replace(&result->unit, db_text(row, "unit"));
    result->higher_is_better = db_bool(row, "higher_is_better");
    return result;
}

static Result *read_result(DbRow row)
{
    Result *result = read_series(row);
    result_set_check(result, (Check)db_integer(row, "check"), db_text(row, "reason"));

    size_t size_bytes = 0;
    const void *samples = db_bytes(row, "samples", &size_bytes);
    g_array_append_vals(result->samples, samples, (guint)(size_bytes / sizeof(double)));
    return result;
}

bool results_load(Db *db, Run *run, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    g_autoptr(DbRows) rows = db_query(db, "result_find", &params, error);
    if (rows == NULL) {
        return false;
    }
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(run->results, read_result(row));
    }
    return true;
}

static void place_points(DbRow row, GHashTable *positions, GArray *samples)
{
    size_t size_bytes = 0;
    const char *bytes = db_bytes(row, "points", &size_bytes);
    for (uint64_t pair[2]; size_bytes >= sizeof pair;
         size_bytes -= sizeof pair, bytes += sizeof pair) {
        memcpy(pair, bytes, sizeof pair);
        uint64_t run_id = GUINT64_FROM_BE(pair[0]);
        uint64_t value_bits = GUINT64_FROM_BE(pair[1]);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, &run_id));
        memcpy(&g_array_index(samples, double, position), &value_bits, sizeof value_bits);
    }
}

static bool load_series(Db *db, const char *statement, History *history, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GArray) absent = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < history->runs->len; i++) {
        Run *run = history->runs->pdata[i];
        text_list_add(ids, "%" PRId64, run->id);
        g_hash_table_insert(positions, &run->id, GUINT_TO_POINTER(i));
        g_array_append_val(absent, ((double){NAN}));
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    g_autoptr(DbRows) rows = db_query(db, statement, &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        Result *series = read_series(row);
        g_array_append_vals(series->samples, absent->data, absent->len);
        place_points(row, positions, series->samples);
        g_ptr_array_add(history->series, series);
    }
    return rows != NULL;
}

bool results_load_history(Db *db, History *history, GError **error)
{
    return load_series(db, "result_history", history, error);
}

bool results_load_matrix(Db *db, History *history, GError **error)
{
    return load_series(db, "result_matrix", history, error);
}
