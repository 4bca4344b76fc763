#include "case_sets.h"

#include "digest.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Run *run;
    GPtrArray *case_hashes; /* for each result */
    GArray *positions;      /* for each slot */
} Slots;

static int in_slot_order(gconstpointer left, gconstpointer right, gpointer data)
{
    const Slots *slots = data;
    guint first = *(const guint *)left;
    guint second = *(const guint *)right;
    int order = strcmp(slots->case_hashes->pdata[first], slots->case_hashes->pdata[second]);
    return order != 0 ? order
                      : g_strcmp0(((const Result *)slots->run->results->pdata[first])->config,
                                  ((const Result *)slots->run->results->pdata[second])->config);
}

/* Migration 007 made the same hash for the runs that were stored before it. */
static char *hash_of(const Slots *slots)
{
    Digest digest = digest_new();
    for (guint slot = 0; slot < slots->positions->len; slot++) {
        guint position = g_array_index(slots->positions, guint, slot);
        const Result *result = slots->run->results->pdata[position];
        digest_add(&digest, slots->case_hashes->pdata[position]);
        digest_add(&digest, result->config);
        digest_add(&digest, result->unit);
        digest_add(&digest, result->higher_is_better ? "higher" : "lower");
        digest_add(&digest, result->label);
    }
    return digest_finish(&digest);
}

static GString *print_slots(const Slots *slots)
{
    GString *list = g_string_new("[");
    for (guint slot = 0; slot < slots->positions->len; slot++) {
        guint position = g_array_index(slots->positions, guint, slot);
        const Result *result = slots->run->results->pdata[position];
        g_string_append(list, slot > 0 ? ",{" : "{");
        json_put_text(list, "case_hash", slots->case_hashes->pdata[position]);
        json_put_text(list, "op", result->subject.op);
        json_put_text(list, "metric", result->subject.metric);
        json_put_raw(list, "params", fields_json(&result->subject.params));
        json_put_number(list, "slot", slot);
        json_put_number(list, "position", position);
        json_put_raw(list, "higher_is_better", result->higher_is_better ? "true" : "false");
        json_put_text(list, "config", result->config != NULL ? result->config : "");
        json_put_text(list, "unit", result->unit);
        json_put_text(list, "label", result->label != NULL ? result->label : "");
        g_string_append_c(list, '}');
    }
    return g_string_append_c(list, ']');
}

static bool insert(Db *db, const Slots *slots, const char *hash, GError **error)
{
    g_autoptr(GString) list = print_slots(slots);
    g_auto(DbParams) params = {0};
    db_bind_text(&params, list->str);
    if (!db_execute(db, "case_insert", &params, error)) {
        return false;
    }
    db_bind_text(&params, hash);
    return db_execute(db, "case_set_insert", &params, error);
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
    g_autoptr(GPtrArray) case_hashes = g_ptr_array_new_full(run->results->len, g_free);
    g_autoptr(GArray) positions = g_array_sized_new(FALSE, FALSE, sizeof(guint), run->results->len);
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        g_ptr_array_add(case_hashes, digest_of_case(&result->subject));
        g_array_append_val(positions, i);
    }
    Slots slots = {run, case_hashes, positions};
    g_array_sort_with_data(positions, in_slot_order, &slots);

    /* Read again in a statement of its own, which also sees what others inserted meanwhile. */
    g_autofree char *hash = hash_of(&slots);
    bool is_done = find(db, hash, &run->case_set_id, error) &&
                   (run->case_set_id != 0 ||
                    (insert(db, &slots, hash, error) && find(db, hash, &run->case_set_id, error)));
    return is_done ? g_steal_pointer(&positions) : NULL;
}

void case_sets_bind_cases(DbParams *params, const GPtrArray *cases)
{
    g_autoptr(GPtrArray) hashes = cases != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; cases != NULL && i < cases->len; i++) {
        g_ptr_array_add(hashes, digest_of_case(cases->pdata[i]));
    }
    db_bind_list(params, hashes);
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

Result *case_sets_read_slot(DbRow row)
{
    Result *result = result_new(case_sets_read_case(row));
    result->config = name_copy(db_text(row, "config"));
    result->label = g_strdup(db_text(row, "label"));
    name_replace(&result->unit, db_text(row, "unit"));
    result->higher_is_better = db_bool(row, "higher_is_better");
    return result;
}
