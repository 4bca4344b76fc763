#include "slots.h"

#include "slot_cache.h"

#include <stdlib.h>

enum {
    PAGE_SLOTS = 16384,

    /* Up to here a set is read whole even for one slot, since the next request will find it cached.
     */
    SMALL_SET_SLOTS = 10000,

    /* For more than one of so many cases too, as looking each up would be no quicker. */
    LOOKUP_COST_SLOTS = 8,
};

static void slot_clear(gpointer data)
{
    Slot *slot = data;
    case_clear(&slot->subject);
    name_free(slot->config);
    name_free(slot->unit);
    g_free(slot->label);
}

GArray *slots_new(guint count)
{
    GArray *slots = g_array_sized_new(FALSE, FALSE, sizeof(Slot), count);
    g_array_set_clear_func(slots, slot_clear);
    return slots;
}

/* They have no cases yet. */
static void append_rows(GArray *slots, const DbRows *rows)
{
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        Slot slot = {.config = name_copy(db_text(row, "config")),
                     .unit = name_copy(db_text(row, "unit")),
                     .label = g_strdup(db_text(row, "label")),
                     .case_id = db_integer(row, "case_id"),
                     .number = (guint)db_integer(row, "slot"),
                     .position = (guint)db_integer(row, "position"),
                     .higher_is_better = db_bool(row, "higher_is_better")};
        g_array_append_val(slots, slot);
    }
}

/* `holders` maps a case's id to the Slot that is to have it. */
static bool read_cases(Db *db, Slot *const *slots, guint count, GHashTable *holders, GError **error)
{
    GByteArray *ids = db_array_new(DB_BIGINT, count);
    for (guint i = 0; i < count; i++) {
        db_copy_integer(ids, slots[i]->case_id, sizeof(int64_t));
    }
    g_auto(DbParams) params = {0};
    db_bind_array(&params, ids);
    g_autoptr(DbRows) rows = db_query(db, "case_find", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        int64_t id = db_integer(row, "id");
        ((Slot *)g_hash_table_lookup(holders, &id))->subject = case_sets_read_case(row);
    }
    return rows != NULL;
}

/* Each case is read once, and no join is left to a planner that has yet to see a new sweep. */
static bool add_cases(Db *db, GArray *slots, const GArray *like, GError **error)
{
    g_autoptr(GHashTable) holders = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; like != NULL && i < like->len; i++) {
        Slot *slot = &g_array_index(like, Slot, i);
        g_hash_table_insert(holders, &slot->case_id, slot);
    }
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        if (!g_hash_table_contains(holders, &slot->case_id)) {
            g_hash_table_insert(holders, &slot->case_id, slot);
            g_ptr_array_add(unknown, slot);
        }
    }
    for (guint first = 0; first < unknown->len; first += PAGE_SLOTS) {
        if (!read_cases(db, (Slot **)unknown->pdata + first, MIN(unknown->len - first, PAGE_SLOTS),
                        holders, error)) {
            return false;
        }
    }
    for (guint i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        if (slot->subject.op == NULL) {
            slot->subject =
                case_copy(&((Slot *)g_hash_table_lookup(holders, &slot->case_id))->subject);
        }
    }
    return true;
}

static bool append_range(Db *db, const CaseSet *set, guint first, GArray *slots, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, set->id);
    db_bind_integer(&params, first);
    db_bind_integer(&params, first + PAGE_SLOTS);
    g_autoptr(DbRows) rows = db_query(db, "slot_range", &params, error);
    if (rows != NULL) {
        append_rows(slots, rows);
    }
    return rows != NULL;
}

GArray *slots_load(Db *db, const CaseSet *set, const GArray *like, GError **error)
{
    g_autoptr(GArray) slots = slot_cache_find(set);
    if (slots != NULL) {
        return g_steal_pointer(&slots);
    }
    slots = slots_new(set->slot_count);
    for (guint first = 0; first < set->slot_count; first += PAGE_SLOTS) {
        if (!append_range(db, set, first, slots, error)) {
            return NULL;
        }
    }
    return add_cases(db, slots, like, error) ? slot_cache_add(set, slots) : NULL;
}

static GArray *load_some(Db *db, const char *statement, const DbParams *params, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, statement, params, error);
    if (rows == NULL) {
        return NULL;
    }
    g_autoptr(GArray) slots = slots_new((guint)db_row_count(rows));
    append_rows(slots, rows);
    return add_cases(db, slots, NULL, error) ? g_steal_pointer(&slots) : NULL;
}

GArray *slots_load_numbered(Db *db, const CaseSet *set, const GArray *numbers, GError **error)
{
    GArray *all = slot_cache_find(set);
    if (all != NULL || set->slot_count <= SMALL_SET_SLOTS) {
        return all != NULL ? all : slots_load(db, set, NULL, error);
    }
    GByteArray *wanted = db_array_new(DB_INTEGER, numbers->len);
    for (guint i = 0; i < numbers->len; i++) {
        db_copy_integer(wanted, g_array_index(numbers, guint, i), sizeof(int32_t));
    }
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, set->id);
    db_bind_array(&params, wanted);
    return load_some(db, "slot_by_number", &params, error);
}

GArray *slots_load_of_cases(Db *db, const CaseSet *set, const GPtrArray *cases, const GArray *like,
                            GError **error)
{
    if (set->slot_count <= MAX(SMALL_SET_SLOTS, LOOKUP_COST_SLOTS * cases->len)) {
        return slots_load(db, set, like, error);
    }
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, set->id);
    case_sets_bind_cases(&params, cases);
    return load_some(db, "slot_by_case", &params, error);
}

static int by_number(const void *number, const void *slot)
{
    return (int)*(const guint *)number - (int)((const Slot *)slot)->number;
}

const Slot *slots_find(const GArray *slots, guint number)
{
    const Slot *all = (const Slot *)slots->data;
    return number < slots->len && all[number].number == number
               ? &all[number]
               : bsearch(&number, all, slots->len, sizeof(Slot), by_number);
}
