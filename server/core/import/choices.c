#include "choices.h"

static char *identify(const Result *result)
{
    g_autofree char *subject = case_key(&result->subject);
    return g_strconcat(subject, result->config, NULL);
}

static void make_configs(Run *run, const char *tag)
{
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mixed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        const char *choice = fields_text(&result->tags, tag);
        g_autofree char *key = choice != NULL ? identify(result) : NULL;
        const char *earlier = key != NULL ? g_hash_table_lookup(first, key) : NULL;
        if (key != NULL && earlier == NULL) {
            g_hash_table_insert(first, g_steal_pointer(&key), (char *)choice);
        } else if (key != NULL && !g_str_equal(earlier, choice)) {
            g_hash_table_add(mixed, g_steal_pointer(&key));
        }
    }
    for (guint i = 0; g_hash_table_size(mixed) > 0 && i < run->results->len; i++) {
        Result *result = run->results->pdata[i];
        const char *choice = fields_text(&result->tags, tag);
        g_autofree char *key = identify(result);
        if (choice != NULL && g_hash_table_contains(mixed, key)) {
            name_take(&result->config, g_strjoin(" ", tag, choice, result->config, NULL));
        }
    }
}

void choices_make_configs(Import *import, const char *tag)
{
    for (guint i = 0; i < import->runs->len; i++) {
        make_configs(import->runs->pdata[i], tag);
    }
}
