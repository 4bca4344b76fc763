#include "results.h"

#include "case_sets.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Samples are stored as they lie in memory, and the schema promises little-endian. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    RESULT_COLUMN_COUNT = 9,
    MEDIAN_COLUMN_COUNT = 2,
};

static void copy_dropped(GByteArray *copy, const DroppedSamples *dropped)
{
    if (dropped->count == 0) {
        db_copy_text(copy, NULL);
        return;
    }
    guint32 count = GUINT32_TO_BE(dropped->count);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_byte_array_append(packed, (const guint8 *)&count, sizeof count);
    db_pack_double(packed, dropped->deviation);
    db_copy_bytes(copy, packed->data, packed->len);
}

static void copy_result(GByteArray *copy, const Run *run, guint slot, guint position)
{
    const Result *result = run->results->pdata[position];
    db_copy_row(copy, RESULT_COLUMN_COUNT);
    db_copy_integer(copy, run->id, sizeof(int64_t));
    db_copy_integer(copy, slot, sizeof(int32_t));
    db_copy_integer(copy, position, sizeof(int32_t));
    db_copy_integer(copy, result->check, sizeof(int16_t));
    db_copy_bytes(copy, result_samples(result), result->sample_count * sizeof(double));
    db_copy_text(copy, result->tags.count > 0 ? fields_json(&result->tags) : NULL);
    db_copy_text(copy, result->reason);
    copy_dropped(copy, &result->dropped);
    if (isnan(result->calls)) {
        db_copy_text(copy, NULL);
    } else {
        g_autoptr(GByteArray) calls = g_byte_array_new();
        db_pack_double(calls, result->calls);
        db_copy_bytes(copy, calls->data, calls->len);
    }
}

bool results_insert(Db *db, const Run *run, const GArray *positions, GError **error)
{
    g_autoptr(GByteArray) results = db_copy_new();
    g_autoptr(GByteArray) medians = g_byte_array_new();
    for (guint slot = 0; slot < positions->len; slot++) {
        guint position = g_array_index(positions, guint, slot);
        const Result *result = run->results->pdata[position];
        copy_result(results, run, slot, position);
        db_pack_double(medians,
                       result->check == CHECK_FAILED ? INFINITY : result_usable_value(result));
    }
    g_autoptr(GByteArray) packed = db_copy_new();
    db_copy_row(packed, MEDIAN_COLUMN_COUNT);
    db_copy_integer(packed, run->id, sizeof(int64_t));
    db_copy_bytes(packed, medians->data, medians->len);
    return db_copy_send(db, "result_copy", results, error) &&
           db_copy_send(db, "median_copy", packed, error);
}

static void read_samples(Result *result, DbRow row)
{
    size_t size_bytes = 0;
    const void *samples = db_bytes(row, "samples", &size_bytes);
    result_add_samples(result, samples, (guint)(size_bytes / sizeof(double)));
}

Result *results_read(DbRow row)
{
    Result *result = case_sets_read_slot(row);
    fields_load(&result->tags, db_text(row, "tags"));
    result_set_check(result, (Check)db_integer(row, "check"), db_text(row, "reason"));
    read_samples(result, row);
    result->calls = db_double(row, "calls");
    size_t size_bytes = 0;
    const char *dropped = db_bytes(row, "dropped", &size_bytes);
    if (size_bytes > 0) {
        guint32 count = 0;
        memcpy(&count, dropped, sizeof count);
        result->dropped =
            (DroppedSamples){GUINT32_FROM_BE(count), db_unpack_double(dropped + sizeof count)};
    }
    return result;
}

bool results_load(Db *db, Run *run, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    db_bind_integer(&params, run->case_set_id);
    g_autoptr(DbRows) rows = db_query(db, "result_find", &params, error);
    if (rows == NULL) {
        return false;
    }
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_ptr_array_add(run->results, results_read(row));
    }
    return true;
}

static char *sample_as_bytea(double sample)
{
    uint64_t bits = 0;
    memcpy(&bits, &sample, sizeof bits);
    return g_strdup_printf("\\x%016" PRIx64, GUINT64_SWAP_LE_BE(bits));
}

static bool store_summaries(Db *db, const DbRows *rows, AgedRun *aged, GError **error)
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
            aged->result_count++;
            aged->sample_count += result->dropped.count;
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

static bool drop_samples(Db *db, AgedRun *aged, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, aged->id);
    g_autoptr(DbRows) rows = db_query(db, "retention_samples", &params, error);
    return rows != NULL && store_summaries(db, rows, aged, error);
}

bool results_drop_old_samples(Db *db, int kept_days, AgedRun *aged, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, kept_days);
    g_autoptr(DbRows) rows = db_query(db, "retention_take", &params, error);
    if (rows == NULL || db_row_count(rows) == 0) {
        return rows != NULL;
    }
    DbRow row = {rows, 0};
    *aged = (AgedRun){.id = db_integer(row, "id"), .received_us = db_time_us(row, "received")};
    return drop_samples(db, aged, error);
}
