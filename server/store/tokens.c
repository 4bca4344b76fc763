#include "tokens.h"

#include "gemmwatch/error.h"

#include <inttypes.h>

void stored_token_clear(StoredToken *token)
{
    g_free(token->name);
    g_free(token->scope);
    g_free(token->state);
}

bool tokens_insert(Db *db, const char *name, const char *scope, const char *hash, int64_t days,
                   int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, name);
    db_bind_text(&params, scope);
    db_bind_text(&params, hash);
    db_bind_id(&params, days);
    g_autoptr(DbRows) rows = db_query(db, "token_insert", &params, error);
    *id = rows != NULL ? db_integer((DbRow){rows, 0}, "id") : 0;
    return rows != NULL;
}

bool tokens_find(Db *db, const char *hash, StoredToken *token, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, hash);
    g_autoptr(DbRows) rows = db_query(db, "token_find", &params, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        DbRow row = {rows, 0};
        *token = (StoredToken){db_integer(row, "id"), g_strdup(db_text(row, "name")),
                               g_strdup(db_text(row, "scope")), g_strdup(db_text(row, "state")),
                               db_bool(row, "is_use_noted")};
    }
    return rows != NULL;
}

bool tokens_note_use(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "token_note_use", id, NULL, error);
}

bool tokens_mark_revoked(Db *db, int64_t id, GError **error)
{
    bool was_found = false;
    return db_execute_on_id(db, "token_revoke", id, &was_found, error) &&
           (was_found || error_fail(error, ERROR_NOT_FOUND, "there is no token %" PRId64, id));
}

cJSON *tokens_list(Db *db, GError **error)
{
    return db_query_json_by_name(db, "token_list", NULL, error);
}

cJSON *tokens_describe(Db *db, int64_t id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, id);
    g_autoptr(cJSON) list = db_query_json(db, "token_list", &params, error);
    return list != NULL ? cJSON_DetachItemFromArray(list, 0) : NULL;
}
