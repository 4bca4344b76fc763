#include "tokens.h"

#include "gemmwatch/error.h"

#include <inttypes.h>

void stored_token_clear(StoredToken *token)
{
    g_free(token->name);
    g_free(token->scope);
    g_free(token->state);
    g_free(token->nodes);
}

bool tokens_insert(Db *db, const NewToken *token, const char *hash, int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, token->name);
    db_bind_text(&params, token->scope);
    db_bind_text(&params, hash);
    db_bind_id(&params, token->days);
    db_bind_id(&params, token->project_id);
    db_bind_list(&params, token->nodes);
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
        *token = (StoredToken){.id = db_integer(row, "id"),
                               .name = g_strdup(db_text(row, "name")),
                               .scope = g_strdup(db_text(row, "scope")),
                               .state = g_strdup(db_text(row, "state")),
                               .project_id = db_integer(row, "project_id"),
                               .newest_project_id = db_integer(row, "newest_project_id"),
                               .nodes = g_strdup(db_text(row, "nodes")),
                               .is_use_noted = db_bool(row, "is_use_noted")};
    }
    return rows != NULL;
}

bool tokens_note_use(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "token_note_use", id, NULL, error);
}

bool tokens_mark_revoked(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "token_revoke", id, NULL, error);
}

static cJSON *select_tokens(Db *db, int64_t project_id, int64_t id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, id);
    db_bind_id(&params, project_id);
    return db_query_json(db, "token_list", &params, error);
}

cJSON *tokens_list(Db *db, int64_t project_id, GError **error)
{
    return select_tokens(db, project_id, 0, error);
}

cJSON *tokens_describe(Db *db, int64_t project_id, int64_t id, GError **error)
{
    g_autoptr(cJSON) list = select_tokens(db, project_id, id, error);
    bool is_found =
        list != NULL && (list->child != NULL ||
                         error_fail(error, ERROR_NOT_FOUND, "there is no token %" PRId64, id));
    return is_found ? cJSON_DetachItemFromArray(list, 0) : NULL;
}
