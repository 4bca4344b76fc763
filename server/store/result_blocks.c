#include "result_blocks.h"

#include <math.h>
#include <string.h>

/* Samples are stored as they lie in memory, and the schema promises little-endian. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    COLUMN_COUNT = 10,
    BLOCK_BYTES = 128 * 1024, /* ends a block early, so that reading a few takes bounded memory */
};

static const char *tags_of(const Result *result)
{
    return result->tags.count > 0 ? fields_json(&result->tags) : NULL;
}

static const char *reason_of(const Result *result)
{
    return result->reason;
}

static double deviation_of(const Result *result)
{
    return result->dropped.count > 0 ? result->dropped.deviation : NAN;
}

static double calls_of(const Result *result)
{
    return result->calls;
}

guint result_block_length(Result *const *results, guint count)
{
    guint length = 0;
    for (size_t size_bytes = 0; length < MIN(count, BLOCK_RESULTS_MAX) && size_bytes < BLOCK_BYTES;
         length++) {
        size_bytes += results[length]->sample_count * sizeof(double) +
                      strlen(fields_json(&results[length]->tags));
    }
    return length;
}

/* The column is NULL if all its elements are, as in most runs. */
static void write_numbers(const ResultBlock *block, double (*number_of)(const Result *),
                          GByteArray *copy)
{
    g_autoptr(GByteArray) array = db_array_new(DB_DOUBLE, block->count);
    bool has_any = false;
    for (guint i = 0; i < block->count; i++) {
        double number = number_of(block->results[i]);
        has_any |= !isnan(number);
        db_copy_double(array, number);
    }
    db_copy_array(copy, has_any ? array : NULL);
}

static void write_texts(const ResultBlock *block, const char *(*text_of)(const Result *),
                        GByteArray *copy)
{
    g_autoptr(GByteArray) array = db_array_new(DB_TEXT, block->count);
    bool has_any = false;
    for (guint i = 0; i < block->count; i++) {
        const char *text = text_of(block->results[i]);
        has_any |= text != NULL;
        db_copy_text(array, text);
    }
    db_copy_array(copy, has_any ? array : NULL);
}

void result_block_write(const ResultBlock *block, GByteArray *copy)
{
    g_autoptr(GByteArray) slots = db_array_new(DB_INTEGER, block->count);
    g_autoptr(GByteArray) checks = db_array_new(DB_SMALLINT, block->count);
    g_autoptr(GByteArray) counts = db_array_new(DB_INTEGER, block->count);
    g_autoptr(GByteArray) samples = g_byte_array_new();
    for (guint i = 0; i < block->count; i++) {
        const Result *result = block->results[i];
        db_copy_integer(slots, block->slots[i], sizeof(int32_t));
        db_copy_integer(checks, result->check, sizeof(int16_t));
        db_copy_integer(counts, result_measured_count(result), sizeof(int32_t));
        g_byte_array_append(samples, (const guint8 *)result_samples(result),
                            result->sample_count * sizeof(double));
    }
    db_copy_row(copy, COLUMN_COUNT);
    db_copy_integer(copy, block->run_id, sizeof(int64_t));
    db_copy_integer(copy, block->number, sizeof(int32_t));
    db_copy_array(copy, slots);
    db_copy_array(copy, checks);
    db_copy_array(copy, counts);
    db_copy_bytes(copy, samples->data, samples->len);
    write_numbers(block, deviation_of, copy);
    write_numbers(block, calls_of, copy);
    write_texts(block, tags_of, copy);
    write_texts(block, reason_of, copy);
}

/* Neighbours often have the same tags, and can share them. */
static void read_tags(DbArray tags, Result *const *results)
{
    g_autofree char *previous = NULL;
    for (guint i = 0; tags.left > 0; i++) {
        char *text = db_array_text(&tags);
        if (text != NULL && g_strcmp0(text, previous) == 0) {
            results[i]->tags = fields_copy(&results[i - 1]->tags);
        } else if (text != NULL) {
            fields_load(&results[i]->tags, text);
        }
        g_free(previous);
        previous = text;
    }
}

void result_block_read(DbRow row, GPtrArray *results, GArray *slots)
{
    DbArray numbers = db_array(row, "slots");
    DbArray checks = db_array(row, "checks");
    DbArray counts = db_array(row, "sample_counts");
    DbArray deviations = db_array(row, "deviations");
    DbArray calls = db_array(row, "calls");
    DbArray reasons = db_array(row, "reasons");
    size_t size_bytes = 0;
    const char *samples = db_bytes(row, "samples", &size_bytes);
    guint first = results->len;
    while (numbers.left > 0) {
        guint number = (guint)db_array_integer(&numbers);
        g_array_append_val(slots, number);

        Result *result = result_new((Case){0});
        result->check = (Check)db_array_integer(&checks);
        result->reason = db_array_text(&reasons);
        result->calls = db_array_double(&calls);
        guint count = (guint)db_array_integer(&counts);
        double deviation = db_array_double(&deviations);
        if (!isnan(deviation)) {
            result->dropped = (DroppedSamples){count, deviation};
            count = 1;
        }
        result_add_samples(result, samples, count);
        samples += count * sizeof(double);
        g_ptr_array_add(results, result);
    }
    read_tags(db_array(row, "tags"), (Result *const *)results->pdata + first);
}
