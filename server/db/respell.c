/*
 * Ops that had no family were stored as they were typed. Those that now have one take its
 * spelling, so that the same document still joins their history. SQL cannot make a case's key.
 */
#include "connection.h"

#include "gemmwatch/family.h"

static bool respell(Db *db, DbRow row, GError **error)
{
    g_auto(Case) subject = case_new(db_text(row, "op"));
    name_replace(&subject.metric, db_text(row, "metric"));
    fields_load(&subject.params, db_text(row, "params"));
    g_auto(Case) stored = case_copy(&subject);
    if (!case_has_family(&subject) || !case_normalise(&subject, NULL) ||
        case_equal(&subject, &stored)) {
        return true;
    }
    g_autofree char *key = case_key(&subject);
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, db_integer(row, "id"));
    db_bind_text(&params, key);
    db_bind_text(&params, fields_json(&subject.params));
    return db_execute(db, "migration_respell", &params, error);
}

bool cases_respell(Db *db, GError **error)
{
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    for (const OpFamily *const *family = op_families; *family != NULL; family++) {
        for (const char *const *op = (*family)->ops; (*family)->is_lenient && *op != NULL; op++) {
            g_ptr_array_add(ops, (char *)*op);
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ops);
    g_autoptr(DbRows) rows = db_query(db, "migration_cases", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        if (!respell(db, row, error)) {
            return false;
        }
    }
    return rows != NULL;
}
