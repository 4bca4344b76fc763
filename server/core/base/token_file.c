#include "gemmwatch/token_file.h"

#include "gemmwatch/error.h"
#include "gemmwatch/project.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#define TOKEN_PREFIX "gw_"

enum {
    TOKEN_RANDOM_BYTES = 24,
    TOKEN_LENGTH = (int)sizeof TOKEN_PREFIX - 1 + 2 * TOKEN_RANDOM_BYTES,
};

char *token_file_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "gemmwatch", "token", NULL);
}

char *token_file_read(void)
{
    g_autofree char *path = token_file_path();
    g_autofree char *token = NULL;
    if (!g_file_get_contents(path, &token, NULL, NULL) || g_strstrip(token)[0] == '\0') {
        return NULL;
    }
    return g_steal_pointer(&token);
}

char *token_generate(GError **error)
{
    unsigned char bytes[TOKEN_RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes) {
        error_set(error, ERROR_INTERNAL, "could not make a token: %s", g_strerror(errno));
        return NULL;
    }
    GString *token = g_string_new(TOKEN_PREFIX);
    for (size_t i = 0; i < sizeof bytes; i++) {
        g_string_append_printf(token, "%02x", bytes[i]);
    }
    return g_string_free(token, FALSE);
}

char *token_confine(const char *token, const char *project)
{
    return g_strconcat(token, "_", project, NULL);
}

const char *token_project(const char *token)
{
    bool is_confined = g_str_has_prefix(token, TOKEN_PREFIX) && strlen(token) > TOKEN_LENGTH &&
                       token[TOKEN_LENGTH] == '_' &&
                       project_check_name(token + TOKEN_LENGTH + 1, NULL);
    return is_confined ? token + TOKEN_LENGTH + 1 : NULL;
}

bool token_is_generated(const char *token)
{
    return g_str_has_prefix(token, TOKEN_PREFIX) &&
           (strlen(token) == TOKEN_LENGTH || token_project(token) != NULL);
}

char *token_pattern(void)
{
    return g_strdup_printf(TOKEN_PREFIX "[0-9a-f]{%d}", 2 * TOKEN_RANDOM_BYTES);
}

char *token_file_read_or_create(GError **error)
{
    char *saved = token_file_read();
    if (saved != NULL) {
        return saved;
    }
    g_autofree char *token = token_generate(error);
    if (token == NULL) {
        return NULL;
    }

    g_autofree char *path = token_file_path();
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *line = g_strconcat(token, "\n", NULL);
    if (g_mkdir_with_parents(directory, 0700) != 0 ||
        !g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "could not save a token in %s; make that writable, or set GEMMWATCH_ADMIN_TOKEN",
                  path);
        return NULL;
    }
    return g_steal_pointer(&token);
}
