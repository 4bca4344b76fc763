/* Google Benchmark's JSON. */
#include "../foreign_json.h"

#include <string.h>

static bool has_context(const cJSON *value)
{
    return json_member(value, "context") != NULL && cJSON_HasObjectItem(value, "benchmarks");
}

static const char *run_name(const cJSON *entry)
{
    return foreign_text(entry, foreign_text(entry, "run_name") != NULL ? "run_name" : "name");
}

static bool is_aggregate(const cJSON *entry)
{
    return g_strcmp0(foreign_text(entry, "run_type"), "aggregate") == 0;
}

/* Repetitions are the samples. Where only aggregates were kept, the median or the mean stands in.
 */
static int usefulness(const cJSON *entry)
{
    if (!is_aggregate(entry)) {
        return 3;
    }
    const char *name = foreign_text(entry, "aggregate_name");
    return g_strcmp0(name, "median") == 0 ? 2 : g_strcmp0(name, "mean") == 0;
}

static GHashTable *best_usefulness_by_name(const cJSON *entries)
{
    GHashTable *best = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, entries) {
        const char *name = run_name(entry);
        if (name != NULL && usefulness(entry) > GPOINTER_TO_INT(g_hash_table_lookup(best, name))) {
            g_hash_table_insert(best, (char *)name, GINT_TO_POINTER(usefulness(entry)));
        }
    }
    return best;
}

/* How long or how often it ran is not part of what was computed. */
static Case entry_case(const cJSON *entry, const char *metric)
{
    static Pattern measuring = {.source = "/(?:repeats|iterations|min_time|min_warmup_time):[^/]*"};
    g_autofree char *op = pattern_replace(&measuring, run_name(entry), "");
    Case subject = case_new(op);
    text_replace(&subject.metric, metric);
    return subject;
}

static bool add_clock(const cJSON *entry, const char *member, const char *metric, Run *run,
                      Import *import, GError **error)
{
    const char *unit = foreign_text(entry, "time_unit");
    Result *result = import_add_result(run, entry_case(entry, metric));
    result->label = g_strdup(foreign_text(entry, "label"));
    return import_add_quantity(import, result, foreign_number(entry, member),
                               unit != NULL ? unit : "ns", error);
}

static bool add_entry(const cJSON *entry, Run *run, Import *import, GError **error)
{
    bool has_failed = cJSON_IsTrue(json_member(entry, "error_occurred"));
    if (has_failed || cJSON_IsTrue(json_member(entry, "skipped"))) {
        import_set_check(import_add_result(run, entry_case(entry, METRIC_TIME)),
                         has_failed ? CHECK_FAILED : CHECK_SKIPPED,
                         foreign_text(entry, has_failed ? "error_message" : "skip_message"));
        return true;
    }
    if (!import_is_time(import, run_name(entry), foreign_number(entry, "real_time"))) {
        return true;
    }
    return add_clock(entry, "real_time", METRIC_TIME, run, import, error) &&
           (!(foreign_number(entry, "cpu_time") > 0) ||
            add_clock(entry, "cpu_time", "cpu_time", run, import, error));
}

static bool parse_report(const cJSON *report, Import *import, GError **error)
{
    const cJSON *context = json_member(report, "context");
    g_autoptr(Run) header = run_new();
    header->node = g_strdup(foreign_text(context, "host_name"));
    foreign_copy_env(context, "library_version", header, "google_benchmark");
    foreign_copy_env(context, "library_build_type", header, "build_type");
    if (foreign_text(context, "date") != NULL) {
        /* Old versions print no zone, and then the time stays unknown. */
        text_to_time(foreign_text(context, "date"), &header->time_us, NULL);
    }
    Run *run = import_run_like(import, header);

    const cJSON *entries = json_member(report, "benchmarks");
    g_autoptr(GHashTable) best = best_usefulness_by_name(entries);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, entries) {
        if (run_name(entry) == NULL) {
            import_warn(import, import->line_number, "skipped: a benchmark has no name");
        } else if (usefulness(entry) > 0 &&
                   usefulness(entry) ==
                       GPOINTER_TO_INT(g_hash_table_lookup(best, run_name(entry))) &&
                   !add_entry(entry, run, import, error)) {
            return false;
        }
    }
    return true;
}

const Adapter google_benchmark_adapter = {
    .name = "google-benchmark",
    .detect_json = has_context,
    .parse_json = parse_report,
};
