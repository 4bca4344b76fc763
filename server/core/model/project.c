#include "gemmwatch/project.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

enum {
    NAME_LENGTH_MAX = 63
};

bool project_check_name(const char *name, GError **error)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    if (g_ascii_isalnum(name[0]) && name[length] == '\0' && length <= NAME_LENGTH_MAX) {
        return true;
    }
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *excerpt = text_excerpt(valid);
    return error_invalid(error,
                         "\"%s\" cannot name a project: use up to %d ASCII letters, digits, dots, "
                         "dashes and underscores, starting with a letter or a digit",
                         excerpt, NAME_LENGTH_MAX);
}

bool project_is_default(const char *name)
{
    return g_ascii_strcasecmp(name, DEFAULT_PROJECT) == 0;
}
