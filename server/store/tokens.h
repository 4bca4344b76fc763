/* The tokens table, which holds hashes and never tokens. */
#ifndef SERVER_STORE_TOKENS_H
#define SERVER_STORE_TOKENS_H

#include "db/db.h"

typedef struct {
    int64_t id; /* 0 if there is none */
    char *name;
    char *scope;
    char *state; /* active, expired or revoked */
    bool is_use_noted;
} StoredToken;

void stored_token_clear(StoredToken *token);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredToken, stored_token_clear)

bool tokens_insert(Db *db, const char *name, const char *scope, const char *hash, int64_t days,
                   int64_t *id, GError **error);
bool tokens_find(Db *db, const char *hash, StoredToken *token, GError **error);
bool tokens_note_use(Db *db, int64_t id, GError **error);
bool tokens_mark_revoked(Db *db, int64_t id, GError **error);
cJSON *tokens_list(Db *db, GError **error);
cJSON *tokens_describe(Db *db, int64_t id, GError **error);

#endif
