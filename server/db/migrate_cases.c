/* The steps of migrations that need to know what a case means, which SQL does not. */
#include "connection.h"

#include "gemmwatch/family.h"
#include "gemmwatch/text.h"

/* The migrations that the steps come before. */
enum {
    DROPS_SERIES = 7,
    FOLLOWS_FLOP_COLUMN = 12,
};

static Case read_case(DbRow row)
{
    Case subject = case_new(db_text(row, "op"));
    name_replace(&subject.metric, db_text(row, "metric"));
    fields_load(&subject.params, db_text(row, "params"));
    return subject;
}

/* Gives `step` the cases of the ops, a page at a time. */
static bool for_cases_of(Db *db, const char *const *ops,
                         bool (*step)(Db *db, const DbRows *rows, GError **error), GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (const char *const *op = ops; *op != NULL; op++) {
        g_ptr_array_add(list, (char *)*op);
    }
    for (int64_t last_id = 0;;) {
        g_auto(DbParams) params = {0};
        db_bind_list(&params, list);
        db_bind_integer(&params, last_id);
        g_autoptr(DbRows) rows = db_query(db, "migration_cases", &params, error);
        if (rows == NULL || db_row_count(rows) == 0) {
            return rows != NULL;
        }
        if (!step(db, rows, error)) {
            return false;
        }
        last_id = db_integer((DbRow){rows, db_row_count(rows) - 1}, "id");
    }
}

static bool respell(Db *db, const DbRows *rows, GError **error)
{
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_auto(Case) stored = read_case(row);
        g_auto(Case) subject = case_copy(&stored);
        if (!case_has_family(&subject) || !case_normalise(&subject, NULL) ||
            case_equal(&subject, &stored)) {
            continue;
        }
        g_autofree char *key = case_key(&subject);
        g_auto(DbParams) params = {0};
        db_bind_integer(&params, db_integer(row, "id"));
        db_bind_text(&params, key);
        db_bind_text(&params, fields_json(&subject.params));
        if (!db_execute(db, "migration_respell", &params, error)) {
            return false;
        }
    }
    return true;
}

static bool count_flop(Db *db, const DbRows *rows, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    GByteArray *flops = db_array_new(DB_DOUBLE, (guint)db_row_count(rows));
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_auto(Case) subject = read_case(row);
        text_list_add(ids, "%" G_GINT64_FORMAT, db_integer(row, "id"));
        db_copy_double(flops, case_flop(&subject));
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    db_bind_array(&params, flops);
    return db_execute(db, "migration_flop", &params, error);
}

/*
 * A lenient family's ops were stored as they were typed. They take its spelling, so that the same
 * document still joins their history.
 */
bool schema_prepare_cases(Db *db, int64_t version, GError **error)
{
    bool is_done = true;
    for (const OpFamily *const *family = op_families; is_done && *family != NULL; family++) {
        if (version == DROPS_SERIES && (*family)->is_lenient) {
            is_done = for_cases_of(db, (*family)->ops, respell, error);
        } else if (version == FOLLOWS_FLOP_COLUMN && (*family)->flop != NULL) {
            is_done = for_cases_of(db, (*family)->ops, count_flop, error);
        }
    }
    return is_done;
}
