/* The suites in server/catalog/suites, which both programs carry. */
#include "gemmwatch/suite.h"

#include "gemmwatch/embedded.h"

#include <string.h>

#define SUITE_FILE_SUFFIX ".json"

extern const EmbeddedFile embedded_suites[];

GPtrArray *catalog_suite_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const EmbeddedFile *file = embedded_suites; file->name != NULL; file++) {
        g_ptr_array_add(names,
                        g_strndup(file->name, strlen(file->name) - strlen(SUITE_FILE_SUFFIX)));
    }
    return names;
}

Suite *catalog_suite(const char *name)
{
    g_autofree char *file_name = g_strconcat(name, SUITE_FILE_SUFFIX, NULL);
    const EmbeddedFile *file = embedded_find(embedded_suites, file_name);
    if (file == NULL) {
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = json_parse(file->data, file->size_bytes, &error);
    Suite *suite = json != NULL ? suite_from_json(json, &error) : NULL;
    if (suite == NULL) {
        g_error("the built-in suite %s is malformed: %s", name, error->message);
    }
    suite->is_built_in = true;
    return suite;
}
