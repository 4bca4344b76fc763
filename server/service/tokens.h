/* The server's first token, and those that were made with it. */
#ifndef SERVER_SERVICE_TOKENS_H
#define SERVER_SERVICE_TOKENS_H

#include "store/tokens.h"

typedef struct Tokens Tokens;

/* GEMMWATCH_ADMIN_TOKEN, or else the token saved for this user, made at the first start. */
Tokens *tokens_load(GError **error);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

bool tokens_is_first(const Tokens *tokens, const char *token);

/* Nothing is cached, so a revocation holds at once on every server. */
bool tokens_look_up(Db *db, const char *token, StoredToken *stored, GError **error);

/* Its description, with the only copy of the token itself. */
cJSON *tokens_add(Db *db, const NewToken *wanted, GError **error);
cJSON *tokens_revoke(Db *db, int64_t project_id, int64_t id, GError **error);

#endif
