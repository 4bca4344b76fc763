/* DeepGEMM's tests: a title for each, then "> Perf (arguments): time | rates" for each problem. */
#include "../general/script_log.h"

#include <string.h>

#define TITLE "^[\\s>]*Testing (.*(?:GEMM|kernels|Logits|->).*):\\s*$"
#define PERF "^[\\s>]*+(Perf|Performance) \\(([^()=]{1,64}=[^()]{1,512})\\):"
#define FLOP_PER_TFLOPS_US 1e6

typedef enum {
    KIND_UNTITLED,
    KIND_DENSE,
    KIND_CONTIGUOUS,
    KIND_MASKED,
    KIND_K_GROUPED,
    KIND_OTHER,
} Kind;

/* Any other test, such as an einsum, computes something else from its m, n and k. */
static const struct {
    const char *title;
    Kind kind;
    const char *impl;
    const char *arguments; /* that hold for all of its lines, which do not print them */
} tests[] = {
    {"GEMM", KIND_DENSE, "deepgemm", ""},
    {"cuBLASLt GEMM", KIND_DENSE, "cublaslt", ""},
    {"weight gradient GEMM", KIND_DENSE, "deepgemm", "FP32, acc=1"},
    {"grouped contiguous GEMM", KIND_CONTIGUOUS, "deepgemm", ""},
    {"m-grouped contiguous GEMM", KIND_CONTIGUOUS, "deepgemm", ""},
    {"grouped masked GEMM", KIND_MASKED, "deepgemm", ""},
    {"m-grouped masked GEMM", KIND_MASKED, "deepgemm", ""},
    {"grouped weight gradient GEMM", KIND_K_GROUPED, "deepgemm", ""},
    {"k-grouped contiguous GEMM", KIND_K_GROUPED, "deepgemm", ""},
};

struct Reader {
    Import *import;
    Run *header;
    GHashTable *counts;
    char *title;
    Kind kind;
    char *arguments; /* from the title, or from the last "Testing with" line */
};

static void read_title(Reader *reader, char **groups)
{
    text_replace(&reader->title, groups[1]);
    text_replace(&reader->header->impl, "deepgemm");
    text_replace(&reader->arguments, "");
    reader->kind = KIND_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (g_ascii_strcasecmp(tests[i].title, groups[1]) == 0) {
            reader->kind = tests[i].kind;
            text_replace(&reader->header->impl, tests[i].impl);
            text_replace(&reader->arguments, tests[i].arguments);
        }
    }
}

static void read_quantisation(Reader *reader, char **groups)
{
    text_replace(&reader->arguments, groups[1]);
}

/* What is off, or as it always was, is left out, so that a version that prints it still pairs. */
static void read_argument(const char *argument, Fields *params)
{
    static Pattern usual = {.source = "^(?:\\w+=(?:0|false)|(?:gran_k\\w*|\\w*align\\w*)=128|)$"};
    const char *value = strchr(argument, '=');
    g_autofree char *name = g_strndup(argument, strcspn(argument, "="));
    if (pattern_test(&usual, argument)) {
        return;
    }
    if (value != NULL) {
        fields_set_typed(params, g_str_equal(name, "num_groups") ? "groups" : name, value + 1);
    } else if (g_str_equal(name, "1d1d") || g_str_equal(name, "1d2d")) {
        /* Only the FP8 tests name their scale factors' shape. A bare type is the output's. */
        fields_set_text(params, "scaling", name);
        fields_set_text(params, "dtype", "fp8_e4m3");
    } else if (dtype_size_bytes(name) > 0) {
        fields_set_text(params, "out_dtype", name);
    } else {
        fields_set_bool(params, name, true);
    }
}

static void rename_param(Fields *params, const char *name, const char *new_name)
{
    g_autofree char *text = g_strdup(fields_text(params, name));
    if (text != NULL) {
        fields_remove(params, name);
        fields_set_typed(params, new_name, text);
    }
}

/* Layouts are those of row-major tensors, so NT has both operands K-major. */
static void use_gemm_terms(Fields *params, Kind kind)
{
    const char *letters = fields_text(params, "layout");
    if (letters != NULL && strlen(letters) == 2 && strspn(letters, "nt") == 2) {
        char layout[] = {letters[0] == 'n' ? 'r' : 'c', letters[1] == 'n' ? 'r' : 'c', '\0'};
        fields_set_text(params, "layout", layout);
    }
    static const char *const fp4_flags[][2] = {{"is_fp4_a", "dtype"}, {"is_fp4_b", "b_dtype"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fp4_flags); i++) {
        if (fields_find(params, fp4_flags[i][0]) != NULL) {
            fields_remove(params, fp4_flags[i][0]);
            fields_set_text(params, fp4_flags[i][1], "fp4_e2m1");
        }
    }
    rename_param(params, "acc", "beta");
    if (kind == KIND_CONTIGUOUS) {
        rename_param(params, "m", "total_m");
    } else if (kind == KIND_K_GROUPED) {
        rename_param(params, "k", "total_k");
    } else if (kind == KIND_MASKED) {
        fields_set_bool(params, "masked", true);
    }
    rename_param(params, "m_per_group", "m");
}

