/* Who may write, and on a private server read. */
#ifndef SERVER_SERVICE_TOKENS_H
#define SERVER_SERVICE_TOKENS_H

#include <glib.h>
#include <stdbool.h>

typedef struct Tokens Tokens;

/* GEMMWATCH_ADMIN_TOKEN, or else the token saved for this user, made at the first start. */
Tokens *tokens_load(GError **error);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

/* `token` is NULL when the request had none. `action`, such as "writing", is for the error. */
bool tokens_check(const Tokens *tokens, const char *token, const char *action, GError **error);

#endif
