/* pytest-benchmark's JSON, which is always in seconds. */
#include "../foreign_json.h"

static bool has_machine_info(const cJSON *value)
{
    return json_member(value, "machine_info") != NULL && cJSON_HasObjectItem(value, "benchmarks");
}

/* Outside a repository these read "unversioned", "unknown" or "(unknown)". */
static void read_commit(const cJSON *commit, Run *header)
{
    static Pattern hash = {.source = "^[0-9a-f]{7,64}$"};
    const char *branch = foreign_text(commit, "branch");
    if (foreign_text(commit, "id") != NULL && pattern_test(&hash, foreign_text(commit, "id"))) {
        header->commit = g_strdup(foreign_text(commit, "id"));
        header->branch = g_strdup(branch != NULL && branch[0] != '(' ? branch : NULL);
        header->dirty = cJSON_IsTrue(json_member(commit, "dirty"));
    }
}

static Run *report_run(const cJSON *report, Import *import)
{
    const cJSON *machine = json_member(report, "machine_info");
    const cJSON *cpu = json_member(machine, "cpu");
    g_autoptr(Run) header = run_new();
    header->node = g_strdup(foreign_text(machine, "node"));
    header->device =
        g_strdup(foreign_text(cpu, foreign_text(cpu, "brand") ? "brand" : "brand_raw"));
    foreign_copy_env(machine, "python_version", header, "python");
    read_commit(json_member(report, "commit_info"), header);
    if (foreign_text(report, "datetime") != NULL) {
        /* Old versions print no zone, and then the time stays unknown. */
        text_to_time(foreign_text(report, "datetime"), &header->time_us, NULL);
    }
    return import_run_like(import, header);
}

/* Only a whole list of rounds has the median that the report states. */
static bool has_every_round(const cJSON *stats)
{
    const cJSON *rounds = json_member(stats, "data");
    const cJSON *round = NULL;
    cJSON_ArrayForEach (round, rounds) {
        if (!cJSON_IsNumber(round) || round->valuedouble <= 0) {
            return false;
        }
    }
    int count = cJSON_GetArraySize(rounds);
    return count > 0 && count == foreign_number(stats, "rounds") && count <= RESULT_SAMPLES_MAX;
}

static void add_benchmark(const cJSON *benchmark, Run *run, Import *import)
{
    const char *name =
        foreign_text(benchmark, foreign_text(benchmark, "fullname") ? "fullname" : "name");
    const cJSON *stats = json_member(benchmark, "stats");
    double time_s = foreign_number(stats, json_member(stats, "median") ? "median" : "mean");
    if (name == NULL) {
        import_warn(import, import->line_number, "skipped: a benchmark has no name");
        return;
    }
    if (!import_is_time(import, name, time_s)) {
        return;
    }
    Result *result = import_add_result(run, case_new(name));
    result->label = g_strdup(foreign_text(benchmark, "group"));
    if (!has_every_round(stats)) {
        result_add_sample(result, time_s);
        return;
    }
    const cJSON *round = NULL;
    cJSON_ArrayForEach (round, json_member(stats, "data")) {
        result_add_sample(result, round->valuedouble);
    }
}

static bool parse_report(const cJSON *report, Import *import, G_GNUC_UNUSED GError **error)
{
    Run *run = report_run(report, import);
    const cJSON *benchmark = NULL;
    cJSON_ArrayForEach (benchmark, json_member(report, "benchmarks")) {
        add_benchmark(benchmark, run, import);
    }
    return true;
}

const Adapter pytest_benchmark_adapter = {
    .name = "pytest-benchmark",
    .detect_json = has_machine_info,
    .parse_json = parse_report,
};
