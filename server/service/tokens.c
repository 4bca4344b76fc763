#include "tokens.h"

#include "gemmwatch/token_file.h"
#include "monitor/log.h"

struct Tokens {
    char *admin_hash;
};

/* Comparing hashes gives a guesser's stopwatch nothing to learn from. */
static char *hash_of(const char *token)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
}

Tokens *tokens_load(GError **error)
{
    g_autofree char *token = g_strdup(g_getenv("GEMMWATCH_ADMIN_TOKEN"));
    if (token == NULL || g_strstrip(token)[0] == '\0') {
        g_free(token);
        token = token_file_read_or_create(error);
    }
    if (token == NULL) {
        return NULL;
    }
    log_withhold(token);
    Tokens *tokens = g_new0(Tokens, 1);
    tokens->admin_hash = hash_of(token);
    return tokens;
}

void tokens_free(Tokens *tokens)
{
    g_free(tokens->admin_hash);
    g_free(tokens);
}

bool tokens_is_first(const Tokens *tokens, const char *token)
{
    g_autofree char *hash = hash_of(token);
    return g_str_equal(hash, tokens->admin_hash);
}

bool tokens_look_up(Db *db, const char *token, StoredToken *stored, GError **error)
{
    g_autofree char *hash = hash_of(token);
    if (!tokens_find(db, hash, stored, error)) {
        return false;
    }

    /* A database that cannot be written to, as when its disk is full, can still be read. */
    if (stored->id != 0 && !stored->is_use_noted) {
        tokens_note_use(db, stored->id, NULL);
    }
    return true;
}

cJSON *tokens_add(Db *db, const NewToken *wanted, GError **error)
{
    g_autofree char *secret = token_generate(error);
    if (secret == NULL) {
        return NULL;
    }
    g_autofree char *token =
        wanted->project != NULL ? token_confine(secret, wanted->project) : g_strdup(secret);
    g_autofree char *hash = hash_of(token);
    int64_t id = 0;
    cJSON *json =
        tokens_insert(db, wanted, hash, &id, error) ? tokens_describe(db, 0, id, error) : NULL;
    if (json != NULL) {
        cJSON_AddStringToObject(json, "token", token);
    }
    return json;
}

cJSON *tokens_revoke(Db *db, int64_t project_id, int64_t id, GError **error)
{
    g_autoptr(cJSON) before = tokens_describe(db, project_id, id, error);
    return before != NULL && tokens_mark_revoked(db, id, error)
               ? tokens_describe(db, project_id, id, error)
               : NULL;
}
