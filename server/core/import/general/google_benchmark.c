/* Google Benchmark's JSON, and its console table, whose rows are read as the same entries. */
#include "../foreign_json.h"
#include "script_log.h"

#include <string.h>

#define HEADINGS "^\\s*Benchmark\\s+Time(?:\\(([num]?s)\\))?\\s+CPU(?:\\(\\w+\\))?\\s+Iterations\\b"
#define NAME "^\\s*+(\\S.*?)(?<=\\S)\\s++"
#define FIGURE "(\\d[\\d.]*+(?:e[+-]\\d+)?)"
#define CLOCKS FIGURE " ([num]?s)\\s++" FIGURE " \\3\\s++(\\d++)(\\s.*)?$"
#define TIMED_LINE "^.*(?:\\d|nan|inf) [num]?s(?!\\S).*"

struct Reader {
    Import *import;
    cJSON *entries;
    char *heading_unit; /* of the oldest layout, whose rows have none */
    int run_count;
    guint table_count;
    GHashTable *tables_by_name; /* in which of them each of the entries was */
};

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
    name_replace(&subject.metric, metric);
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

static bool add_entries(const cJSON *entries, Run *run, Import *import, GError **error)
{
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
    return add_entries(json_member(report, "benchmarks"), import_run_like(import, header), import,
                       error);
}

/* The name less its suffix, if that is one of the library's own statistics. */
static char *statistic_base(const cJSON *entry)
{
    static Pattern statistic = {.source = "^(.+)_(?:mean|median|stddev|cv)$"};
    return entry != NULL ? pattern_find(&statistic, run_name(entry)) : NULL;
}

static bool has_same_iterations(const cJSON *entry, const cJSON *other)
{
    return foreign_number(entry, "iterations") == foreign_number(other, "iterations");
}

/* A user's statistic, such as _max, follows the others and is neither repeated nor aggregated. */
static bool is_custom_statistic(const cJSON *entry, const cJSON *previous)
{
    const char *name = run_name(entry);
    return is_aggregate(previous) && has_same_iterations(entry, previous) &&
           g_str_has_prefix(name, run_name(previous)) && name[strlen(run_name(previous))] == '_' &&
           g_strcmp0(run_name(entry->next), name) != 0;
}

/* A benchmark may itself be called BM_mean, so more than the name must show an aggregate. */
static char *aggregated_name(const cJSON *entry, const cJSON *previous, guint repetitions)
{
    static Pattern argument = {.source =
                                   "/(?:\\w+:)?(?:[-\\d.]+[kMG]?|(?:real|manual|process)_time)$"};
    g_autofree char *base = statistic_base(entry);
    if (base == NULL) {
        return is_custom_statistic(entry, previous) ? g_strdup(run_name(previous)) : NULL;
    }
    g_autofree char *next_base = statistic_base(entry->next);
    bool follows_its_rows =
        (repetitions > 1 || is_aggregate(previous)) && g_str_equal(run_name(previous), base);
    bool leads_others = g_strcmp0(next_base, base) == 0 &&
                        has_same_iterations(entry, entry->next) &&
                        foreign_number(entry, "iterations") > 1 &&
                        !g_str_equal(run_name(entry->next), run_name(entry));
    bool is_certain = follows_its_rows || leads_others || pattern_test(&argument, base);
    return is_certain ? g_steal_pointer(&base) : NULL;
}

static void mark_aggregates(cJSON *entries)
{
    const cJSON *previous = NULL;
    guint repetitions = 0; /* of the previous entry */
    cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, entries) {
        g_autofree char *base = aggregated_name(entry, previous, repetitions);
        if (base != NULL) {
            cJSON_AddStringToObject(entry, "aggregate_name", run_name(entry) + strlen(base) + 1);
            cJSON_AddStringToObject(entry, "run_name", base);
            cJSON_AddStringToObject(entry, "run_type", "aggregate");
        }
        repetitions = g_strcmp0(run_name(previous), run_name(entry)) == 0 ? repetitions + 1 : 1;
        previous = entry;
    }
}

/* Rows have only units of time, so adding them cannot fail. */
static Run *end_run(Reader *reader)
{
    g_autoptr(Run) header = run_new();
    Run *run = script_log_run(reader->import, header, ++reader->run_count);
    mark_aggregates(reader->entries);
    add_entries(reader->entries, run, reader->import, NULL);
    cJSON_Delete(reader->entries);
    reader->entries = cJSON_CreateArray();
    g_hash_table_remove_all(reader->tables_by_name);
    return run;
}

