/* PaddlePaddle's op benchmark, whose log ends in a line of JSON with times in milliseconds. */
#include "../foreign_json.h"

static bool has_speed_or_accuracy(const cJSON *value)
{
    return foreign_text(value, "name") != NULL && (cJSON_IsObject(json_member(value, "speed")) ||
                                                   json_member(value, "consistent") != NULL);
}

/* Each line is "x (Variable) - dtype: float32, shape: [4, 8]" or "axis (int): 1". */
static void read_parameters(const char *text, Case *subject, Import *import)
{
    static Pattern tensor = {.source = "^\\s*(\\S+) \\(.*?\\) - dtype: (\\w+), shape: (.*?)\\s*$"};
    static Pattern plain = {.source = "^\\s*(\\S+) \\(.*?\\)\\s*[:-]\\s*(.*?)\\s*$"};
    g_auto(Lines) lines = lines_of(text);
    while (lines_next(&lines) && subject->params.count <= FIELDS_MAX) {
        bool is_short = lines.line->len <= LINE_MAX_BYTES;
        g_auto(GStrv) input = is_short ? pattern_groups(&tensor, lines.line->str) : NULL;
        g_auto(GStrv) attribute = is_short ? pattern_groups(&plain, lines.line->str) : NULL;
        if (input != NULL) {
            g_autofree char *dtype = dtype_canonical(input[2]);
            g_autofree char *shape_name = g_strconcat(input[1], "_shape", NULL);
            g_autofree char *dtype_name = g_strconcat(input[1], "_dtype", NULL);
            const char *first_dtype = fields_text(&subject->params, "dtype");
            bool is_usual = first_dtype == NULL || g_str_equal(first_dtype, dtype);
            fields_set_text(&subject->params, is_usual ? "dtype" : dtype_name, dtype);
            fields_set_text(&subject->params, shape_name, input[3]);
        } else if (attribute != NULL) {
            bool is_reserved = g_str_equal(attribute[1], "dtype");
            fields_set_typed(&subject->params, is_reserved ? "dtype_argument" : attribute[1],
                             attribute[2]);
        } else if (lines.line->len > 0 && !g_str_equal(lines.line->str, "None")) {
            g_autofree char *excerpt = text_excerpt(lines.line->str);
            import_warn(import, import->line_number, "the parameter \"%s\" was not read", excerpt);
        }
    }
}

static Case report_case(const cJSON *report, Import *import)
{
    /* Paddle's gather and scatter are not the collectives of those names. */
    const char *name = foreign_text(report, "name");
    g_autofree char *op = g_strconcat(op_canonical(name) != name ? "paddle_" : "", name, NULL);
    Case subject = case_new(op);
    if (foreign_text(report, "parameters") != NULL) {
        read_parameters(foreign_text(report, "parameters"), &subject, import);
    }
    fields_set_bool(&subject.params, "backward", cJSON_IsTrue(json_member(report, "backward")));
    return subject;
}

/* `total` includes the framework's overhead, and is all that there is without a profiler. */
static void add_speed(const cJSON *speed, const Case *subject, Run *run, Import *import)
{
    double gpu_ms = foreign_number(speed, "gpu_time");
    double total_ms = foreign_number(speed, "total");
    if (gpu_ms > 0) {
        Result *result = import_add_result(run, case_copy(subject));
        name_replace(&result->subject.metric, "gpu_time");
        result_add_sample(result, gpu_ms / 1e3);
    }
    if (import_is_time(import, subject->op, total_ms)) {
        result_add_sample(import_add_result(run, case_copy(subject)), total_ms / 1e3);
    }
}

static bool parse_report(const cJSON *report, Import *import, G_GNUC_UNUSED GError **error)
{
    const char *framework = foreign_text(report, "framework");
    g_autoptr(Run) header = import_header(framework != NULL ? framework : "paddle");
    header->device = g_strdup(foreign_text(report, "device"));
    foreign_copy_env(report, "version", header, header->impl);
    Run *run = import_run_like(import, header);

    g_auto(Case) subject = report_case(report, import);
    if (json_member(report, "speed") != NULL) {
        add_speed(json_member(report, "speed"), &subject, run, import);
    } else if (cJSON_IsFalse(json_member(report, "consistent"))) {
        g_autofree char *reason = g_strdup_printf("the output differs from the reference by %g",
                                                  foreign_number(report, "diff"));
        result_set_check(import_add_result(run, case_copy(&subject)), CHECK_FAILED, reason);
    } else {
        import_warn(import, import->line_number,
                    "skipped: an accuracy run that passed has no time");
    }
    return true;
}

const Adapter paddle_adapter = {
    .name = "paddle",
    .detect_json = has_speed_or_accuracy,
    .parse_json = parse_report,
};
