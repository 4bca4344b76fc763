#include "results.h"

#include "gemmwatch/error.h"
#include "result_blocks.h"
#include "slots.h"

#include <inttypes.h>
#include <math.h>

enum {
    MEDIAN_COLUMN_COUNT = 3,
    COPY_BYTES = 4 * 1024 * 1024,
    LOADED_BLOCKS = 128, /* by one statement */
    PAGE_BLOCKS = 8,
    KEPT_SAMPLES_MAX = 3, /* retention_blocks.sql has it too */
};

/* Both in order of slot. See the table run_medians. */
static bool insert_medians(Db *db, const Run *run, const GArray *slots, const guint32 *addresses,
                           GError **error)
{
    g_autofree char *medians = g_malloc_n(slots->len, sizeof(double));
    for (guint i = 0; i < slots->len; i++) {
        const Result *result = run->results->pdata[i];
        db_pack_double(medians + g_array_index(slots, guint, i) * sizeof(double),
                       result->check == CHECK_FAILED ? INFINITY : result_usable_value(result));
    }
    g_autoptr(GByteArray) copy = db_copy_new();
    db_copy_row(copy, MEDIAN_COLUMN_COUNT);
    db_copy_integer(copy, run->id, sizeof(int64_t));
    db_copy_bytes(copy, medians, slots->len * sizeof(double));
    db_copy_bytes(copy, addresses, slots->len * sizeof(guint32));
    return db_copy_send(db, "median_copy", copy, error);
}

bool results_insert(Db *db, const Run *run, const GArray *slots, GError **error)
{
    g_autofree guint32 *addresses = g_new(guint32, slots->len);
    ResultBlock block = {run->id, 0, (Result *const *)run->results->pdata,
                         (const guint *)slots->data, 0};
    for (guint left = slots->len; left > 0;) {
        g_autoptr(GByteArray) copy = db_copy_new();
        for (; left > 0 && copy->len < COPY_BYTES; block.number++) {
            block.count = result_block_length(block.results, left);
            result_block_write(&block, copy);
            for (guint i = 0; i < block.count; i++) {
                addresses[block.slots[i]] = GUINT32_TO_BE(block.number * BLOCK_RESULTS_MAX + i);
            }
            block.results += block.count;
            block.slots += block.count;
            left -= block.count;
        }
        if (!db_copy_send(db, "result_copy", copy, error)) {
            return false;
        }
    }
    return insert_medians(db, run, slots, addresses, error);
}

static bool fail_deleted(const Run *run, GError **error)
{
    return error_fail(error, ERROR_UNAVAILABLE,
                      "run %" PRId64 " was deleted while it was being read; try again", run->id);
}

/* Appends the results of the next blocks and their slots' numbers, and moves the cursor on. */
static bool read_blocks(Db *db, const Run *run, const CaseSet *set, guint block_count,
                        ResultCursor *cursor, GPtrArray *results, GArray *numbers, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, run->id);
    db_bind_integer(&params, cursor->block);
    db_bind_integer(&params, cursor->block + block_count);
    g_autoptr(DbRows) rows = db_query(db, "result_find", &params, error);
    if (rows == NULL) {
        return false;
    }
    if (db_row_count(rows) == 0 && cursor->block > 0) {
        return fail_deleted(run, error);
    }
    guint known_count = results->len;
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        result_block_read(row, results, numbers);
    }
    cursor->block += block_count;
    cursor->result_count += results->len - known_count;
    cursor->is_at_end = cursor->result_count == 0 || cursor->result_count >= set->slot_count;
    return true;
}

static void describe(GPtrArray *results, const GArray *numbers, const GArray *slots)
{
    for (guint i = 0; i < results->len; i++) {
        Result *result = results->pdata[i];
        const Slot *slot = slots_find(slots, g_array_index(numbers, guint, i));
        result->subject = case_copy(&slot->subject);
        result->config = name_copy(slot->config);
        result->label = g_strdup(slot->label);
        name_replace(&result->unit, slot->unit);
        result->higher_is_better = slot->higher_is_better;
    }
}

static GPtrArray *result_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
}

bool results_load(Db *db, Run *run, GError **error)
{
    g_autoptr(GArray) sets = case_sets_of_runs(db, &run, 1, error);
    const CaseSet *set = sets != NULL ? &g_array_index(sets, CaseSet, 0) : NULL;
    g_autoptr(GArray) slots = set != NULL ? slots_load(db, set, NULL, error) : NULL;
    if (slots == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) results = result_list_new();
    g_autoptr(GArray) numbers = g_array_sized_new(FALSE, FALSE, sizeof(guint), slots->len);
    for (ResultCursor cursor = {0}; !cursor.is_at_end;) {
        if (!read_blocks(db, run, set, LOADED_BLOCKS, &cursor, results, numbers, error)) {
            return false;
        }
    }
    if (results->len < slots->len) {
        return fail_deleted(run, error);
    }
    describe(results, numbers, slots);
    g_ptr_array_extend_and_steal(run->results, g_steal_pointer(&results));
    return true;
}

GPtrArray *results_next_page(Db *db, Run *run, ResultCursor *cursor, GError **error)
{
    g_autoptr(GArray) sets = case_sets_of_runs(db, &run, 1, error);
    const CaseSet *set = sets != NULL ? &g_array_index(sets, CaseSet, 0) : NULL;
    g_autoptr(GPtrArray) results = result_list_new();
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) slots =
        set != NULL && read_blocks(db, run, set, PAGE_BLOCKS, cursor, results, numbers, error)
            ? slots_load_numbered(db, set, numbers, error)
            : NULL;
    if (slots == NULL) {
        return NULL;
    }
    describe(results, numbers, slots);
    return g_steal_pointer(&results);
}

static void summarise_block(DbRow row, AgedRun *aged, GByteArray *copy)
{
    g_autoptr(GPtrArray) results = result_list_new();
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(guint));
    result_block_read(row, results, slots);
    for (guint i = 0; i < results->len; i++) {
        Result *result = results->pdata[i];

        /* A step's time is made of the means of its calls, and a summary has only the median. */
        if (result->sample_count > KEPT_SAMPLES_MAX && isnan(result->calls)) {
            result_drop_samples(result);
            aged->result_count += result->dropped.count > 0;
            aged->sample_count += result->dropped.count;
        }
    }
    ResultBlock block = {aged->id, (guint)db_integer(row, "block"), (Result *const *)results->pdata,
                         (const guint *)slots->data, results->len};
    result_block_write(&block, copy);
}

/* Each round takes some blocks out, and puts them back with summaries. */
static bool drop_samples(Db *db, AgedRun *aged, GError **error)
{
    for (int64_t next_block = 0;;) {
        g_auto(DbParams) params = {0};
        db_bind_integer(&params, aged->id);
        db_bind_integer(&params, next_block);
        db_bind_integer(&params, LOADED_BLOCKS);
        g_autoptr(DbRows) rows = db_query(db, "retention_blocks", &params, error);
        if (rows == NULL || db_row_count(rows) == 0) {
            return rows != NULL;
        }
        g_autoptr(GByteArray) copy = db_copy_new();
        for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
            summarise_block(row, aged, copy);
            next_block = MAX(next_block, db_integer(row, "block") + 1);
        }
        if (!db_copy_send(db, "result_copy", copy, error)) {
            return false;
        }
    }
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
