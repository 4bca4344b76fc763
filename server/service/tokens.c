#include "tokens.h"

#include "gemmwatch/error.h"
#include "gemmwatch/token_file.h"
#include "monitor/log.h"
#include "store/tokens.h"

#include <inttypes.h>

#define HOW_TO_GET_ONE "an admin makes one with `gemmwatch token add NAME --scope %s`"

struct Tokens {
    char *admin_hash;
};

const char *const token_scope_names[] = {"read", "submit", "agent", "admin", NULL};

bool token_scope_allows(Scope held, Scope needed)
{
    return held == needed || held == SCOPE_ADMIN || needed == SCOPE_READ ||
           (needed == SCOPE_SUBMIT_OR_AGENT && held != SCOPE_READ);
}

static const char *least_scope_name(Scope needed)
{
    return token_scope_names[needed == SCOPE_SUBMIT_OR_AGENT ? SCOPE_SUBMIT : needed];
}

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

static bool refuse_stranger(const char *token, Scope needed, GError **error)
{
    const char *problem = token != NULL ? "this token is not valid here"
                          : needed == SCOPE_READ
                              ? "this server is private, so reading needs a token"
                              : "this needs a token";
    return error_fail(error, ERROR_UNAUTHORIZED,
                      "%s; send the header \"Authorization: Bearer TOKEN\" (the client reads "
                      "GEMMWATCH_TOKEN). The first token is the server's GEMMWATCH_ADMIN_TOKEN, or "
                      "is in its user's ~/.config/gemmwatch/token, and " HOW_TO_GET_ONE,
                      problem, least_scope_name(needed));
}

static bool check_stored(const StoredToken *stored, Scope needed, GError **error)
{
    if (!g_str_equal(stored->state, "active")) {
        return error_fail(error, ERROR_UNAUTHORIZED,
                          "the token \"%s\" is not valid any more: it is %s; " HOW_TO_GET_ONE,
                          stored->name, stored->state, stored->scope);
    }
    for (Scope held = 0; token_scope_names[held] != NULL; held++) {
        if (g_str_equal(token_scope_names[held], stored->scope) &&
            token_scope_allows(held, needed)) {
            return true;
        }
    }
    return error_fail(error, ERROR_FORBIDDEN,
                      "the token \"%s\" has the scope %s, and this needs %s; " HOW_TO_GET_ONE,
                      stored->name, stored->scope, least_scope_name(needed),
                      least_scope_name(needed));
}

static bool find_stored(DbPool *pool, const char *hash, Scope needed, StoredToken *stored,
                        GError **error)
{
    g_autoptr(Db) db =
        needed == SCOPE_AGENT ? db_acquire_for_agent(pool, error) : db_acquire(pool, error);
    if (db == NULL || !tokens_find(db, hash, stored, error)) {
        return false;
    }

    /* A database that cannot be written to, as when its disk is full, can still be read. */
    if (stored->id != 0 && !stored->is_use_noted) {
        tokens_note_use(db, stored->id, NULL);
    }
    return true;
}

bool tokens_authorise(const Tokens *tokens, DbPool *pool, const char *token, Scope needed,
                      char **caller, GError **error)
{
    g_autofree char *hash = token != NULL ? hash_of(token) : NULL;
    if (g_strcmp0(hash, tokens->admin_hash) == 0) {
        *caller = g_strdup("first");
        return true;
    }
    g_auto(StoredToken) stored = {0};
    if (token != NULL && token_is_generated(token) &&
        !find_stored(pool, hash, needed, &stored, error)) {
        return false;
    }
    if (stored.id == 0) {
        return refuse_stranger(token, needed, error);
    }
    *caller = g_strdup_printf("%" PRId64 ":%s", stored.id, stored.name);
    return check_stored(&stored, needed, error);
}

cJSON *tokens_add(Db *db, const char *name, Scope scope, int64_t days, GError **error)
{
    g_autofree char *token = token_generate(error);
    g_autofree char *hash = token != NULL ? hash_of(token) : NULL;
    int64_t id = 0;
    cJSON *json =
        hash != NULL && tokens_insert(db, name, token_scope_names[scope], hash, days, &id, error)
            ? tokens_describe(db, id, error)
            : NULL;
    if (json != NULL) {
        cJSON_AddStringToObject(json, "token", token);
    }
    return json;
}

cJSON *tokens_revoke(Db *db, int64_t id, GError **error)
{
    return tokens_mark_revoked(db, id, error) ? tokens_describe(db, id, error) : NULL;
}
