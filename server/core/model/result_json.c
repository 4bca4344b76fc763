/* A result's JSON form. */
#include "gemmwatch/run.h"

#include "gemmwatch/error.h"
#include "gemmwatch/family.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>

/* No clock gives a time outside these, and within them ratios and rates stay finite. */
#define TIME_MIN_S 1e-18
#define TIME_MAX_S 1e9

/* The metric of a quantity that is not a time and was given no name. */
#define METRIC_UNNAMED "value"

enum {
    BETTER_LOWER,
    BETTER_HIGHER,
    BETTER_UNSTATED
};

static const char *const better_names[] = {"lower", "higher", NULL};

static const char *const result_members[] = {
    "op",    "params", "metric", "label",  "config",          "tags",  "unit", "samples",
    "value", "better", "check",  "reason", "dropped_samples", "calls", NULL};

static const char *const dropped_members[] = {"count", "deviation", NULL};

static bool read_samples(Result *result, const cJSON *json, GError **error)
{
    const cJSON *samples = json_member(json, "samples");
    const cJSON *value = json_member(json, "value");
    if (samples != NULL && value != NULL) {
        return error_invalid(error, "give either samples or value, not both");
    }
    if (value != NULL) {
        if (!cJSON_IsNumber(value)) {
            return error_invalid(error, "value: must be a number, not %s", json_kind_name(value));
        }
        result_add_sample(result, value->valuedouble);
        return true;
    }
    if (samples != NULL &&
        (!cJSON_IsArray(samples) || cJSON_GetArraySize(samples) > RESULT_SAMPLES_MAX)) {
        return error_invalid(error, "samples: must be a list of at most %d numbers",
                             RESULT_SAMPLES_MAX);
    }
    const cJSON *sample = NULL;
    cJSON_ArrayForEach (sample, samples) {
        if (!cJSON_IsNumber(sample)) {
            return error_invalid(error, "samples[%u]: must be a number, not %s",
                                 result->sample_count, json_kind_name(sample));
        }
        result_add_sample(result, sample->valuedouble);
    }
    return true;
}

static bool read_dropped(Result *result, const cJSON *json, GError **error)
{
    int64_t count = 0;
    if (!json_expect_object(json, dropped_members, error) ||
        !json_read_integer(json, "count", 2, RESULT_SAMPLES_MAX, &count, error)) {
        return false;
    }
    double deviation = cJSON_GetNumberValue(json_member(json, "deviation"));
    if (count == 0 || !(deviation >= 0)) {
        return error_invalid(error, "needs a count, and a deviation of zero or more");
    }
    if (result->sample_count != 1) {
        return error_invalid(error, "goes with one sample, their median, and not with %u",
                             result->sample_count);
    }
    result->dropped = (DroppedSamples){(guint)count, deviation};
    return true;
}

static bool read_dropped_if_present(Result *result, const cJSON *json, GError **error)
{
    const cJSON *dropped = json_member(json, "dropped_samples");
    return dropped == NULL || read_dropped(result, dropped, error) ||
           error_prefix(error, "dropped_samples: ");
}

static bool convert_to_seconds(Result *result, const Unit *unit, double work, GError **error)
{
    for (guint i = 0; i < result->sample_count; i++) {
        double *sample = &result_samples(result)[i];
        double time_s = unit_to_seconds(unit, *sample, work);
        if (!(time_s >= TIME_MIN_S && time_s <= TIME_MAX_S)) {
            return error_invalid(error,
                                 "samples[%u]: %g %s cannot have been measured; a time or a rate "
                                 "is above zero. Where there is none, leave the samples out and "
                                 "set check to failed or skipped",
                                 i, *sample, unit->name);
        }
        if (result->dropped.count > 0) {
            result->dropped.deviation *= time_s / *sample; /* the same share of the median */
        }
        *sample = time_s;
    }
    return isfinite(result->dropped.deviation) ||
           error_invalid(error, "dropped_samples: the deviation is too large to become a time");
}

