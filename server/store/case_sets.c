#include "case_sets.h"

#include "digest.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "slot_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_SLOTS = 16384, /* so that no statement about a huge run nears the time limit */
    SLOT_COLUMN_COUNT = 8,
};

/* A result on its way into a slot. */
typedef struct {
    Hash case_hash;
    const Result *result;
    int64_t case_id; /* 0 until it is known */
    guint position;
} Entry;

static int by_case(const void *left, const void *right)
{
    return memcmp(&((const Entry *)left)->case_hash, &((const Entry *)right)->case_hash,
                  sizeof(Hash));
}

static int in_slot_order(const void *left, const void *right)
{
    int order = by_case(left, right);
    return order != 0 ? order
                      : g_strcmp0(((const Entry *)left)->result->config,
                                  ((const Entry *)right)->result->config);
}

static Entry *entries_of(const Run *run)
{
    Entry *entries = g_new(Entry, run->results->len);
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        entries[i] = (Entry){digest_of_case(&result->subject), result, 0, i};
    }
    qsort(entries, run->results->len, sizeof(Entry), in_slot_order);
    return entries;
}

/* Migration 007 made the same hash for the runs that were stored before it. */
static char *hash_of(const Entry *entries, guint count)
{
    Digest digest = digest_new();
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        digest_add_hash(&digest, &entry->case_hash);
        digest_add(&digest, entry->result->config);
        digest_add(&digest, entry->result->unit);
        digest_add(&digest, entry->result->higher_is_better ? "higher" : "lower");
        digest_add(&digest, entry->result->label);
    }
    return digest_finish(&digest);
}

/* The first entry of each case that has no id yet. */
static GPtrArray *unknown_cases(Entry *entries, guint count)
{
    GPtrArray *unknown = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        if (i > 0 && by_case(&entries[i - 1], &entries[i]) == 0) {
            entries[i].case_id = entries[i - 1].case_id;
        } else if (entries[i].case_id == 0) {
            g_ptr_array_add(unknown, &entries[i]);
        }
    }
    return unknown;
}

static void bind_entries(DbParams *params, const GPtrArray *entries, bool binds_cases)
{
    GByteArray *hashes = db_array_new(DB_UUID, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        db_copy_bytes(hashes, &((const Entry *)entries->pdata[i])->case_hash, sizeof(Hash));
    }
    db_bind_array(params, hashes);
    if (!binds_cases) {
        return;
    }
    GByteArray *ops = db_array_new(DB_TEXT, entries->len);
    GByteArray *metrics = db_array_new(DB_TEXT, entries->len);
    GByteArray *fields = db_array_new(DB_TEXT, entries->len);
    GByteArray *flops = db_array_new(DB_DOUBLE, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        const Case *subject = &((const Entry *)entries->pdata[i])->result->subject;
        db_copy_text(ops, subject->op);
        db_copy_text(metrics, subject->metric);
        db_copy_text(fields, fields_json(&subject->params));
        db_copy_double(flops, case_flop(subject));
    }
    db_bind_array(params, ops);
    db_bind_array(params, metrics);
    db_bind_array(params, fields);
    db_bind_array(params, flops);
}

static int by_hash(const void *hash, const void *entry)
{
    return memcmp(hash, &(*(Entry *const *)entry)->case_hash, sizeof(Hash));
}

static bool ask_for_ids(Db *db, const GPtrArray *unknown, bool inserts, GError **error)
{
    g_auto(DbParams) params = {0};
    bind_entries(&params, unknown, inserts);
    g_autoptr(DbRows) rows = db_query(db, inserts ? "case_insert" : "case_ids", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        size_t size_bytes = 0;
        Entry **entry = bsearch(db_bytes(row, "hash", &size_bytes), unknown->pdata, unknown->len,
                                sizeof(Entry *), by_hash);
        (*entry)->case_id = db_integer(row, "id");
    }
    return rows != NULL;
}

/* It looks first, since each conflict would use up an id, and again for what others added
 * meanwhile. */
static bool intern_cases(Db *db, Entry *entries, guint count, GError **error)
{
    for (bool inserts = false;; inserts = !inserts) {
        g_autoptr(GPtrArray) unknown = unknown_cases(entries, count);
        if (unknown->len == 0 || !ask_for_ids(db, unknown, inserts, error)) {
            return unknown->len == 0;
        }
    }
}

static const char *as_stored(const char *text)
{
    return text != NULL && text[0] != '\0' ? text : NULL;
}

static GArray *slots_of(const Entry *entries, guint count)
{
    GArray *slots = slots_new(count);
    for (guint i = 0; i < count; i++) {
        const Result *result = entries[i].result;
        Slot slot = {.subject = case_copy(&result->subject),
                     .config = name_copy(as_stored(result->config)),
                     .unit = name_copy(result->unit),
                     .label = g_strdup(as_stored(result->label)),
                     .case_id = entries[i].case_id,
                     .number = i,
                     .position = entries[i].position,
                     .higher_is_better = result->higher_is_better};
        g_array_append_val(slots, slot);
    }
    return slots;
}

