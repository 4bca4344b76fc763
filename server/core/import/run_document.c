/* gemmwatch's own run documents: one, one after another, or a list of them. */
#include "adapter.h"

#include <string.h>

/* nccl-tests' report has `results` too. */
static bool has_results(const cJSON *value)
{
    const cJSON *document = cJSON_IsArray(value) ? value->child : value;
    return json_member(document, "results") != NULL && !nccl_tests_adapter.detect_json(document);
}

static void supply_if_absent(const cJSON *document, const char *name, const char *value)
{
    cJSON *result = NULL;
    cJSON_ArrayForEach (result, json_member(document, "results")) {
        if (value != NULL && cJSON_IsObject(result) && json_member(result, name) == NULL) {
            cJSON_DeleteItemFromObjectCaseSensitive(result, name);
            cJSON_AddStringToObject(result, name, value);
        }
    }
}

static bool read_document(const cJSON *document, Import *import, GError **error)
{
    supply_if_absent(document, "op", fields_text(&import->options->settings, "op"));
    supply_if_absent(document, "unit", import->options->unit);
    Run *run = run_from_json(document, import->warnings, error);
    if (run == NULL) {
        return error_prefix(error, "document %u: ", import->runs->len + 1);
    }
    g_ptr_array_add(import->runs, run);
    return true;
}

static bool read_value(const cJSON *value, Import *import, GError **error)
{
    if (!cJSON_IsArray(value)) {
        return read_document(value, import, error);
    }
    const cJSON *document = NULL;
    cJSON_ArrayForEach (document, value) {
        if (!read_document(document, import, error)) {
            return false;
        }
    }
    return true;
}

static bool parse_documents(const char *text, Import *import, GError **error)
{
    size_t size_bytes = strlen(text);
    size_t offset = 0;
    import->has_used_unit = true;
    while (offset < size_bytes) {
        g_autoptr(cJSON) value = json_parse_next(text, size_bytes, &offset, error);
        if (value == NULL || !read_value(value, import, error)) {
            return false;
        }
    }
    return true;
}

const Adapter run_document_adapter = {
    .name = "gemmwatch",
    .parse = parse_documents,
    .is_verbatim = true,
    .detect_json = has_results,
};