static bool keep_other_quantity(Result *result, const char *unit_name, int better, bool has_metric,
                                GError **error)
{
    g_autofree char *excerpt = text_excerpt(unit_name);
    if (better == BETTER_UNSTATED && unit_find(unit_name) != NULL) {
        return error_invalid(error,
                             "unit: %s cannot become a time, because params do not give this op's "
                             "work (a GEMM's m, n, k and groups; a collective's bytes and ranks); "
                             "add them, or add \"better\": \"higher\" to keep it as it is",
                             excerpt);
    }
    if (better == BETTER_UNSTATED) {
        return error_invalid(error,
                             "unit: \"%s\" is not a time (s, ms, us, ns) or a known rate (TFLOPS, "
                             "GB/s); for another quantity add \"better\": \"higher\" or \"lower\"",
                             excerpt);
    }
    if (!has_metric) {
        name_replace(&result->subject.metric, METRIC_UNNAMED);
    }
    name_replace(&result->unit, unit_name);
    result->higher_is_better = better == BETTER_HIGHER;
    return true;
}

/* A blank one is none, as case_read takes it. */
static bool states_metric(const cJSON *json)
{
    g_autofree char *metric = NULL;
    return json_read_text(json, "metric", NAME_MAX_BYTES, &metric, NULL) && metric != NULL;
}

static bool read_unit(Result *result, const cJSON *json, GPtrArray *warnings, GError **error)
{
    g_autofree char *name = NULL;
    int better = BETTER_UNSTATED;
    if (!json_read_text(json, "unit", NAME_MAX_BYTES, &name, error) ||
        !json_read_choice(json, "better", better_names, &better, error)) {
        return false;
    }
    if (name == NULL) {
        return result->sample_count == 0 ||
               error_invalid(error, "unit: is required; use s, ms, us, ns, or a rate like TFLOPS");
    }

    const Unit *unit = unit_find(name);
    bool is_time = unit != NULL && unit->kind == UNIT_TIME;
    double work = unit != NULL ? unit_work(unit, &result->subject) : NAN;
    bool is_own_metric =
        better != BETTER_UNSTATED && (!g_str_equal(result->subject.metric, METRIC_TIME) ||
                                      case_family(&result->subject)->is_lenient);
    if (unit == NULL || (!is_time && (isnan(work) || is_own_metric))) {
        return keep_other_quantity(result, name, better, states_metric(json), error);
    }
    if (better == (is_time ? BETTER_HIGHER : BETTER_LOWER)) {
        return error_invalid(error, "better: %s is never better in %s; leave it out",
                             better_names[better], unit->name);
    }
    if (unit->kind == UNIT_BYTE_RATE) {
        text_list_add_once(warnings,
                           "a collective's rate was read as algorithm bandwidth, bytes over time; "
                           "if it is bus bandwidth, use the unit \"bus GB/s\"");
    }
    return convert_to_seconds(result, unit, work, error);
}

static bool read_check(Result *result, const cJSON *json, GError **error)
{
    int check = CHECK_UNCHECKED;
    if (!json_read_choice(json, "check", check_names, &check, error) ||
        !json_read_text(json, "reason", LONG_TEXT_MAX_BYTES, &result->reason, error)) {
        return false;
    }
    result->check = (Check)check;
    if (result->sample_count == 0 && check != CHECK_FAILED && check != CHECK_SKIPPED) {
        return error_invalid(error, "samples: is missing or empty; give the measurements (or one "
                                    "value), or set check to failed or skipped");
    }
    return true;
}

bool result_calls_are_valid(double calls)
{
    return calls > 0 && calls <= RESULT_CALLS_MAX;
}

bool calls_read(const cJSON *json, double *count, GError **error)
{
    const cJSON *calls = json_member(json, "calls");
    *count = cJSON_GetNumberValue(calls);
    return calls == NULL || result_calls_are_valid(*count) ||
           error_invalid(error, "calls: must be a number above zero: how often one step of the "
                                "workload makes this call");
}

