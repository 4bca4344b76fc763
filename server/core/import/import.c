/* Picks the adapter for a file, and makes valid runs of what it reads. */
#include "adapter.h"

#include <string.h>

enum {
    LINE_WARNINGS_MAX = 100
};

static const Adapter *const adapters[] = {
    &run_document_adapter,
    &composable_kernel_adapter,
    &nccl_tests_adapter,
    &primus_turbo_adapter,
};

char *import_format_names(void)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++) {
        g_ptr_array_add(names, (char *)adapters[i]->name);
    }
    return text_list_join(names, ", ");
}

void import_warn(Import *import, size_t line_number, const char *format, ...)
{
    if (++import->warning_count > LINE_WARNINGS_MAX) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_list_add(import->warnings, "line %zu: %s", line_number, warning);
}

static char *print_header(const Run *run)
{
    g_autoptr(cJSON) json = run_header_to_json(run);
    return json_print(json);
}

Run *import_run_like(Import *import, const Run *header)
{
    g_autofree char *wanted = print_header(header);
    for (guint i = 0; i < import->runs->len; i++) {
        g_autofree char *existing = print_header(import->runs->pdata[i]);
        if (g_str_equal(existing, wanted)) {
            return import->runs->pdata[i];
        }
    }
    Run *run = run_copy_header(header);
    g_ptr_array_add(import->runs, run);
    return run;
}

static const Adapter *choose_adapter(const char *text, const char *format, GError **error)
{
    const Adapter *chosen = NULL;
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++) {
        if (format != NULL ? g_str_equal(adapters[i]->name, format) : adapters[i]->detect(text)) {
            chosen = adapters[i];
            g_ptr_array_add(fitting, (char *)chosen->name);
        }
    }
    if (fitting->len == 1) {
        return chosen;
    }

    g_autofree char *names =
        fitting->len ? text_list_join(fitting, " and ") : import_format_names();
    if (format != NULL) {
        error_set(error, ERROR_INVALID_INPUT, "format: must be one of %s", names);
    } else if (fitting->len > 1) {
        error_set(error, ERROR_INVALID_INPUT,
                  "this could be output of %s; split the file, or choose with --format", names);
    } else {
        error_set(error, ERROR_INVALID_INPUT,
                  "found no benchmark results in a format that gemmwatch reads (%s); if it is one "
                  "of these, --format will say what stands in the way",
                  names);
    }
    return NULL;
}

/* Through the document's own reader, so that no adapter can make a run that the server refuses. */
static Run *validated(const Run *run, GError **error)
{
    g_autofree char *text = run_print(run);
    g_autoptr(cJSON) json = json_parse(text, strlen(text), error);
    return json != NULL ? run_from_json(json, NULL, error) : NULL;
}

static bool finish_run(const Import *import, Run *run, GPtrArray *finished, GError **error)
{
    if (!settings_apply(&import->options->settings, run, import->warnings, error)) {
        return false;
    }
    g_autoptr(Run) valid = validated(run, error);
    return valid != NULL && run_merge_repeats(valid, finished, import->warnings, error);
}

static GPtrArray *finish(const Import *import, GError **error)
{
    g_autoptr(GPtrArray) finished = run_list_new();
    for (guint i = 0; i < import->runs->len; i++) {
        Run *run = import->runs->pdata[i];
        if (run->results->len > 0 && !finish_run(import, run, finished, error)) {
            return NULL;
        }
    }
    if (finished->len == 0) {
        const GPtrArray *warnings = import->warnings;
        error_set(error, ERROR_INVALID_INPUT, "there is no complete result in it%s%s",
                  warnings->len > 0 ? "; " : "",
                  warnings->len > 0 ? (char *)warnings->pdata[0] : "");
        return NULL;
    }

    /* One key cannot stand for several runs. */
    const char *key = fields_text(&import->options->settings, "key");
    for (guint i = 1; key != NULL && i < finished->len; i++) {
        run_set_part_key(finished->pdata[i], key, i);
    }
    return g_steal_pointer(&finished);
}

GPtrArray *import_runs(const char *bytes, size_t size_bytes, const ImportOptions *options,
                       GPtrArray *warnings, GError **error)
{
    g_autofree char *text = text_decode(bytes, size_bytes, warnings, error);
    if (text == NULL) {
        return NULL;
    }
    if (text[strspn(text, " \t\n")] == '\0') {
        error_set(error, ERROR_INVALID_INPUT, "the input is empty; did the benchmark run?");
        return NULL;
    }
    const Adapter *adapter = choose_adapter(text, options->format, error);
    if (adapter == NULL) {
        return NULL;
    }
    if (options->unit != NULL && adapter != &run_document_adapter) {
        text_list_add(warnings, "the unit given was not used: %s states its own", adapter->name);
    }

    g_autoptr(GPtrArray) read = run_list_new();
    Import import = {.options = options, .runs = read, .warnings = warnings};
    GPtrArray *runs = adapter->parse(text, &import, error) ? finish(&import, error) : NULL;
    if (runs == NULL) {
        g_prefix_error(error, "could not import %s output: ", adapter->name);
    } else if (import.warning_count > LINE_WARNINGS_MAX) {
        text_list_add(warnings, "and %zu more lines", import.warning_count - LINE_WARNINGS_MAX);
    }
    return runs;
}
