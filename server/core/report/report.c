#include "writers.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

enum {
    PART_BYTES = 64 * 1024
};

static const ReportFormat formats[] = {
    {"json", REPORT_JSON_TYPE, report_write_json, report_stream_json},
    {"text", REPORT_TEXT_TYPE, report_write_text, NULL},
    {"markdown", "text/markdown; charset=utf-8", report_write_markdown, NULL},
    {"csv", "text/csv; charset=utf-8", report_write_csv, report_stream_csv},
    {"junit", "application/xml", report_write_junit, NULL},
};

const ReportFormat *report_format_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i].name, name)) {
            return &formats[i];
        }
        g_ptr_array_add(names, (char *)formats[i].name);
    }
    g_autofree char *known = text_list_join(names, ", ");
    error_set(error, ERROR_INVALID_INPUT, "format: must be one of %s", known);
    return NULL;
}

void report_hand_over(GString *out, ReportSink sink)
{
    if (sink != NULL && out->len > PART_BYTES) {
        sink(out);
        g_string_truncate(out, 0);
    }
}

void report_append_json(GString *out, const cJSON *json)
{
    g_autofree char *text = json_print(json);
    g_string_append(out, text);
    g_string_append_c(out, '\n');
}

void report_append_open_json(GString *out, const cJSON *object)
{
    g_autofree char *text = json_print(object);
    g_string_append_len(out, text, (gssize)strlen(text) - 1);
}
