/* A run: results measured together, with whose code ran, where and when. */
#ifndef GEMMWATCH_RUN_H
#define GEMMWATCH_RUN_H

#include "gemmwatch/case.h"

#include <stddef.h>

enum {
    RUN_RESULTS_MAX = 1000000,
    SUITE_CASES_MAX = 200000, /* and of a job */
    RUN_LIST_MAX = 16384,     /* of nodes, and of ancestors */
    RESULT_SAMPLES_MAX = 100000,
    LONG_TEXT_MAX_BYTES = 4096,
    METHODS_MAX = 8, /* that one answer judges or shows side by side */
    DEVICE_INDEX_NONE = -1,
};

/* Far above any workload, and low enough that a time for the step stays finite. */
#define RESULT_CALLS_MAX 1e12

#define RUN_TIME_NONE INT64_MIN

/* The names in `env` under which the runner records its --backend, and "warm" or "cold". */
#define RUN_ENV_BACKEND "backend"
#define RUN_ENV_CACHE "cache"

/* The reason of each case that a run would have measured, had no signal stopped it. */
#define SKIPPED_BY_STOP "the run was stopped"

/* The branch of a commit that is on none. No branch at all would mean the default one. */
#define BRANCH_DETACHED "detached"

/* The runner's two configurations. */
#define CONFIG_DEFAULT "default"
#define CONFIG_TUNED "tuned"

/* The tag that numbers the repeats of a case with no dtype, from 2: they may be other problems. */
#define TAG_REPEAT "repeat"

/* The tag under which the runner names the backend's candidate that it timed. */
#define TAG_ALGORITHM "algorithm"

/* The database stores these numbers. */
typedef enum {
    CHECK_UNCHECKED = 0,
    CHECK_PASSED = 1,
    CHECK_FAILED = 2,
    CHECK_SKIPPED = 3,
} Check;

enum {
    CHECK_COUNT = 4
};

typedef enum {
    ORIGIN_MEASURED,
    ORIGIN_PUBLISHED, /* someone else's figures, with `credit` */
    ORIGIN_SIMULATED,
} Origin;

/* NULL-terminated, in the order of their enumerations. */
extern const char *const check_names[];
extern const char *const origin_names[];

/* What is left of samples besides their median. The count is 0 while they are whole. */
typedef struct {
    guint count;
    double deviation;
} DroppedSamples;

/* A string that is absent is NULL, here and in Run. Those that are const are set through name.h. */
typedef struct {
    Case subject;
    const char *config;
    char *label;
    Fields tags;
    const char *unit; /* "s" for every time and every rate that could become one */
    char *reason;
    double calls; /* in one step of a workload; NAN unless stated */
    DroppedSamples dropped;
    union {
        double one;
        double *many;
    } samples;          /* read them through result_samples */
    guint sample_count; /* 0 only when failed or skipped */
    Check check : 8;
    bool higher_is_better;
} Result;

typedef struct {
    int64_t id;          /* 0 unless stored, like the next three */
    int64_t stream_id;   /* shared by runs of one suite, impl, device, place, origin and method */
    int64_t case_set_id; /* shared by runs whose results differ only in figures and tags */
    int64_t order_us;    /* its place in time, which is `time_us` unless that lay in the future */
    char *key;
    char *suite;
    char *impl;
    char *device;
    char *node;
    GPtrArray *nodes; /* char * */
    int64_t device_index;
    Fields env;
    char *commit;
    char *branch;
    char *target_branch;  /* whose history judges it: a pull request's target, or its own */
    char *default_branch; /* its repository's */
    char *merge_base;     /* the last commit that a short-lived branch shares with its target */
    GPtrArray *ancestry;  /* char *: the commit's first parent, then that one's, and so on */
    char *rerun_of;       /* the key of the run whose suspects this one measured again */
    bool dirty;           /* the code differed from the commit */
    bool partial;         /* it measures some of its suite on purpose */
    bool shallow;         /* its ancestry may end before the commit at which its branch began */
    int64_t time_us;
    Origin origin;
    char *credit;
    GPtrArray *results; /* Result * */
} Run;

/* A result in seconds with no samples yet. It takes over `subject`. */
Result *result_new(Case subject);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)
Result *result_copy(const Result *result);
double *result_samples(const Result *result); /* lasts until more are added */
void result_add_sample(Result *result, double sample);
void result_add_samples(Result *result, const void *samples, guint count); /* of doubles */
void result_set_check(Result *result, Check check, const char *reason);
bool result_is_time(const Result *result);