/* For lines pasted without their title. Of 2025's "Performance" lines, only avg_k is K-grouped. */
static Kind kind_of_line(const Fields *params, const char *word)
{
    if (fields_find(params, "n") == NULL) {
        return KIND_OTHER;
    }
    if (fields_find(params, "groups") == NULL) {
        bool is_einsum = fields_find(params, "b") != NULL;
        return is_einsum ? KIND_OTHER : KIND_DENSE;
    }
    bool is_m_grouped = g_ascii_strcasecmp(word, "Perf") == 0
                            ? fields_find(params, "layout") != NULL || !fields_find(params, "m")
                            : fields_find(params, "avg_k") == NULL;
    return is_m_grouped ? KIND_CONTIGUOUS : KIND_K_GROUPED;
}

static Case line_case(const Reader *reader, const char *word, const char *arguments)
{
    static Pattern blanks = {.source = "\\s+"};
    g_autofree char *all = g_strjoin(",", arguments, reader->arguments, NULL);
    g_autofree char *packed = pattern_replace(&blanks, all, "");
    g_autofree char *lower = g_ascii_strdown(packed, -1);
    g_auto(GStrv) list = g_strsplit(lower, ",", FIELDS_MAX);
    Case subject = case_new(reader->title);
    for (GStrv argument = list; *argument != NULL; argument++) {
        read_argument(*argument, &subject.params);
    }

    /* A pasted line may also stand under the title of another test. */
    bool is_grouped = fields_find(&subject.params, "groups") != NULL;
    bool fits_title = reader->kind == KIND_OTHER ||
                      (reader->kind != KIND_UNTITLED && is_grouped == (reader->kind != KIND_DENSE));
    Kind kind = fits_title ? reader->kind : kind_of_line(&subject.params, word);
    if (kind != KIND_OTHER) {
        name_replace(&subject.op, is_grouped ? "grouped_gemm" : "gemm");
        use_gemm_terms(&subject.params, kind);
    } else if (!fits_title) {
        name_replace(&subject.op, "deepgemm_kernel");
    }
    return subject;
}

static void read_perf(Reader *reader, char **groups)
{
    Import *import = reader->import;
    Printed time_us = PRINTED_NONE;
    Printed tflops = PRINTED_NONE;
    printed_read(groups[3], &time_us);
    printed_read(groups[4], &tflops);
    if (import_is_time(import, groups[2], time_us.value)) {
        Case subject = line_case(reader, groups[1], groups[2]);
        int count = script_log_count(reader->counts, &subject, reader->header->impl);
        Result *result = import_add_result(script_log_run(import, reader->header, count), subject);
        bool is_valid = case_normalise(&result->subject, NULL);
        double work = is_valid ? case_flop(&result->subject) / FLOP_PER_TFLOPS_US : NAN;
        result_add_sample(
            result, import_checked_time(import, import->line_number, time_us, tflops, work) / 1e6);
    }
}

static void read_unknown(Reader *reader, G_GNUC_UNUSED char **groups)
{
    import_warn(reader->import, reader->import->line_number,
                "skipped: expected \"> Perf (m=, n=, k=): TIME us | ...\"");
}

static LineRule line_rules[] = {
    {"perf",
     {.source = PERF "\\s*(?:launch +\\d+ us \\|\\s*)?([\\d.]+) us\\b"
                     "(?:[^|]*\\|\\s*(?:throughput:\\s*)?([\\d.]+) TFLOPS)?"},
     read_perf,
     false},
    {"testing with", {.source = "Testing with (gran_k.{0,512})"}, read_quantisation, false},
    {"testing", {.source = TITLE}, read_title, false},
    {"perf", {.source = "\\bPerf(?:ormance)? \\("}, read_unknown, false},
    {" us", {.source = "\\d us\\b"}, read_unknown, false},
    {0},
};

/* A test that fails at its first problem prints only the library's path and a title. */
static bool has_perf_line(const char *text)
{
    static Pattern perf = {.source = PERF};
    static Pattern path = {.source = "^\\s*> \\[.*deep_gemm'\\]"};
    return pattern_in_any_line(&perf, "perf (", text) ||
           pattern_in_any_line(&perf, "performance (", text) ||
           pattern_in_any_line(&path, "deep_gemm']", text);
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_autoptr(Run) header = import_header("deepgemm");
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.import = import, .header = header, .counts = counts};
    log_read(line_rules, NULL, &reader, text, import);
    script_log_add_crash(text, import_run_like(import, header), "gemm");
    g_free(reader.title);
    g_free(reader.arguments);
    return script_log_check_read(import, error);
}

const Adapter deepgemm_adapter = {
    .name = "deepgemm",
    .detect = has_perf_line,
    .parse = parse_log,
};
