/* One prediction from measurements, for people and for programs. */
#include "gemmwatch/predictor.h"

#include "gemmwatch/report.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

static void add_source(const Estimate *estimate, cJSON *json, GString *text)
{
    const Run *newest = estimate->runs->pdata[0];
    json_add_text_or_null(json, "device", newest->device);
    json_add_text_or_null(json, "impl", newest->impl);
    cJSON_AddStringToObject(json, "origin", origin_names[newest->origin]);
    json_add_number(json, "shape_count", estimate->shape_count);
    cJSON *ids = cJSON_AddArrayToObject(json, "runs");
    for (guint i = 0; newest->id != 0 && i < estimate->runs->len; i++) {
        const Run *run = estimate->runs->pdata[i];
        cJSON_AddItemToArray(ids, cJSON_CreateNumber((double)run->id));
    }
    table_write_fact(text, "From", "%u %s shape%s in %u run%s%s%s%s%s", estimate->shape_count,
                     origin_names[newest->origin], text_plural(estimate->shape_count),
                     estimate->runs->len, text_plural(estimate->runs->len),
                     newest->impl != NULL ? " of " : "", newest->impl != NULL ? newest->impl : "",
                     newest->device != NULL ? " on " : "",
                     newest->device != NULL ? newest->device : "");
}

static void add_nearest(const Estimate *estimate, cJSON *json, GString *text)
{
    cJSON *list = cJSON_AddArrayToObject(json, "nearest");
    g_autoptr(Table) table = table_with_titles("Nearest measured", ">Time", NULL);
    for (const Result *const *result = estimate->nearest; *result != NULL; result++) {
        cJSON *item = json_append_object(list);
        case_add_to_json(&(*result)->subject, item);
        json_add_number(item, "time_s", result_value(*result));
        g_autofree char *description = case_describe(&(*result)->subject);
        table_add(table, description);
        table_add_seconds(table, result_value(*result));
    }
    g_string_append_c(text, '\n');
    table_write_text(table, text);
}

bool estimate_report(Predictor *predictor, const Fields *question, bool as_text, GString *out,
                     GError **error)
{
    g_auto(Case) subject = {0};
    g_auto(Estimate) estimate = {0};
    if (!question_to_case(question, &subject, error) ||
        !predictor_estimate(predictor, &subject, &estimate, error) ||
        !question_check_names(&subject, &estimate.nearest[0]->subject.params, error)) {
        return false;
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    case_add_to_json(&subject, json);
    json_add_number(json, "time_s", estimate.time_s);
    json_add_number(json, "low_s", estimate.low_s);
    json_add_number(json, "high_s", estimate.high_s);
    cJSON_AddStringToObject(json, "bound", bound_names[estimate.bound]);
    cJSON_AddBoolToObject(json, "measured", estimate.is_measured);
    json_add_text_or_null(json, "widened", estimate.widened);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *description = case_describe(&subject);
    g_autofree char *time = unit_format_seconds(estimate.time_s);
    g_autofree char *low = unit_format_seconds(estimate.low_s);
    g_autofree char *high = unit_format_seconds(estimate.high_s);
    table_write_fact(text, "Case", "%s", description);
    table_write_fact(text, "Time", "%s %s, bound by %s", time,
                     estimate.is_measured ? "as measured" : "predicted",
                     bound_names[estimate.bound]);
    table_write_fact(text, "90% within", "%s to %s", low, high);
    if (estimate.widened != NULL) {
        table_write_fact(text, "Widened", "%s", estimate.widened);
    }
    prediction_add_rate(&subject, estimate.time_s, json, text);
    add_source(&estimate, json, text);
    add_nearest(&estimate, json, text);
    if (as_text) {
        g_string_append(out, text->str);
    } else {
        report_append_json(out, json);
    }
    return true;
}
