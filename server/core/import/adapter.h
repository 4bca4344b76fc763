/*
 * An adapter reads one format. It is pure: text in, runs out. To add one, write a file like
 * collective/osu.c or general/nvbench.c, declare it here and add it to the table in detect.c.
 */
#ifndef CORE_IMPORT_ADAPTER_H
#define CORE_IMPORT_ADAPTER_H

#include "gemmwatch/error.h"
#include "gemmwatch/import.h"
#include "gemmwatch/text.h"
#include "scan.h"

#define FLOP_PER_TFLOPS_MS 1e9
#define BYTES_PER_US_AT_1_GB_PER_S 1e3

/* Settings that say how to read the file, and so are not stored. */
#define SETTING_BETTER "better"
#define SETTING_DECIMAL "decimal"
#define SETTING_HEADINGS "headings"
#define SETTING_REPEATS "repeats"
#define SETTING_COLUMN_PREFIX "column."

enum {
    IMPORT_RUNS_MAX = 100000 /* of one file */
};

typedef struct {
    const ImportOptions *options;
    GPtrArray *runs; /* what the adapter has read; cases need not be normalised or unique */
    GHashTable *runs_by_header;
    GPtrArray *warnings; /* through import_warn */
    size_t result_count; /* over all the runs, as far as the adapter counts them */
    size_t log_row_count;
    size_t warning_count;
    size_t last_warned_line;
    size_t line_number; /* of the line, or the start of the JSON value, being read */
    bool has_used_unit;
} Import;

/* A format is text, JSON or both. Text is UTF-8 with "\n" line ends. */
typedef struct {
    const char *name;
    bool (*detect)(const char *lower_case_text);
    bool (*parse)(const char *text, Import *import, GError **error);
    bool is_verbatim; /* else `parse` is given the text after log_clean */
    bool (*detect_json)(const cJSON *value);
    bool (*parse_json)(const cJSON *value, Import *import, GError **error); /* each that fits */
} Adapter;

extern const Adapter benchdnn_adapter;
extern const Adapter bencher_adapter;
extern const Adapter comparison_csv_adapter;
extern const Adapter composable_kernel_adapter;
extern const Adapter cutlass_profiler_adapter;
extern const Adapter deepep_adapter;
extern const Adapter deepgemm_adapter;
extern const Adapter github_action_benchmark_adapter;
extern const Adapter google_benchmark_adapter;
extern const Adapter hccl_test_adapter;
extern const Adapter hipblaslt_bench_adapter;
extern const Adapter msprof_adapter;
extern const Adapter nccl_tests_adapter;
extern const Adapter nvbench_adapter;
extern const Adapter osu_adapter;
extern const Adapter paddle_adapter;
extern const Adapter pytest_benchmark_adapter;
extern const Adapter pytorch_benchmark_adapter;
extern const Adapter pytorch_trace_adapter;
extern const Adapter rccl_tests_adapter;
extern const Adapter rocblas_bench_adapter;
extern const Adapter run_document_adapter;
extern const Adapter superbench_adapter;
extern const Adapter table_adapter;
extern const Adapter torch_benchmark_adapter;
extern const Adapter tunableop_adapter;

/*
 * For an adapter to fail with when the file proves not to be laid out as its tool's. The table
 * reader then gets a turn, as it does when an adapter reads no result. Any other failure is final,
 * so a question to the user, or damage, is never got round by reading a tool's log as a nameless
 * table.
 */
#define ERROR_OTHER_LAYOUT ERROR_NOT_FOUND
#define import_decline(error, ...) error_fail(error, ERROR_OTHER_LAYOUT, __VA_ARGS__)

/* The built-in mappings of table_adapter, as an object by the name of each format. */
const cJSON *built_in_mappings(void);

/* Whether nearly every line of the text is a row of CSV or TSV. */
bool table_is_delimited(const char *text);

/* Whether more has been read than a file may hold. A loop stops then, and the file is refused. */
bool import_is_full(const Import *import);
bool import_check_room(const Import *import, GError **error);
bool import_check_run_size(size_t result_count, GError **error);

/* Every data line that an adapter passes over or doubts gets one of these. */
void import_warn(Import *import, size_t line_number, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Names the format in the explanation, if one was asked for. */
void import_explain_format(const Import *import, const char *format);

/* The value given with --set, or NULL. */
const char *import_setting(const Import *import, const char *name);

/* The run with the same fields as `header`, added if there is none yet. */
Run *import_run_like(Import *import, const Run *header);

/* A run's fields, with only `impl` set so far. */
Run *import_header(const char *impl);

/* Adds a result to `run`, which owns it. It takes over `subject`. */
Result *import_add_result(Run *run, Case subject);

/* Sets the check, with a reason that is cut to fit. */
void import_set_check(Result *result, Check check, const char *reason);

/*
 * The more precise of a printed time and `work` over a printed rate, in the time's unit. Where they
 * disagree it is the time, with a warning.
 */
double import_checked_time(Import *import, size_t line_number, Printed time, Printed rate,
                           double work);

/* Whether a figure can be a time. If not, it warns that `name` was skipped. */
bool import_is_time(Import *import, const char *name, double time);

/*
 * Adds a sample in any unit. What is not a time is kept as it is, under a metric of its own; more
 * of a rate is better, and of anything else the user must say.
 */
bool import_add_quantity(Import *import, Result *result, double value, const char *unit_name,
                         GError **error);

/* settings.c: applies --set to what an adapter made. Applying it twice changes nothing. */
bool settings_check(const Fields *settings, GError **error);
bool settings_apply(const Fields *settings, Run *run, GPtrArray *warnings, GError **error);
bool settings_apply_to_result(const Fields *settings, Result *result, GPtrArray *warnings,
                              GError **error);

#endif
