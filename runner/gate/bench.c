#include "bench.h"

#include "cli/interrupt.h"
#include "gemmwatch/job.h"
#include "process/benchmark.h"

#define SUSPECTS_VARIABLE "GEMMWATCH_SUSPECTS"

enum {
    LAST_LINES = 20
};

void bench_clear(Bench *bench)
{
    g_free(bench->build);
    g_free(bench->directory);
    g_strfreev(bench->arguments);
    g_strfreev(bench->environment);
    g_free(bench->output);
    g_free(bench->mapping);
    g_clear_pointer(&bench->code, run_unref);
    g_free(bench->last_output);
}

GPtrArray *bench_named_paths(const Bench *bench)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **word = bench->arguments; *word != NULL; word++) {
        g_ptr_array_add(paths, g_canonicalize_filename(*word, bench->directory));
    }
    g_autofree char *line = g_strjoinv(" ", bench->arguments);
    g_auto(GStrv) words = g_strsplit_set(line, " \t\n\"'|&;()", -1);
    for (guint i = 0; words[i] != NULL; i++) {
        bool is_module = i > 0 && g_str_equal(words[i - 1], "-m");
        g_autofree char *name =
            is_module ? g_strconcat(g_strdelimit(words[i], ".", '/'), ".py", NULL) : NULL;
        g_ptr_array_add(paths,
                        g_canonicalize_filename(is_module ? name : words[i], bench->directory));
    }
    return paths;
}

void bench_warn(const Bench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!text_list_contains(bench->warnings, text)) {
        cli_warn("warning: %s", text);
        g_ptr_array_add(bench->warnings, g_utf8_make_valid(text, -1));
    }
}

static ProcessSetting begin(const Bench *bench, Supervision *supervision)
{
    supervision_init(supervision);
    supervision->is_interrupted = interrupt_has_come;
    supervision->group_fd = bench->scratch->cleaner_fd;
    return (ProcessSetting){.supervision = supervision,
                            .directory = bench->directory,
                            .environment = g_strdupv(bench->environment),
                            .timeout_s = bench->timeout_s};
}

/* The log's text, less all but its last lines. The log is then empty. */
static char *take_last_lines(Supervision *supervision)
{
    g_autofree char *log = g_strchomp(supervision_log_tail(supervision));
    g_string_truncate(supervision->log, 0);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    guint count = g_strv_length(lines);
    return g_strjoinv("\n", lines + count - MIN(count, LAST_LINES));
}

/* Standard error comes last, so that a long table cannot push the traceback out. */
static void end(Bench *bench, Supervision *supervision, const char *printed, bool has_failed)
{
    if (has_failed) {
        g_autofree char *errors = take_last_lines(supervision);
        supervision_note(supervision, "%s", printed);
        g_autofree char *output = take_last_lines(supervision);
        g_free(bench->last_output);
        bench->last_output =
            g_strconcat(output, output[0] != '\0' && errors[0] != '\0' ? "\n" : "", errors, NULL);
    }
    supervision_clear(supervision);
}

bool bench_build(Bench *bench, GError **error)
{
    if (bench->build == NULL) {
        return true;
    }
    Supervision supervision;
    g_auto(ProcessSetting) setting = begin(bench, &supervision);
    char *arguments[] = {"sh", "-ec", bench->build, NULL};
    bool is_built = process_run(&setting, arguments, NULL, error) == 0;
    end(bench, &supervision, "", !is_built);
    return is_built || error_prefix(error, "the build failed: ");
}

/* As a suite's definition, so that `gemmwatch run --suite` can read it too. */
static char *write_suspects(const Bench *bench, const Suspects *suspects, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", bench->code->suite);
    cJSON_AddItemToObject(json, "cases", job_cases_to_json(suspects->cases));
    g_autofree char *text = json_print(json);
    g_autofree char *path = g_build_filename(bench->scratch->directory, "suspects.json", NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error)
               ? g_steal_pointer(&path)
               : NULL;
}

static void describe_runs(const Bench *bench, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        provenance_add_node(run);
        run_copy_code(run, bench->code);
        if (run->suite == NULL) {
            text_replace(&run->suite, bench->code->suite);
        }
        g_free(run->key);
        run->key = g_uuid_string_random();
    }
}

GPtrArray *bench_measure(Bench *bench, const Suspects *suspects, GError **error)
{
    g_autofree char *path = suspects != NULL ? write_suspects(bench, suspects, error) : NULL;
    if (suspects != NULL && path == NULL) {
        return NULL;
    }
    Supervision supervision;
    g_auto(ProcessSetting) setting = begin(bench, &supervision);
    setting.environment = path != NULL
                              ? g_environ_setenv(setting.environment, SUSPECTS_VARIABLE, path, TRUE)
                              : g_environ_unsetenv(setting.environment, SUSPECTS_VARIABLE);
    g_autofree char *output =
        bench->output != NULL ? g_canonicalize_filename(bench->output, bench->directory) : NULL;
    Benchmark benchmark = {.setting = setting,
                           .arguments = bench->arguments,
                           .output = output,
                           .spares_old_output = bench->run_count == 0,
                           .options = *bench->import,
                           .mappings = {.given = bench->mapping, .suite = bench->suite_mapping}};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) printed = g_string_new(NULL);
    GPtrArray *runs = benchmark_run(&benchmark, printed, warnings, error);
    end(bench, &supervision, printed->str, runs == NULL);
    for (guint i = 0; suspects == NULL && i < warnings->len; i++) {
        bench_warn(bench, "%s", (const char *)warnings->pdata[i]);
    }
    if (runs != NULL) {
        describe_runs(bench, runs);
        if (bench->run_count++ == 0) {
            text_replace(&bench->code->suite, ((const Run *)runs->pdata[0])->suite);
        }
    }
    return runs;
}

void bench_show_last_output(const Bench *bench)
{
    g_auto(GStrv) lines =
        g_strsplit(bench->last_output != NULL ? bench->last_output : "", "\n", -1);
    for (char **line = lines; *line != NULL && !interrupt_has_come(); line++) {
        cli_warn("| %s", *line);
    }
}
