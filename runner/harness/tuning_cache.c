#include "tuning_cache.h"

#include "gemmwatch/error.h"

#include <errno.h>

static char *path_for(const char *scope, const Case *plain)
{
    g_autofree char *subject = case_key(plain);
    g_autofree char *key = g_strconcat(scope, "\n", subject, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/gemmwatch/tuning/%.32s.json", g_get_user_cache_dir(), hash);
}

char *tuning_cache_find(const char *scope, const Case *plain)
{
    g_autofree char *path = path_for(scope, plain);
    g_autofree char *text = NULL;
    gsize size_bytes = 0;
    g_autoptr(cJSON) entry = g_file_get_contents(path, &text, &size_bytes, NULL)
                                 ? json_parse(text, size_bytes, NULL)
                                 : NULL;
    return g_strdup(cJSON_GetStringValue(json_member(entry, "algorithm")));
}

bool tuning_cache_save(const char *scope, const Case *plain, const char *winner, GError **error)
{
    /* The file's name is the key. The rest is for a person who looks inside. */
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "algorithm", winner);
    case_add_to_json(plain, entry);
    cJSON_AddRawToObject(entry, "scope", scope);
    g_autofree char *text = json_print(entry);

    g_autofree char *path = path_for(scope, plain);
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0700) != 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "%s: %s", directory, g_strerror(errno));
    }
    return g_file_set_contents(path, text, -1, error);
}
