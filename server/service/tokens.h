/* Who may do what: the server's first token, and those that were made with it. */
#ifndef SERVER_SERVICE_TOKENS_H
#define SERVER_SERVICE_TOKENS_H

#include "db/db.h"
#include "http/http.h"

typedef struct Tokens Tokens;

/* The scopes that a token can have, in the order of Scope, and then NULL. */
extern const char *const token_scope_names[];

/* Whether a token of scope `held` may use a route of scope `needed`. */
bool token_scope_allows(Scope held, Scope needed);

/* GEMMWATCH_ADMIN_TOKEN, or else the token saved for this user, made at the first start. */
Tokens *tokens_load(GError **error);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

/*
 * `token` is NULL when the request had none. A token that is known, even if it is refused, is named
 * in `*caller`. Nothing is cached, so a revocation holds at once on every server.
 */
bool tokens_authorise(const Tokens *tokens, DbPool *pool, const char *token, Scope needed,
                      char **caller, GError **error);

/* Its description, with the only copy of the token itself. For 0 `days` it never expires. */
cJSON *tokens_add(Db *db, const char *name, Scope scope, int64_t days, GError **error);
cJSON *tokens_revoke(Db *db, int64_t id, GError **error);

#endif
