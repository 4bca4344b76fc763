#include "results.h"

#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Samples are stored as they lie in memory, and the schema promises little-endian. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    RESULT_COLUMN_COUNT = 12
};

static void copy_result(GByteArray *copy, const Run *run, guint position, int64_t series_id)
{
    const Result *result = run->results->pdata[position];
    bool is_usable = result->check != CHECK_FAILED && result->check != CHECK_SKIPPED;
    const char *tags = result->tags.count > 0 ? fields_json(&result->tags) : NULL;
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
    if (result->dropped.count > 0) {
        db_copy_integer(copy, result->dropped.count, sizeof(int32_t));
        db_copy_double(copy, result->dropped.deviation);
    } else {
        db_copy_text(copy, NULL);
        db_copy_text(copy, NULL);
    }
}

static int by_series(gconstpointer left, gconstpointer right, gpointer series_ids)
{
    int64_t first = g_array_index((GArray *)series_ids, int64_t, *(const guint *)left);
    int64_t second = g_array_index((GArray *)series_ids, int64_t, *(const guint *)right);
    return (first > second) - (first < second);
}

/* In the order of the primary key, whose pages then fill up instead of splitting in half. */
bool results_insert(Db *db, const Run *run, const GArray *series_ids, GError **error)
{
    g_autoptr(GArray) positions = g_array_sized_new(FALSE, FALSE, sizeof(guint), series_ids->len);
    for (guint i = 0; i < series_ids->len; i++) {
        g_array_append_val(positions, i);
    }
    g_array_sort_with_data(positions, by_series, (GArray *)series_ids);

    g_autoptr(GByteArray) copy = db_copy_new();
    for (guint i = 0; i < positions->len; i++) {
        guint position = g_array_index(positions, guint, i);
        copy_result(copy, run, position, g_array_index(series_ids, int64_t, position));
    }
    return db_copy_send(db, "result_copy", copy, error);
}

Result *results_read_series(DbRow row)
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

static void read_samples(Result *result, DbRow row)
{
    size_t size_bytes = 0;
    const void *samples = db_bytes(row, "samples", &size_bytes);
    g_array_append_vals(result->samples, samples, (guint)(size_bytes / sizeof(double)));
}

static Result *read_result(DbRow row)
{
    Result *result = results_read_series(row);
    result_set_check(result, (Check)db_integer(row, "check"), db_text(row, "reason"));
    read_samples(result, row);
    if (result->samples->len == 1) {
        result->dropped = (DroppedSamples){(guint)db_integer(row, "dropped_count"),
                                           db_double(row, "dropped_deviation")};
    }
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

static char *sample_as_bytea(double sample)
{
    uint64_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
    return g_strdup_printf("\\x%016" PRIx64, GUINT64_SWAP_LE_BE(bits));
}

static bool store_summaries(Db *db, const DbRows *rows, GError **error)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    g_autoptr(GPtrArray) medians = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) deviations = g_ptr_array_new_with_free_func(g_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_autoptr(Result) result = result_new((Case){0});
        read_samples(result, row);
        result_drop_samples(result);
        if (result->dropped.count > 0) {
            char text[NUMBER_TEXT_BYTES];
            g_ptr_array_add(addresses, (char *)db_text(row, "address"));
            g_ptr_array_add(medians, sample_as_bytea(result_value(result)));
            g_ptr_array_add(counts, g_strdup_printf("%u", result->dropped.count));
            g_ptr_array_add(deviations,
                            g_strdup(text_from_number(result->dropped.deviation, text)));
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, addresses);
    db_bind_list(&params, medians);
    db_bind_list(&params, counts);
    db_bind_list(&params, deviations);
    return db_execute(db, "retention_drop", &params, error);
}

static bool drop_samples(Db *db, int64_t run_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run_id);
    g_autoptr(DbRows) rows = db_query(db, "retention_samples", &params, error);
    return rows != NULL && store_summaries(db, rows, error);
}

bool results_drop_old_samples(Db *db, int kept_days, bool *was_found, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, kept_days);
    g_autoptr(DbRows) rows = db_query(db, "retention_take", &params, error);
    if (rows == NULL) {
        return false;
    }
    *was_found = db_row_count(rows) > 0;
    return !*was_found || drop_samples(db, db_integer((DbRow){rows, 0}, "id"), error);
}
