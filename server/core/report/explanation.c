#include "gemmwatch/explanation.h"

#include "gemmwatch/table.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>
#include <string.h>

enum {
    RUNS_SHOWN_MAX = 8,
    RESULTS_SHOWN_MAX = 6,
};

bool explanation_has_doubt(const cJSON *explanation)
{
    const cJSON *table = NULL;
    const cJSON *column = NULL;
    cJSON_ArrayForEach (table, json_member(explanation, "tables")) {
        cJSON_ArrayForEach (column, json_member(table, "columns")) {
            if (json_member(column, "doubt") != NULL) {
                return true;
            }
        }
    }
    return false;
}

void explanation_add_source(cJSON *explanation, const char *source, const GError *refusal)
{
    cJSON_AddStringToObject(explanation, "mapping_source", source);
    if (refusal != NULL && json_member(explanation, "tables") == NULL &&
        strstr(refusal->message, "no longer fits its mapping") != NULL) {
        cJSON_AddTrueToObject(explanation, "misfit");
    }
}

static void add_figure(const Result *result, Table *table)
{
    double value = result_value(result);
    if (isnan(value) || result_is_time(result)) {
        table_add_seconds(table, value);
    } else {
        table_add_printf(table, "%g %s", value, result->unit);
    }
}

static void add_result(const Result *result, Table *table)
{
    g_autofree char *params = fields_describe(&result->subject.params);
    g_autofree char *tags = fields_describe(&result->tags);
    table_add(table, result->subject.op);
    table_add(table, params);
    table_add(table, result->subject.metric);
    table_add(table, result->config != NULL ? result->config : "");
    add_figure(result, table);
    table_add_number(table, result->sample_count > 1 ? (double)result->sample_count : NAN, 0, "");
    table_add(table, check_names[result->check]);
    table_add(table, result->label != NULL ? result->label : "");
    table_add(table, tags);
}

/* As --set would give them. */
static char *describe_fields(const Run *run)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        if (run_text(run, field) != NULL) {
            text_list_add(words, "%s=%s", field->name, run_text(run, field));
        }
    }
    if (run->device_index != DEVICE_INDEX_NONE) {
        text_list_add(words, "device_index=%d", (int)run->device_index);
    }
    if (run->nodes->len > 0) {
        g_autofree char *nodes = text_list_join(run->nodes, ",");
        text_list_add(words, "nodes=%s", nodes);
    }
    if (run->time_us != RUN_TIME_NONE) {
        g_autofree char *time = text_from_time(run->time_us);
        text_list_add(words, "time=%s", time);
    }
    for (size_t i = 0; i < run->env.count; i++) {
        text_list_add(words, "env.%s=%s", run->env.items[i]->name, run->env.items[i]->text);
    }
    g_autofree char *text = text_list_join(words, " ");
    return text_printable(text);
}

static void write_run(const Run *run, guint number, GString *out)
{
    guint count = run->results->len;
    size_t failed_count = run_count_checks(run, CHECK_FAILED);
    g_string_append_printf(out, "\nRun %u has %u result%s", number, count, text_plural(count));
    if (failed_count > 0) {
        g_string_append_printf(out, ", of which %zu failed", failed_count);
    }
    g_autofree char *fields = describe_fields(run);
    g_string_append_printf(out, "%s%s\n", fields[0] != '\0' ? ", and " : ":", fields);

    g_autoptr(Table) table = table_with_titles("Op", "Parameters", "Metric", "Config", ">Figure",
                                               ">Samples", "Check", "Label", "Tags", NULL);
    for (guint i = 0; i < MIN(count, RESULTS_SHOWN_MAX); i++) {
        add_result(run->results->pdata[i], table);
    }
    table_write_text(table, out);
    if (count > RESULTS_SHOWN_MAX) {
        g_string_append_printf(out, "and %u more\n", count - RESULTS_SHOWN_MAX);
    }
}

void explanation_write(const cJSON *explanation, const GPtrArray *runs, GString *out)
{
    static const char *const facts[][2] = {
        {"file", "File"}, {"format", "Format"}, {"mapping_source", "Mapping"}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *text = cJSON_GetStringValue(json_member(explanation, facts[i][0]));
        if (text != NULL) {
            table_write_fact(out, facts[i][1], "%s", text);
        }
    }
    import_write_columns(explanation, out);
    guint count = runs != NULL ? runs->len : 0;
    for (guint i = 0; i < MIN(count, RUNS_SHOWN_MAX); i++) {
        write_run(runs->pdata[i], i + 1, out);
    }
    if (count > RUNS_SHOWN_MAX) {
        g_string_append_printf(out, "\nAnd %u more run%s.\n", count - RUNS_SHOWN_MAX,
                               text_plural(count - RUNS_SHOWN_MAX));
    }
}
