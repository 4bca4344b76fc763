/* nvbench's JSON: benchmarks, their states on each device, and each state's summaries in seconds.
 */
#include "../foreign_json.h"

/* The first of these that a state has is its `time`. */
static const struct {
    const char *tag;
    const char *metric;
} clocks[] = {
    {"nv/cold/time/gpu/mean", "gpu_time"},
    {"nv/cpu_only/time/cpu/mean", "cpu_time"},
    {"nv/batch/time/gpu/mean", "batch_time"},
    {"nv/cold/time/cpu/mean", "cpu_time"},
};

static bool has_states(const cJSON *value)
{
    const cJSON *first = cJSON_GetArrayItem(json_member(value, "benchmarks"), 0);
    return cJSON_HasObjectItem(value, "devices") && cJSON_HasObjectItem(first, "states");
}

static const cJSON *find_by(const cJSON *list, const char *name, const char *text)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (g_strcmp0(foreign_text(item, name), text) == 0) {
            return item;
        }
    }
    return NULL;
}

static Run *state_run(const cJSON *report, const cJSON *state, Import *import)
{
    g_autoptr(Run) header = run_new();
    const cJSON *version = json_member(json_member(report, "meta"), "version");
    foreign_copy_env(json_member(version, "nvbench"), "string", header, "nvbench");
    double id = foreign_number(state, "device");
    const cJSON *device = NULL;
    cJSON_ArrayForEach (device, json_member(report, "devices")) {
        if (foreign_number(device, "id") == id && id >= 0 && id <= G_MAXINT16) {
            text_replace(&header->device, foreign_text(device, "name"));
            header->device_index = (int64_t)id;
        }
    }
    return import_run_like(import, header);
}

/* Numbers are stored as strings, a float64 with more digits than it has. */
static Case state_case(const char *name, const cJSON *state)
{
    Case subject = case_new(name);
    const cJSON *axis = NULL;
    cJSON_ArrayForEach (axis, json_member(state, "axis_values")) {
        const char *axis_name = foreign_text(axis, "name");
        double number = foreign_number(axis, "value");
        bool is_text = g_strcmp0(foreign_text(axis, "type"), "string") == 0;
        if (axis_name != NULL && !is_text && fabs(number) <= EXACT_INTEGER_MAX) {
            fields_set_number(&subject.params, axis_name, number);
        } else if (axis_name != NULL && foreign_text(axis, "value") != NULL) {
            fields_set_text(&subject.params, axis_name, foreign_text(axis, "value"));
        }
    }
    return subject;
}

static void add_state(const char *name, const cJSON *state, Run *run, Import *import)
{
    g_auto(Case) subject = state_case(name, state);
    if (cJSON_IsTrue(json_member(state, "is_skipped"))) {
        /* nvbench reports an exception as a skip. */
        const char *reason = foreign_text(state, "skip_reason");
        bool has_thrown = reason != NULL && g_str_has_prefix(reason, "Unexpected error");
        import_set_check(import_add_result(run, case_copy(&subject)),
                         has_thrown ? CHECK_FAILED : CHECK_SKIPPED, reason);
        return;
    }
    bool has_time = false;
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        const cJSON *summary = find_by(json_member(state, "summaries"), "tag", clocks[i].tag);
        double time_s =
            foreign_number(find_by(json_member(summary, "data"), "name", "value"), "value");
        if (time_s > 0) {
            name_replace(&subject.metric, has_time ? clocks[i].metric : METRIC_TIME);
            result_add_sample(import_add_result(run, case_copy(&subject)), time_s);
            has_time = true;
        }
    }
    if (!has_time) {
        g_autofree char *description = case_describe(&subject);
        import_warn(import, import->line_number, "skipped: %s has no mean time", description);
    }
}

static bool parse_report(const cJSON *report, Import *import, GError **error)
{
    const cJSON *benchmark = NULL;
    cJSON_ArrayForEach (benchmark, json_member(report, "benchmarks")) {
        const char *name = foreign_text(benchmark, "name");
        if (name == NULL) {
            return error_invalid(error, "a benchmark has no name");
        }
        const cJSON *state = NULL;
        cJSON_ArrayForEach (state, json_member(benchmark, "states")) {
            add_state(name, state, state_run(report, state, import), import);
        }
    }
    return true;
}

const Adapter nvbench_adapter = {
    .name = "nvbench",
    .detect_json = has_states,
    .parse_json = parse_report,
};
