/* The records of PyTorch's benchmark database, version 3: a benchmark, a model and one metric. */
#include "../foreign_json.h"

#include <string.h>

static bool is_record(const cJSON *value)
{
    return cJSON_IsObject(json_member(value, "benchmark")) &&
           foreign_text(json_member(value, "metric"), "name") != NULL;
}

static bool has_records(const cJSON *value)
{
    return is_record(cJSON_IsArray(value) ? value->child : value);
}

static const cJSON *extra_info(const cJSON *record, const char *part)
{
    return json_member(json_member(record, part), "extra_info");
}

/* `device` may be only "cuda", and then `arch` is the model. */
static Run *record_run(const cJSON *record, Import *import)
{
    const cJSON *runner = cJSON_GetArrayItem(json_member(record, "runners"), 0);
    const char *devices[] = {foreign_text(extra_info(record, "benchmark"), "device"),
                             foreign_text(runner, "gpu_info"),
                             foreign_text(extra_info(record, "benchmark"), "arch")};
    g_autoptr(Run) header = run_new();
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        if (devices[i] != NULL && !g_str_equal(devices[i], "unknown")) {
            text_replace(&header->device, devices[i]);
        }
    }
    header->suite = g_strdup(foreign_text(json_member(record, "benchmark"), "name"));
    header->node = g_strdup(foreign_text(runner, "name"));
    return import_run_like(import, header);
}

/* Options that are off are left out, as is what changes with every run, or no case would pair. */
static void read_option(const cJSON *option, Fields *params)
{
    static Pattern of_the_run = {
        .source = "^(?:device|arch|description|unit|benchmark_values)$|^(?:output|workflow|job)|"
                  "(?:^|_)(?:version|sha|commit|branch|run_id|url|date|timestamp|host|hostname|"
                  "port|dir|filename)$"};
    static Pattern off = {.source = "^(?:false|none|)$"};
    if (option->string == NULL || params->count > FIELDS_MAX ||
        pattern_test(&of_the_run, option->string)) {
        return;
    }
    /* The database keeps every option as text, so "4" is 4. */
    if (cJSON_IsString(option) && !pattern_test(&off, option->valuestring)) {
        fields_set_typed(params, option->string, option->valuestring);
    } else if (cJSON_IsTrue(option) || cJSON_IsNumber(option) || option->child != NULL) {
        fields_set_json(params, option->string, option);
    }
}

static void read_options(const cJSON *options, Fields *params)
{
    const cJSON *option = NULL;
    cJSON_ArrayForEach (option, options) {
        const cJSON *first = cJSON_IsObject(option) ? option->child : option;
        for (const cJSON *inner = first; inner != NULL;
             inner = inner == option ? NULL : inner->next) {
            read_option(inner, params);
        }
    }
}

static Case record_case(const cJSON *record)
{
    const char *name = foreign_text(json_member(record, "model"), "name");
    name = name != NULL ? name : "benchmark";
    /* PyTorch's gather and scatter are not the collectives of those names. */
    g_autofree char *op = g_strconcat(op_canonical(name) != name ? "torch_" : "", name, NULL);
    Case subject = case_new(op);
    read_options(extra_info(record, "benchmark"), &subject.params);
    read_options(extra_info(record, "model"), &subject.params);
    const cJSON *stated[] = {json_member(json_member(record, "benchmark"), "mode"),
                             json_member(json_member(record, "benchmark"), "dtype"),
                             json_member(record, "inputs")};
    for (size_t i = 0; i < G_N_ELEMENTS(stated); i++) {
        if (stated[i] != NULL) {
            read_option(stated[i], &subject.params);
        }
    }

    /* The numbers beside a metric are further results. */
    const cJSON *option = NULL;
    cJSON_ArrayForEach (option, extra_info(record, "metric")) {
        if (cJSON_IsString(option)) {
            read_option(option, &subject.params);
        }
    }
    return subject;
}

static bool is_inductor(const cJSON *record)
{
    return g_strcmp0(foreign_text(json_member(record, "benchmark"), "name"), "TorchInductor") == 0;
}

/* The schema has no unit, so writers add one, or end the metric's name in it. May be NULL. */
static char *metric_unit(const cJSON *record, const char *name, Import *import)
{
    static Pattern suffix = {
        .source = "(?|\\(([^()]+)\\)|(?<!per)_([num]s|[kmg]b)|(?:latency|time)_(s))$"};
    static Pattern time = {.source = "(?:^|[ _])(?:latency|time|duration)$"};
    const char *unit = foreign_text(json_member(record, "metric"), "unit");
    unit = unit != NULL ? unit : foreign_text(extra_info(record, "metric"), "unit");
    if (unit != NULL || pattern_test(&suffix, name)) {
        return unit != NULL ? g_strdup(unit) : pattern_find(&suffix, name);
    }
    if (is_inductor(record) &&
        (g_str_equal(name, "abs_latency") || g_str_equal(name, "compilation_latency"))) {
        return g_strdup(g_str_equal(name, "abs_latency") ? "ms" : "s");
    }
    if (!pattern_test(&time, name)) {
        return g_strdup(name);
    }
    import->has_used_unit = true;
    return g_strdup(import->options->unit);
}

