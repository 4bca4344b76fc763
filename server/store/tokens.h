/* The tokens table, which holds hashes and never tokens. Each `db` is the default project's. */
#ifndef SERVER_STORE_TOKENS_H
#define SERVER_STORE_TOKENS_H

#include "db/db.h"

typedef struct {
    int64_t id; /* 0 if there is none */
    char *name;
    char *scope;
    char *state;               /* active, expired or revoked */
    int64_t project_id;        /* 0 if it is not confined to one */
    int64_t newest_project_id; /* when it was made */
    char *nodes;               /* patterns between commas, or NULL for any node */
    bool is_use_noted;
} StoredToken;

void stored_token_clear(StoredToken *token);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredToken, stored_token_clear)

typedef struct {
    const char *name;
    const char *scope;
    int64_t days;           /* 0 if it never expires */
    int64_t project_id;     /* or 0 */
    const char *project;    /* or NULL */
    const GPtrArray *nodes; /* or NULL */
} NewToken;

bool tokens_insert(Db *db, const NewToken *token, const char *hash, int64_t *id, GError **error);
bool tokens_find(Db *db, const char *hash, StoredToken *token, GError **error);
bool tokens_note_use(Db *db, int64_t id, GError **error);
bool tokens_mark_revoked(Db *db, int64_t id, GError **error);

/* Among those that are confined to a project, or for 0 among all. */
cJSON *tokens_list(Db *db, int64_t project_id, GError **error);
cJSON *tokens_describe(Db *db, int64_t project_id, int64_t id, GError **error);

#endif