/* How often one step of the workload makes this call: 1 unless it is stated. */
double result_calls(const Result *result);
bool result_calls_are_valid(double calls);

/* Reads the `calls` of a result or of a suite's case, which is NAN unless it is stated. */
bool calls_read(const cJSON *json, double *count, GError **error);

/* The median sample, or NAN. */
double result_value(const Result *result);

/* The same, but NAN also for a result that failed or was skipped. */
double result_usable_value(const Result *result);

/* Of the samples as they were measured, whether or not they have been dropped since. */
guint result_measured_count(const Result *result);
double result_deviation(const Result *result);

/* Leaves their median as the one sample, and changes nothing that the three above give. */
void result_drop_samples(Result *result);

/* `warnings` collects strings, and may be NULL. */
Result *result_from_json(const cJSON *json, GPtrArray *warnings, GError **error);
cJSON *result_to_json(const Result *result);

/* True only if its document would read back as it is. Its case must be normalised. */
bool result_is_plain(const Result *result);

/* Runs are reference-counted. */
Run *run_new(void);
Run *run_ref(Run *run);
void run_unref(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_unref)

/* An array that owns a reference to each run in it. */
GPtrArray *run_list_new(void);

bool run_list_has_id(const GPtrArray *runs, int64_t id);

/* A new run with the same fields and no results. */
Run *run_copy_header(const Run *run);

/* Takes over what says which code ran: the commit, branches, ancestry and state of the tree. */
void run_copy_code(Run *run, const Run *code);

/* A header that has the place in history of a run made at its merge base, with local changes. */
Run *run_at_merge_base(const Run *run);

/* In `branches`, "" stands for no branch. */
bool run_is_on(const Run *run, const GPtrArray *branches);
size_t run_count_checks(const Run *run, Check check);

/* The names in `env` that say how a run was measured, then NULL. SQL's method_of has them too. */
extern const char *const run_method_names[];

/* "timer=events cache=cold", or NULL if the run states no method. */
char *run_method(const Run *run);
bool run_states_method(const Run *run);

/* Whether they state the same method, or both none. Only then are they each other's history. */
bool runs_share_a_method(const Run *run, const Run *other);

/* The results that are SKIPPED_BY_STOP. */
size_t run_count_unreached(const Run *run);

/* The run's plain text fields, which documents, --set, selectors and columns all name alike. */
typedef struct {
    const char *name;
    size_t offset;
    size_t max_bytes;
} RunTextField;

extern const RunTextField run_text_fields[]; /* ends with a NULL name */
const RunTextField *run_text_field_find(const char *name);
const char *run_text(const Run *run, const RunTextField *field);
char **run_text_slot(Run *run, const RunTextField *field);

/* Sets a run field or `env.NAME` from text, as --set does. */
bool run_is_settable(const char *name);
bool run_set(Run *run, const char *name, const char *text, GError **error);

/* Reads and checks a run document. Cases may still repeat: see run_merge_repeats. */
Run *run_from_json(const cJSON *json, GPtrArray *warnings, GError **error);

/* The same from text, a result at a time. `defaults` has members for results that lack them. */
Run *run_parse(JsonText *source, const Fields *defaults, GPtrArray *warnings, GError **error);

cJSON *run_header_to_json(const Run *run);
cJSON *run_to_json(const Run *run);

/* These need no tree of the whole run. */
void run_write(const Run *run, GString *out);
typedef void ResultExtras(cJSON *json, const Result *result, const void *data);
void run_write_with(const Run *run, ResultExtras *add, const void *data, GString *out);
char *run_print(const Run *run);

/* For tables of results, in which those of one case under one config are equal. */
guint result_hash(gconstpointer data);
gboolean results_repeat(gconstpointer left, gconstpointer right);

/*
 * Moves the results into new runs, appended to `runs`, in which no case repeats under one config.
 * A repeat adds samples, unless its dtype is unknown: it may then be another problem, and goes to
 * a further run.
 */
bool run_merge_repeats(Run *run, GPtrArray *runs, GPtrArray *warnings, GError **error);

/* When one key yields several runs, those after the first are KEY/2, KEY/3 and so on. */
void run_set_part_key(Run *part, const char *whole_key, guint position);

/* Two models can share a shape: the label then names both, as far as there is room. */
void label_merge(char **label, const char *other);

/* Whether `name` is the label, or one of those merged into it. `label` may be NULL. */
bool label_names(const char *label, const char *name);

#endif