static bool add_figure(Result *result, const cJSON *record, double value, Import *import,
                       GError **error)
{
    static Pattern main_time = {.source = "^(?:(?:abs_)?latency|time)(?:_\\w?s| ?\\(\\w+\\))?$"};
    static Pattern ratio = {.source = "speed.?up|(?:^|[ _])ratio\\b"};
    static Pattern size = {.source = "^(?:[kmg]i?b|bytes)$"};
    const char *name = foreign_text(json_member(record, "metric"), "name");
    if (pattern_test(&ratio, name) || !(value > 0)) {
        return error_invalid(error, value > 0 ? "it is a ratio" : "it has no figure above zero");
    }
    g_autofree char *unit = metric_unit(record, name, import);
    if (unit == NULL) {
        g_autofree char *option = import_option(import->options, "unit", "ms");
        return error_invalid(error, "it has no unit; give one, as in %s", option);
    }
    name_replace(&result->subject.metric, pattern_test(&main_time, name) ? METRIC_TIME : name);
    if (pattern_test(&size, unit) && strcasestr(name, "mem") != NULL) {
        name_replace(&result->unit, unit);
        result_add_sample(result, value);
        return true;
    }
    return import_add_quantity(import, result, value, unit, error);
}

/* Accuracy is a word such as "pass" or "fail_to_run", or else 1 or 0. */
static bool add_value(Result *result, const cJSON *record, const cJSON *value, Import *import,
                      GError **error)
{
    const char *name = foreign_text(json_member(record, "metric"), "name");
    const char *word = cJSON_GetStringValue(value);
    double number = cJSON_GetNumberValue(value);
    if (word != NULL && text_to_number(word, &number)) {
        word = NULL;
    }
    if (is_inductor(record) && g_str_equal(name, "abs_latency") && number == 0) {
        import_set_check(result, CHECK_FAILED, "abs_latency is 0: the model did not run");
        return true;
    }
    if (!g_str_has_suffix(name, "accuracy") || (word == NULL && number != 0 && number != 1)) {
        return add_figure(result, record, word == NULL ? number : NAN, import, error);
    }
    if (word != NULL ? g_str_has_prefix(word, "pass") : number == 1) {
        return error_invalid(error, "a check that passed has no time");
    }
    g_autofree char *reason = g_strdup_printf("%s is %s", name, word != NULL ? word : "0");
    import_set_check(result, CHECK_FAILED, reason);
    return true;
}

/* Values are repetitions, unless a list of shapes stands beside them, as in Helion's records. */
static void add_record(const cJSON *record, Import *import)
{
    const char *name = foreign_text(json_member(record, "metric"), "name");
    const cJSON *values = json_member(json_member(record, "metric"), "benchmark_values");
    if (cJSON_GetArrayItem(values, 0) == NULL) {
        values = json_member(extra_info(record, "metric"), "benchmark_values");
    }
    if (cJSON_GetArrayItem(values, 0) == NULL) {
        import_warn(import, import->line_number, "skipped: %s has no list of values", name);
    }
    Run *run = record_run(record, import);
    g_auto(Case) subject = record_case(record);
    const cJSON *shape = cJSON_GetArrayItem(json_member(record, "shape"), 0);
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, values) {
        g_autoptr(Result) result = result_new(case_copy(&subject));
        result->config = name_copy(foreign_text(json_member(record, "model"), "backend"));
        if (shape != NULL) {
            fields_set_json(&result->subject.params, "shape", shape);
            shape = shape->next != NULL ? shape->next : shape;
        }
        g_autoptr(GError) unread = NULL;
        if (add_value(result, record, value, import, &unread)) {
            g_ptr_array_add(run->results, g_steal_pointer(&result));
        } else {
            import_warn(import, import->line_number, "skipped: %s of %s: %s", name, subject.op,
                        unread->message);
        }
    }
}

static bool parse_records(const cJSON *value, Import *import, G_GNUC_UNUSED GError **error)
{
    bool is_list = cJSON_IsArray(value);
    for (const cJSON *record = is_list ? value->child : value; record != NULL;
         record = is_list ? record->next : NULL) {
        if (is_record(record)) {
            add_record(record, import);
        } else {
            import_warn(import, import->line_number, "skipped: a record names no metric");
        }
    }
    return true;
}

const Adapter pytorch_benchmark_adapter = {
    .name = "pytorch-benchmark",
    .detect_json = has_records,
    .parse_json = parse_records,
};
