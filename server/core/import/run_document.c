/* gemmwatch's own run documents: one, one after another, or a list of them. */
#include "foreign_json.h"
#include "source.h"

#include <string.h>

enum {
    HEAD_BYTES = 1 << 20 /* room for the longest ancestry */
};

/* nccl-tests' report has `results` too, after its `args`. */
static bool has_results(const cJSON *value)
{
    const cJSON *document = cJSON_IsArray(value) ? value->child : value;
    return json_member(document, "results") != NULL && !nccl_tests_adapter.detect_json(document);
}

/* It is told from its start, so that a large one is parsed only once. */
bool run_document_starts(const char *text)
{
    const char *start = text + strspn(text, "[ \t\n");
    size_t size_bytes = strnlen(start, HEAD_BYTES);
    return json_starts_text(text) && json_has_list(start, size_bytes, "results") &&
           !json_has_list(start, size_bytes, "args");
}

static bool read_document(JsonText *source, const Fields *defaults, Import *import, GError **error)
{
    Run *run = run_parse(source, defaults, import->warnings, error);
    if (run == NULL) {
        return error_prefix(error, "document %u: ", import->runs->len + 1);
    }
    g_ptr_array_add(import->runs, run);
    import->result_count += run->results->len;
    return import_check_room(import, error);
}

static bool read_list(JsonText *source, const Fields *defaults, Import *import, GError **error)
{
    GError *fault = NULL;
    for (bool is_first = true; json_step(source, is_first, &fault); is_first = false) {
        if (!read_document(source, defaults, import, error)) {
            return false;
        }
    }
    if (fault != NULL) {
        g_propagate_error(error, fault);
    }
    return fault == NULL;
}

static bool parse_documents(const char *text, Import *import, GError **error)
{
    g_auto(Fields) defaults = {0};
    if (import_setting(import, "op") != NULL) {
        fields_set_text(&defaults, "op", import_setting(import, "op"));
    }
    if (import->options->unit != NULL) {
        fields_set_text(&defaults, "unit", import->options->unit);
    }
    import->has_used_unit = true;
    JsonText source = {text, strlen(text), strspn(text, " \t\n")};
    bool is_read = true;
    while (is_read && source.offset < source.size_bytes) {
        is_read = text[source.offset] == '[' ? read_list(&source, &defaults, import, error)
                                             : read_document(&source, &defaults, import, error);
    }
    return is_read;
}

const Adapter run_document_adapter = {
    .name = "gemmwatch",
    .parse = parse_documents,
    .is_verbatim = true,
    .detect_json = has_results,
};
