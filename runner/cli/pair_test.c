#include "pair_test.h"

#include "gemmwatch/pairs.h"
#include "interrupt.h"
#include "process/process.h"

#include <errno.h>
#include <inttypes.h>

/* A folder that `gemmwatch fleet` passes over, or it would read each test twice. */
#define OUTPUT_FOLDER ".output"

struct PairTest {
    const PairTestSetting *setting;
    guint round;
    const char *first;
    const char *second;
    GThread *thread;
    Supervision supervision;
    GString *output;
    GError *trouble;
    gint64 started_us;
    bool has_timed_out;
};

static gpointer run_test(gpointer data)
{
    PairTest *test = data;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = test->setting->command; *word != NULL; word++) {
        g_autoptr(GString) filled = g_string_new(*word);
        g_string_replace(filled, "{first}", test->first, 0);
        g_string_replace(filled, "{second}", test->second, 0);
        g_strv_builder_add(builder, filled->str);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(ProcessSetting) setting = {.supervision = &test->supervision,
                                      .environment = process_environment(),
                                      .timeout_s = test->setting->time_limit_s};
    gint64 deadline_us = g_get_monotonic_time() + setting.timeout_s * G_USEC_PER_SEC;
    int status = process_run(&setting, arguments, test->output, &test->trouble);
    test->has_timed_out = status < 0 && g_get_monotonic_time() > deadline_us;
    return NULL;
}

PairTest *pair_test_start(const PairTestSetting *setting, guint round, const char *first,
                          const char *second)
{
    PairTest *test = g_new(PairTest, 1);
    *test = (PairTest){.setting = setting,
                       .round = round,
                       .first = first,
                       .second = second,
                       .output = g_string_new(NULL),
                       .started_us = g_get_real_time()};
    supervision_init(&test->supervision);
    test->supervision.is_interrupted = interrupt_has_come;
    test->thread = g_thread_new("pair", run_test, test);
    return test;
}

void pair_test_wait(PairTest *test)
{
    g_clear_pointer(&test->thread, g_thread_join);
}

void pair_test_free(PairTest *test)
{
    pair_test_wait(test);
    supervision_clear(&test->supervision);
    g_string_free(test->output, TRUE);
    g_clear_error(&test->trouble);
    g_free(test);
}

static bool write_file(const PairTest *test, const char *subfolder, const char *extension,
                       const GString *text, GError **error)
{
    g_autofree char *round = g_strdup_printf("round-%03u", test->round + 1);
    g_autofree char *folder = g_build_filename(test->setting->folder, subfolder, round, NULL);
    g_autofree char *path =
        g_strdup_printf("%s/%s+%s.%s", folder, test->first, test->second, extension);
    g_autoptr(GError) trouble = NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "could not make %s: %s", folder,
                          g_strerror(errno));
    }
    return g_file_set_contents_full(path, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0666, &trouble) ||
           error_fail(error, ERROR_UNAVAILABLE, "%s", trouble->message);
}

static const char *first_failure(const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        const GPtrArray *results = ((const Run *)runs->pdata[i])->results;
        for (guint j = 0; j < results->len; j++) {
            const Result *result = results->pdata[j];
            if (result->check == CHECK_FAILED) {
                return result->reason != NULL ? result->reason : "a case failed";
            }
        }
    }
    return NULL;
}

/* With the last line of its complaints, which is where a launcher says what went wrong. */
static char *explain(const PairTest *test, const GError *unread, char *complaints)
{
    if (test->has_timed_out) {
        return g_strdup_printf("it ran past its time limit of %" PRId64 " s",
                               test->setting->time_limit_s);
    }
    const char *last_line = strrchr(g_strstrip(complaints), '\n');
    return g_strconcat((test->trouble != NULL ? test->trouble : unread)->message,
                       complaints[0] != '\0' ? ": " : "",
                       last_line != NULL ? last_line + 1 : complaints, NULL);
}

/* The name of the benchmark, somewhere among the launcher's words, tells an old log's collective.
 */
static GPtrArray *read_runs(const PairTest *test, GError **error)
{
    ImportOptions options = test->setting->import;
    for (char **word = test->setting->command; *word != NULL; word++) {
        options.file_name = strstr(*word, "_perf") != NULL ? *word : options.file_name;
    }
    g_autoptr(GPtrArray) runs =
        import_runs(test->output->str, test->output->len, &options, NULL, error);
    return runs != NULL && pair_check_runs(runs, error) ? g_steal_pointer(&runs) : run_list_new();
}

bool pair_test_save(PairTest *test, char **failure, GError **error)
{
    g_autofree char *complaints = supervision_log_tail(&test->supervision);
    g_autoptr(GString) errors = g_string_new(complaints);
    if (!write_file(test, OUTPUT_FOLDER, "out", test->output, error) ||
        (errors->len > 0 && !write_file(test, OUTPUT_FOLDER, "err", errors, error))) {
        return false;
    }
    if (test->trouble != NULL && interrupt_has_come()) {
        return true;
    }
    g_autoptr(GError) unread = NULL;
    g_autoptr(GPtrArray) runs = read_runs(test, &unread);
    *failure = g_strdup(first_failure(runs));
    if (*failure == NULL && (test->trouble != NULL || unread != NULL)) {
        *failure = explain(test, unread, complaints);
        g_ptr_array_add(runs, pair_failed_run(test->first, test->second, *failure));
    }

    /* Times put a retest after the test that it repeats, and a failure after the rows before it. */
    g_autoptr(GString) documents = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        pair_name_run(run, test->first, test->second);
        run->time_us = test->started_us + i;
        g_autofree char *document = run_print(run);
        g_string_append_printf(documents, "%s\n", document);
    }
    return write_file(test, "", "jsonl", documents, error);
}
