#include "history.h"

#include "case_sets.h"
#include "claim.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A run's figures are read in slices. Reading over this many unwanted ones is the cheaper way. */
enum {
    SLICE_GAP_MAX = 512
};

typedef struct {
    guint slot;
    Series *series;
    const char *unit; /* borrowed from the rows */
    bool higher_is_better;
} Slot;

/* Some neighbouring slots of one run. */
typedef struct {
    guint run;
    const Slot *first;
    const Slot *last;
} Slice;

static int by_slot(gconstpointer left, gconstpointer right)
{
    return (int)((const Slot *)left)->slot - (int)((const Slot *)right)->slot;
}

/* Fills `sets`, which maps a case set's id to its Slots, and asks for them from the newest run
 * back. */
static DbRows *find_slots(Db *db, const GPtrArray *runs, const GPtrArray *cases, GHashTable *sets,
                          GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = runs->len; i-- > 0;) {
        Run *run = runs->pdata[i];
        if (!g_hash_table_contains(sets, &run->case_set_id)) {
            g_hash_table_insert(sets, &run->case_set_id, g_array_new(FALSE, FALSE, sizeof(Slot)));
            text_list_add(ids, "%" PRId64, run->case_set_id);
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    case_sets_bind_cases(&params, cases);
    return db_query(db, "history_slots", &params, error);
}

static void read_slots(const DbRows *rows, GHashTable *sets, History *history)
{
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_auto(Case) subject = case_sets_read_case(row);
        int64_t set_id = db_integer(row, "case_set_id");
        Slot slot = {
            (guint)db_integer(row, "slot"),
            history_intern(history, &subject, db_text(row, "config"), db_text(row, "label")),
            db_text(row, "unit"), db_bool(row, "higher_is_better")};
        g_array_append_val(g_hash_table_lookup(sets, &set_id), slot);
    }
    GHashTableIter each;
    gpointer slots = NULL;
    for (g_hash_table_iter_init(&each, sets); g_hash_table_iter_next(&each, NULL, &slots);) {
        g_array_sort(slots, by_slot);
    }
}

static GArray *plan_slices(const GPtrArray *runs, GHashTable *sets)
{
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (guint run = runs->len; run-- > 0;) {
        const GArray *slots = g_hash_table_lookup(sets, &((Run *)runs->pdata[run])->case_set_id);
        for (guint i = 0; i < slots->len; i++) {
            const Slot *slot = &g_array_index(slots, Slot, i);
            if (i == 0 || slot->slot - slot[-1].slot > SLICE_GAP_MAX) {
                Slice slice = {run, slot, slot};
                g_array_append_val(slices, slice);
            }
            g_array_index(slices, Slice, slices->len - 1).last = slot;
        }
    }
    return slices;
}

static DbRows *find_medians(Db *db, const GPtrArray *runs, const GArray *slices, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lengths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        text_list_add(ids, "%" PRId64, ((const Run *)runs->pdata[slice->run])->id);
        text_list_add(firsts, "%u", slice->first->slot);
        text_list_add(lengths, "%u", slice->last->slot - slice->first->slot + 1);
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    db_bind_list(&params, firsts);
    db_bind_list(&params, lengths);
    return db_query(db, "history_medians", &params, error);
}

/* A run that was deleted since it was listed has no bytes. */
static void read_slice(DbRow row, const Slice *slice, History *history)
{
    size_t size_bytes = 0;
    const char *bytes = db_bytes(row, "medians", &size_bytes);
    for (const Slot *slot = slice->first; size_bytes > 0 && slot <= slice->last; slot++) {
        double value = db_unpack_double(bytes + (slot->slot - slice->first->slot) * sizeof value);
        if (isinf(value)) {
            history_record_failure(history, slot->series, slice->run);
        } else {
            series_record(slot->series, slice->run, value, slot->unit, slot->higher_is_better);
        }
    }
}

History *history_load(Db *db, const GPtrArray *runs, const GPtrArray *cases, GError **error)
{
    g_autoptr(History) history = history_new(runs);
    if (runs->len == 0) {
        return g_steal_pointer(&history);
    }
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(DbRows) slots = find_slots(db, runs, cases, sets, error);
    if (slots == NULL ||
        !claim_memory((size_t)db_row_count(slots) * CLAIM_BYTES_PER_SERIES, error)) {
        return NULL;
    }
    read_slots(slots, sets, history);
    if (!claim_memory((size_t)history->series->len * runs->len * CLAIM_BYTES_PER_NUMBER, error)) {
        return NULL;
    }

    g_autoptr(GArray) slices = plan_slices(runs, sets);
    g_autoptr(DbRows) rows = find_medians(db, runs, slices, error);
    if (rows == NULL) {
        return NULL;
    }
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        read_slice(row, &g_array_index(slices, Slice, row.position), history);
    }
    return g_steal_pointer(&history);
}
