/* The file through which a local server hands its token to the same user's client. */
#ifndef GEMMWATCH_TOKEN_FILE_H
#define GEMMWATCH_TOKEN_FILE_H

#include <glib.h>
#include <stdbool.h>

/* A new random secret. */
char *token_generate(GError **error);

/* A confined token ends in its project's name, so that a client knows that with no server. */
char *token_confine(const char *token, const char *project);
const char *token_project(const char *token); /* NULL if it names none */

/* Whether token_generate could have made it, confined or not. */
bool token_is_generated(const char *token);

/* A regular expression for all that it makes. */
char *token_pattern(void);

char *token_file_path(void);

/* NULL when there is no saved token. */
char *token_file_read(void);

/* The saved token, or a new random one that is then saved for this user alone. */
char *token_file_read_or_create(GError **error);

#endif
