#include "tokens.h"

#include "gemmwatch/error.h"
#include "gemmwatch/token_file.h"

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
    Tokens *tokens = g_new0(Tokens, 1);
    tokens->admin_hash = hash_of(token);
    return tokens;
}

void tokens_free(Tokens *tokens)
{
    g_free(tokens->admin_hash);
    g_free(tokens);
}

bool tokens_check(const Tokens *tokens, const char *token, const char *action, GError **error)
{
    g_autofree char *hash = token != NULL ? hash_of(token) : NULL;
    return g_strcmp0(hash, tokens->admin_hash) == 0 ||
           error_fail(
               error, ERROR_UNAUTHORIZED,
               "%s %s; send the header \"Authorization: Bearer TOKEN\" (the client reads "
               "GEMMWATCH_TOKEN), with the server's GEMMWATCH_ADMIN_TOKEN or the token in its "
               "user's ~/.config/gemmwatch/token",
               token == NULL ? action : "this token",
               token == NULL ? "needs a token" : "is not valid here");
}