/* Repetitions are in one table. A name that another table repeats is from another run. */
static cJSON *add_row(Reader *reader, const char *name)
{
    gpointer table = NULL;
    if (g_hash_table_lookup_extended(reader->tables_by_name, name, NULL, &table) &&
        GPOINTER_TO_UINT(table) != reader->table_count) {
        end_run(reader);
    }
    g_hash_table_insert(reader->tables_by_name, g_strdup(name),
                        GUINT_TO_POINTER(reader->table_count));
    cJSON *entry = json_append_object(reader->entries);
    cJSON_AddStringToObject(entry, "name", name);
    return entry;
}

static void read_headings(Reader *reader, char **groups)
{
    reader->table_count++;
    text_replace(&reader->heading_unit, groups[1][0] != '\0' ? groups[1] : NULL);
}

/* The label follows the counters, which are not read from JSON either. */
static void read_row(Reader *reader, char **groups)
{
    static Pattern counters = {.source =
                                   "^(?:\\s++(?:[^\\s=]++=)?-?(?:[\\d.]++(?:e[+-]\\d+)?|inf|nan)"
                                   "[a-z]?i?B?(?: items)?(?:/?s|%)?(?!\\S))*+\\s*"};
    const char *unit = groups[3][0] != '\0' ? groups[3] : reader->heading_unit;
    if (unit == NULL) {
        import_warn(reader->import, reader->import->line_number, "skipped: it has no unit");
        return;
    }
    g_autofree char *label = pattern_replace(&counters, groups[6], "");
    cJSON *entry = add_row(reader, groups[1]);
    cJSON_AddStringToObject(entry, "real_time", groups[2]);
    cJSON_AddStringToObject(entry, "time_unit", unit);
    cJSON_AddStringToObject(entry, "cpu_time", groups[4]);
    cJSON_AddStringToObject(entry, "iterations", groups[5]);
    cJSON_AddStringToObject(entry, "label", g_strchomp(label));
}

static void read_skip(Reader *reader, char **groups)
{
    bool has_failed = groups[2][0] != '\0';
    cJSON *entry = add_row(reader, groups[1]);
    cJSON_AddTrueToObject(entry, has_failed ? "error_occurred" : "skipped");
    cJSON_AddStringToObject(entry, has_failed ? "error_message" : "skip_message", groups[3]);
}

static void read_timed_line(Reader *reader, char **groups)
{
    static Pattern row = {.source = NAME CLOCKS};
    g_auto(GStrv) parts = pattern_groups(&row, groups[0]);
    if (parts != NULL) {
        read_row(reader, parts);
    } else {
        import_warn(reader->import, reader->import->line_number,
                    "skipped: expected a name, two times with their unit, and the iterations");
    }
}

/* Percentages and complexities have no unit of time, and so fit no rule. */
static LineRule line_rules[] = {
    {"iterations", {.source = HEADINGS}, read_headings, false},
    {": '", {.source = NAME "(?:(ERROR OCCURRED)|SKIPPED): '(.*?)'?\\s*$"}, read_skip, false},
    {" ns", {.source = TIMED_LINE}, read_timed_line, false},
    {" us", {.source = TIMED_LINE}, read_timed_line, false},
    {" ms", {.source = TIMED_LINE}, read_timed_line, false},
    {" s ", {.source = TIMED_LINE}, read_timed_line, false},
    {"  ", {.source = NAME "(\\d++)() {2,}+(\\d++) {2,}+(\\d++)(\\s.*)?$"}, read_row, false},
    {0},
};

static bool has_table(const char *text)
{
    static Pattern headings = {.source = HEADINGS};
    static Pattern row = {.source = "(?=^\\s*+BM_)" NAME CLOCKS};
    return pattern_in_any_line(&headings, "iterations", text) ||
           pattern_in_any_line(&row, "bm_", text);
}

static bool parse_console(const char *text, Import *import, GError **error)
{
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.import = import, .entries = cJSON_CreateArray(), .tables_by_name = tables};
    log_read(line_rules, NULL, &reader, text, import);
    script_log_add_crash(text, end_run(&reader), "benchmark");
    cJSON_Delete(reader.entries);
    g_free(reader.heading_unit);
    return script_log_check_read(import, error);
}

const Adapter google_benchmark_adapter = {
    .name = "google-benchmark",
    .detect = has_table,
    .parse = parse_console,
    .detect_json = has_context,
    .parse_json = parse_report,
};