Result *result_from_json(const cJSON *json, GPtrArray *warnings, GError **error)
{
    g_autoptr(Result) result = result_new((Case){0});
    bool is_read = json_expect_object(json, result_members, error) &&
                   case_read(&result->subject, json, error) &&
                   json_read_text(json, "label", LONG_NAME_MAX_BYTES, &result->label, error) &&
                   json_read_name(json, "config", LONG_NAME_MAX_BYTES, &result->config, error) &&
                   fields_read(&result->tags, json, "tags", error) &&
                   calls_read(json, &result->calls, error) && read_samples(result, json, error) &&
                   read_dropped_if_present(result, json, error) &&
                   read_check(result, json, error) && read_unit(result, json, warnings, error);
    if (!is_read) {
        return NULL;
    }
    if (case_is_gemm(&result->subject) && result->sample_count > 0 &&
        isnan(case_flop(&result->subject))) {
        text_list_add_once(warnings,
                           "a GEMM lacks m, n, k or groups in its params, so it has no TFLOPS");
    }
    case_warn_of_misfit(&result->subject, warnings);
    return g_steal_pointer(&result);
}

static bool is_plain_text(const char *text, size_t max_bytes)
{
    size_t size_bytes = text != NULL ? strlen(text) : 0;
    return text == NULL ||
           (size_bytes > 0 && size_bytes <= max_bytes && !g_ascii_isspace(text[0]) &&
            !g_ascii_isspace(text[size_bytes - 1]) && g_utf8_validate_len(text, size_bytes, NULL));
}

static bool are_plain_fields(const Fields *fields)
{
    bool are_plain = fields->count <= FIELDS_MAX;
    for (size_t i = 0; are_plain && i < fields->count; i++) {
        const Field *field = fields->items[i];
        are_plain = is_plain_text(field->name, FIELD_NAME_MAX_BYTES) &&
                    (field->kind == FIELD_TEXT ? is_plain_text(field->text, FIELD_VALUE_MAX_BYTES)
                                               : fabs(field->number) <= EXACT_INTEGER_MAX);
    }
    return are_plain;
}

bool result_is_plain(const Result *result)
{
    bool is_plain = result_is_time(result) && !result->higher_is_better &&
                    result->sample_count > 0 && result->sample_count <= RESULT_SAMPLES_MAX &&
                    result->dropped.count == 0 &&
                    !(result->calls <= 0 || result->calls > RESULT_CALLS_MAX);
    for (guint i = 0; is_plain && i < result->sample_count; i++) {
        is_plain =
            result_samples(result)[i] >= TIME_MIN_S && result_samples(result)[i] <= TIME_MAX_S;
    }
    return is_plain && is_plain_text(result->subject.op, LONG_NAME_MAX_BYTES) &&
           is_plain_text(result->subject.metric, NAME_MAX_BYTES) &&
           is_plain_text(result->config, LONG_NAME_MAX_BYTES) &&
           is_plain_text(result->label, LONG_NAME_MAX_BYTES) &&
           is_plain_text(result->reason, LONG_TEXT_MAX_BYTES) &&
           are_plain_fields(&result->subject.params) && are_plain_fields(&result->tags);
}

cJSON *result_to_json(const Result *result)
{
    cJSON *json = cJSON_CreateObject();
    case_add_to_json(&result->subject, json);
    json_add_text_if_present(json, "label", result->label);
    json_add_text_if_present(json, "config", result->config);
    if (result->tags.count > 0) {
        fields_add_to_json(&result->tags, json, "tags");
    }
    cJSON_AddStringToObject(json, "unit", result->unit);
    if (!result_is_time(result)) {
        /* Left out, it would read back as METRIC_UNNAMED. */
        if (json_member(json, "metric") == NULL) {
            cJSON_AddStringToObject(json, "metric", result->subject.metric);
        }
        cJSON_AddStringToObject(json, "better", better_names[result->higher_is_better]);
    }
    cJSON *samples = cJSON_AddArrayToObject(json, "samples");
    for (guint i = 0; i < result->sample_count; i++) {
        cJSON_AddItemToArray(samples, json_number(result_samples(result)[i]));
    }
    if (result->dropped.count > 0) {
        cJSON *dropped = cJSON_AddObjectToObject(json, "dropped_samples");
        json_add_number(dropped, "count", result->dropped.count);
        json_add_number(dropped, "deviation", result->dropped.deviation);
    }
    if (!isnan(result->calls)) {
        json_add_number(json, "calls", result->calls);
    }
    cJSON_AddStringToObject(json, "check", check_names[result->check]);
    json_add_text_if_present(json, "reason", result->reason);
    return json;
}