static bool copy_slots(Db *db, int64_t set_id, const Slot *slots, guint count, GError **error)
{
    g_autoptr(GByteArray) copy = db_copy_new();
    for (const Slot *slot = slots; slot < slots + count; slot++) {
        db_copy_row(copy, SLOT_COLUMN_COUNT);
        db_copy_integer(copy, set_id, sizeof(int64_t));
        db_copy_integer(copy, slot->case_id, sizeof(int64_t));
        db_copy_integer(copy, slot->number, sizeof(int32_t));
        db_copy_integer(copy, slot->position, sizeof(int32_t));
        db_copy_integer(copy, slot->higher_is_better, 1);
        db_copy_text(copy, slot->config != NULL ? slot->config : "");
        db_copy_text(copy, slot->unit);
        db_copy_text(copy, slot->label != NULL ? slot->label : "");
    }
    return db_copy_send(db, "slot_copy", copy, error);
}

static CaseSet read_set(const Db *db, DbRow row)
{
    return (CaseSet){db_project_id(db), db_integer(row, "id"), db_integer(row, "stamp"),
                     (guint)db_integer(row, "slot_count")};
}

/* Unless another run has added it meanwhile. The search for alerts will want its slots next. */
static bool insert_set(Db *db, GArray *slots, const char *hash, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, hash);
    db_bind_integer(&params, slots->len);
    g_autoptr(DbRows) rows =
        db_begin(db, error) ? db_query(db, "case_set_insert", &params, error) : NULL;
    if (rows == NULL || db_row_count(rows) == 0) {
        return rows != NULL && db_commit(db, error);
    }
    CaseSet set = read_set(db, (DbRow){rows, 0});
    for (guint first = 0; first < slots->len; first += BATCH_SLOTS) {
        if (!copy_slots(db, set.id, &g_array_index(slots, Slot, first),
                        MIN(slots->len - first, BATCH_SLOTS), error)) {
            return false;
        }
    }
    if (!db_commit(db, error)) {
        return false;
    }
    g_array_unref(slot_cache_add(&set, slots));
    return true;
}

static bool insert(Db *db, Entry *entries, guint count, const char *hash, GError **error)
{
    for (guint first = 0; first < count; first += BATCH_SLOTS) {
        if (!intern_cases(db, entries + first, MIN(count - first, BATCH_SLOTS), error)) {
            return false;
        }
    }
    g_autoptr(GArray) slots = slots_of(entries, count);
    return insert_set(db, slots, hash, error);
}

static bool find(Db *db, const char *hash, int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, hash);
    g_autoptr(DbRows) rows = db_query(db, "case_set_find", &params, error);
    *id = rows != NULL && db_row_count(rows) > 0 ? db_integer((DbRow){rows, 0}, "id") : 0;
    return rows != NULL;
}

GArray *case_sets_resolve(Db *db, Run *run, GError **error)
{
    guint count = run->results->len;
    g_autofree Entry *entries = entries_of(run);
    g_autofree char *hash = hash_of(entries, count);
    if (!find(db, hash, &run->case_set_id, error) ||
        (run->case_set_id == 0 &&
         (!insert(db, entries, count, hash, error) || !find(db, hash, &run->case_set_id, error)))) {
        return NULL;
    }
    GArray *slots = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(guint)), count);
    for (guint slot = 0; slot < count; slot++) {
        g_array_index(slots, guint, entries[slot].position) = slot;
    }
    return slots;
}

GArray *case_sets_of_runs(Db *db, Run *const *runs, guint count, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        if (g_hash_table_add(seen, &runs[i]->case_set_id)) {
            text_list_add(ids, "%" PRId64, runs[i]->case_set_id);
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    g_autoptr(DbRows) rows = db_query(db, "case_set_list", &params, error);
    if (rows == NULL ||
        ((guint)db_row_count(rows) != ids->len &&
         !error_fail(error, ERROR_UNAVAILABLE, "the database has changed meanwhile; try again"))) {
        return NULL;
    }
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(CaseSet));
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        CaseSet set = read_set(db, row);
        g_array_append_val(sets, set);
    }
    return sets;
}

void case_sets_bind_cases(DbParams *params, const GPtrArray *cases)
{
    GByteArray *hashes = db_array_new(DB_UUID, cases->len);
    for (guint i = 0; i < cases->len; i++) {
        Hash hash = digest_of_case(cases->pdata[i]);
        db_copy_bytes(hashes, &hash, sizeof hash);
    }
    db_bind_array(params, hashes);
}

GPtrArray *case_sets_holding(Db *db, const GPtrArray *cases, GError **error)
{
    g_auto(DbParams) params = {0};
    case_sets_bind_cases(&params, cases);
    g_autoptr(DbRows) rows = db_query(db, "case_set_holding", &params, error);
    GPtrArray *ids = rows != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        text_list_add(ids, "%" PRId64, db_integer(row, "case_set_id"));
    }
    return ids;
}

Case case_sets_read_case(DbRow row)
{
    Case subject = {.op = name_copy(db_text(row, "op")),
                    .metric = name_copy(db_text(row, "metric"))};
    fields_load(&subject.params, db_text(row, "params"));
    return subject;
}
