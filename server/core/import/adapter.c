/* What adapters build their runs with. */
#include "adapter.h"

#include "gemmwatch/units.h"
#include "source.h"

#include <math.h>
#include <string.h>

enum {
    REASON_MAX_BYTES = 512
};

void import_warn(Import *import, size_t line_number, const char *format, ...)
{
    import->last_warned_line = MAX(import->last_warned_line, line_number);
    if (++import->warning_count > LINE_WARNINGS_MAX) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(warning);
    text_list_add(import->warnings, "line %zu: %s", line_number, printable);
}

bool import_check_run_size(size_t result_count, GError **error)
{
    return result_count <= RUN_RESULTS_MAX ||
           error_invalid(error, "it has more than %d results for one run; split the file",
                         RUN_RESULTS_MAX);
}

bool import_check_room(const Import *import, GError **error)
{
    const Run *last = import->runs->len > 0 ? import->runs->pdata[import->runs->len - 1] : NULL;
    if (!import_check_run_size(MAX(last != NULL ? last->results->len : 0, import->log_row_count),
                               error)) {
        return false;
    }
    return (import->result_count <= IMPORT_ROWS_MAX && import->runs->len <= IMPORT_RUNS_MAX) ||
           error_invalid(error, "it has more than %d results or %d runs; split the file",
                         IMPORT_ROWS_MAX, IMPORT_RUNS_MAX);
}

bool import_is_full(const Import *import)
{
    return !import_check_room(import, NULL);
}

void import_explain_format(const Import *import, const char *format)
{
    cJSON *explanation = import->options->explanation;
    if (explanation != NULL) {
        cJSON_DeleteItemFromObject(explanation, "format");
        cJSON_AddStringToObject(explanation, "format", format);
    }
}

const char *import_setting(const Import *import, const char *name)
{
    return fields_text(&import->options->settings, name);
}

Run *import_run_like(Import *import, const Run *header)
{
    g_autoptr(cJSON) json = run_header_to_json(header);
    g_autofree char *key = json_print(json);
    Run *run = g_hash_table_lookup(import->runs_by_header, key);
    if (run == NULL) {
        run = run_copy_header(header);
        g_ptr_array_add(import->runs, run);
        g_hash_table_insert(import->runs_by_header, g_steal_pointer(&key), run);
    }
    return run;
}

Run *import_header(const char *impl)
{
    Run *header = run_new();
    header->impl = g_strdup(impl);
    return header;
}

Result *import_add_result(Run *run, Case subject)
{
    Result *result = result_new(subject);
    g_ptr_array_add(run->results, result);
    return result;
}

void import_set_check(Result *result, Check check, const char *reason)
{
    g_autofree char *start = g_strndup(reason != NULL ? reason : "", REASON_MAX_BYTES);
    g_autofree char *printable = g_strstrip(text_printable(start));
    result_set_check(result, check, printable[0] != '\0' ? printable : "the tool gave no reason");
}

double import_checked_time(Import *import, size_t line_number, Printed time, Printed rate,
                           double work)
{
    if (isnan(work) || isnan(rate.value)) {
        return time.value;
    }
    if (printed_agree(time, rate, work)) {
        return printed_best_time(time, rate, work);
    }
    import_warn(import, line_number,
                "the rate is %g, but this problem in a time of %g makes %g; the time was kept",
                rate.value, time.value, work / time.value);
    return time.value;
}

bool import_is_time(Import *import, const char *name, double time)
{
    if (time > 0 && isfinite(time)) {
        return true;
    }
    g_autofree char *excerpt = text_excerpt(name);
    import_warn(import, import->line_number, "skipped: %s has no time above zero", excerpt);
    return false;
}

static const char *metric_for(const Unit *unit, bool is_rate)
{
    if (unit != NULL) {
        return unit->kind == UNIT_FLOP_RATE ? "flop_rate" : "bandwidth";
    }
    return is_rate ? "throughput" : "value";
}

/* github-action-benchmark's files are often named after its customSmallerIsBetter tool. */
static const char *stated_direction(const Import *import)
{
    const char *file_name = import->options->file_name;
    if (import_setting(import, SETTING_BETTER) != NULL || file_name == NULL) {
        return import_setting(import, SETTING_BETTER);
    }
    g_autofree char *name = text_letters_and_digits(file_name);
    if (strstr(name, "smallerisbetter") != NULL) {
        return "lower";
    }
    return strstr(name, "biggerisbetter") != NULL ? "higher" : NULL;
}

bool import_add_quantity(Import *import, Result *result, double value, const char *unit_name,
                         GError **error)
{
    static Pattern per_iteration = {.source = "^(\\S+?)\\s*/\\s*(?:op|it|iter|iteration|call)$"};
    static Pattern rate = {.source = "(?:/|\\bper )\\s*(?:s|sec|second)$|^(?:[fqrt]ps|ops|hz)$"};
    g_auto(GStrv) parts = strchr(unit_name, '/') ? pattern_groups(&per_iteration, unit_name) : NULL;
    const Unit *unit = unit_find(parts != NULL ? parts[1] : unit_name);
    if (unit != NULL && unit->kind == UNIT_TIME) {
        result_add_sample(result, unit_to_seconds(unit, value, NAN));
        return true;
    }

    const char *better = stated_direction(import);
    bool is_rate = unit != NULL || pattern_test(&rate, unit_name);
    if (!is_rate && better == NULL) {
        g_autofree char *excerpt = text_excerpt(unit_name);
        g_autofree char *higher = import_option(import->options, SETTING_BETTER, "higher");
        g_autofree char *lower = import_option(import->options, SETTING_BETTER, "lower");
        return error_invalid(error,
                             "the file does not say whether more \"%s\" is better; give %s or %s",
                             excerpt, higher, lower);
    }
    if (g_str_equal(result->subject.metric, METRIC_TIME)) {
        name_replace(&result->subject.metric, metric_for(unit, is_rate));
    }
    name_replace(&result->unit, unit != NULL ? unit->name : unit_name);
    result->higher_is_better = is_rate || g_str_equal(better, "higher");
    result_add_sample(result, value);
    return true;
}
