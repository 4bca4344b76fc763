/* hipblaslt-bench and rocblas-bench: a CSV header before each row, in BLAS's column-major terms. */
#include "../choices.h"
#include "../log.h"
#include "problem.h"

#include <string.h>

#define FLOP_PER_GFLOPS_US 1e3
#define TRANSPOSITION "[ \"]*+[NTC][ \"]*+"
#define ROW                                                                                        \
    "^\\s*(?:[\\w \".+-]*+[,;\\t])*?" TRANSPOSITION "[,;\\t]" TRANSPOSITION "(?:[,;\\t].*)?$"
#define HEADER "transA\"?\\s*[,;\\t]\\s*\"?transB"

struct Reader {
    Import *import;
    Run *header;
    const char *rate_key;
    Sheet sheet;
    GPtrArray *solutions;          /* Result *, borrowed: the rows of one problem */
    size_t unanswered_line_number; /* of a header that has had no row yet */
    GHashTable *timings;           /* of every row, by which a winner is known to be a repeat */
    bool is_winner_next;
};

/* Solutions that were tried together are configs, even where their indices are not printed. */
static void finish_solutions(Reader *reader)
{
    GPtrArray *solutions = reader->solutions;
    for (guint i = 0; solutions->len > 1 && i < solutions->len; i++) {
        Result *result = solutions->pdata[i];
        const char *index = fields_text(&result->tags, "solution");
        g_autofree char *name =
            index != NULL ? g_strconcat("solution ", index, NULL) : g_strdup_printf("choice %u", i);
        name_take(&result->config, g_strjoin(" ", name, result->config, NULL));
    }
    g_ptr_array_set_size(solutions, 0);
}

static void report_unanswered(Reader *reader)
{
    if (reader->unanswered_line_number > 0) {
        import_warn(reader->import, reader->unanswered_line_number, "this header has no row");
    }
    reader->unanswered_line_number = 0;
}

static void read_header(Reader *reader, char **groups)
{
    report_unanswered(reader);
    reader->unanswered_line_number = reader->import->line_number;
    if (!reader->is_winner_next && g_ascii_strtoull(groups[1], NULL, 10) == 0) {
        finish_solutions(reader);
    }
    sheet_set_header(&reader->sheet, groups[2]);
}

static void read_winner(Reader *reader, G_GNUC_UNUSED char **groups)
{
    reader->is_winner_next = true;
}

static void read_problem_start(Reader *reader, G_GNUC_UNUSED char **groups)
{
    finish_solutions(reader);
}

static void read_solution(Reader *reader, char **groups)
{
    if (reader->solutions->len > 0) {
        Result *last = reader->solutions->pdata[reader->solutions->len - 1];
        bool is_index = g_ascii_strcasecmp(groups[1], "Solution index") == 0;
        fields_set_text(&last->tags, is_index ? "solution" : "kernel", groups[2]);
    }
}

static void read_version(Reader *reader, char **groups)
{
    fields_set_text(&reader->header->env, reader->header->impl, groups[1]);
}

static void read_device(Reader *reader, char **groups)
{
    text_replace(&reader->header->device, groups[1][0] != '\0' ? groups[1] : groups[2]);
    if (groups[2][0] != '\0') {
        fields_set_text(&reader->header->env, "arch", groups[2]);
    }
}

static char storage_order(const Sheet *sheet, const char *key)
{
    if (sheet_is(sheet, key, "N")) {
        return 'c';
    }
    return sheet_is(sheet, key, "T") || sheet_is(sheet, key, "C") ? 'r' : 0;
}

/* Old headers have one type, d_type, which is then the inputs' too. */
static void read_types(const Sheet *sheet, GemmProblem *problem)
{
    problem->out_type = sheet_text(sheet, "dtype");
    problem->a_type = sheet_text(sheet, "atype") ? sheet_text(sheet, "atype") : problem->out_type;
    problem->b_type = sheet_text(sheet, "btype");
    if (sheet_is(sheet, "computetype", "xf32_r")) {
        problem->a_type = problem->b_type = "tf32";
    }
}

static void read_epilogue(const Sheet *sheet, Case *subject)
{
    gemm_read_beta(sheet, subject);
    if (sheet_text(sheet, "activationtype") && !sheet_is(sheet, "activationtype", "none")) {
        fields_set_text(&subject->params, "activation", sheet_text(sheet, "activationtype"));
    }
    if (sheet_count(sheet, "biasvector") > 0) {
        fields_set_bool(&subject->params, "bias", true);
    }

    /* Modes 0 and 1, no scale and a scalar, are what other tools measure without saying so. */
    static const char *const scales[][2] = {{"scalea", "scale_a"}, {"scaleb", "scale_b"}};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (sheet_count(sheet, scales[i][0]) > 1) {
            fields_set_number(&subject->params, scales[i][1], sheet_count(sheet, scales[i][0]));
        }
    }
    if (sheet_count(sheet, "groupedgemm") > 0) {
        name_replace(&subject->op, "grouped_gemm");
        double batch = fmax(fields_number(&subject->params, "batch"), 1);
        fields_remove(&subject->params, "batch");
        fields_set_number(&subject->params, "groups", batch * sheet_count(sheet, "groupedgemm"));
    }
}

/* Any argument that is not the problem's, such as splitK or wgm, tunes it. Figures follow them. */
static void list_tuning(const Sheet *sheet, GPtrArray *parts)
{
    static Pattern other = {
        .source = "^(?:|function|trans[ab]|groupedgemm|batchcount|[mnk]|alpha|beta|ld.|stride.|"
                  "(?:[a-d]|activation|bias|aux)type|scale[ab]|biasvector|rotatingbuffer|"
                  "usegputimer|.*iters|sou?lutionindex)$|freq|clk|gran|tiles|numcu|bytes"};
    static Pattern usual = {.source = "^(?:0|none|false|x?[fi](?:32|64)_r)$"};
    for (guint i = 0; i < sheet->keys->len; i++) {
        const char *key = sheet->keys->pdata[i];
        const char *value = sheet_text(sheet, key);
        if (g_str_has_suffix(key, "gflops") || g_str_equal(key, "us")) {
            return;
        }
        if (value != NULL && !pattern_test(&usual, value) && !pattern_test(&other, key)) {
            text_list_add(parts, "%s=%s", key, value);
        }
    }
}

/* Tuning, padding and a cold cache change one problem's speed. May be NULL. */
static char *describe_settings(const Sheet *sheet, const GemmProblem *problem)
{
    static const char *const keys[] = {"lda", "ldb", "ldc"};
    GemmShape shape = problem->shape;
    int64_t packed[] = {problem->layout[0] == 'c' ? shape.m : shape.k,
                        problem->layout[1] == 'c' ? shape.k : shape.n, shape.m};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    list_tuning(sheet, parts);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (sheet_count(sheet, keys[i]) > (double)packed[i]) {
            text_list_add(parts, "%s=%.0f", keys[i], sheet_count(sheet, keys[i]));
        }
    }
    if (sheet_count(sheet, "rotatingbuffer") > 0) {
        text_list_add(parts, "rotating=%.0f", sheet_count(sheet, "rotatingbuffer"));
    }
    return parts->len > 0 ? text_list_join(parts, " ") : NULL;
}

/* norm_error comes with no limit, so alone it condemns a result only by not being a number. */
static void read_check(const Sheet *sheet, Result *result)
{
    if (sheet_is(sheet, "atol", "failed") || sheet_is(sheet, "rtol", "failed")) {
        result_set_check(result, CHECK_FAILED, "the result is not close to the CPU's");
    } else if (sheet_text(sheet, "normerror") && isnan(sheet_number(sheet, "normerror").value)) {
        result_set_check(result, CHECK_FAILED, "the error against the CPU's result is not finite");
    } else if (!isnan(sheet_number(sheet, "atol").value)) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

static void add_row(Reader *reader)
{
    const Sheet *sheet = &reader->sheet;
    Import *import = reader->import;
    GemmProblem problem = {
        .layout = {storage_order(sheet, "transa"), storage_order(sheet, "transb")},
        .output_is_column_major = true,
        .batch = sheet_count(sheet, "batchcount")};
    Printed time_us = sheet_number(sheet, "us");
    if (!gemm_read_shape(sheet, &problem.shape, import) ||
        !import_is_time(import, "the column us", time_us.value)) {
        return;
    }
    read_types(sheet, &problem);
    Result *result =
        import_add_result(import_run_like(import, reader->header), gemm_problem_case(&problem));
    read_epilogue(sheet, &result->subject);
    read_check(sheet, result);
    result->config = describe_settings(sheet, &problem);

    /* Some versions misspell this heading. */
    const char *index = sheet_text(sheet, "solutionindex");
    index = index != NULL ? index : sheet_text(sheet, "soulutionindex");
    if (index != NULL) {
        fields_set_text(&result->tags, "solution", index);
    }
    double work = case_flop(&result->subject) / FLOP_PER_GFLOPS_US;
    Printed gflops = sheet_number(sheet, reader->rate_key);
    result_add_sample(
        result, import_checked_time(import, import->line_number, time_us, gflops, work) / 1e6);
    g_ptr_array_add(reader->solutions, result);
}

static void read_row(Reader *reader, char **groups)
{
    if (reader->sheet.keys == NULL) {
        import_warn(reader->import, reader->import->line_number, "skipped: a row with no header");
    }
    if (!sheet_read_row(&reader->sheet, groups[0], reader->import)) {
        return;
    }
    const Sheet *sheet = &reader->sheet;
    char *timing = g_strdup_printf("%g %g %g %g", sheet_count(sheet, "m"), sheet_count(sheet, "n"),
                                   sheet_count(sheet, "k"), sheet_number(sheet, "us").value);
    bool repeats_a_row = !g_hash_table_add(reader->timings, timing) && reader->is_winner_next;
    if (reader->is_winner_next || reader->unanswered_line_number == 0) {
        finish_solutions(reader);
    }
    if (!repeats_a_row) {
        add_row(reader);
    }
    reader->is_winner_next = false;
    reader->unanswered_line_number = 0;
}

/* Nothing is printed about a problem until it has been timed, so its shape is unknown. */
static void read_crash(Reader *reader, const char *message)
{
    Run *run = import_run_like(reader->import, reader->header);
    import_set_check(import_add_result(run, case_new("gemm")), CHECK_FAILED, message);
}

static void read_no_solution(Reader *reader, char **groups)
{
    import_warn(reader->import, reader->import->line_number, "a problem was not run: %s",
                groups[0]);
}

static LineRule line_rules[] = {
    {"transa", {.source = "^\\s*(?:\\[(\\d+)\\]:?)?(.*" HEADER ".*)"}, read_header, false},
    {"winner", {.source = "^\\s*Winner:"}, read_winner, false},
    {"supported", {.source = "Is supported \\d"}, read_problem_start, false},
    {"--", {.source = "--(Solution index|kernel name):\\s*(\\S+)"}, read_solution, false},
    {"version", {.source = "(?:hipBLASLt|rocBLAS) version:\\s*(\\S+)"}, read_version, false},
    {"device id",
     {.source = "^\\s*Device ID \\d+ :\\s*(.*?)\\s*(?:(gfx\\w+)\\S*)?\\s*$"},
     read_device,
     false},
    {"solution", {.source = "NO solution found"}, read_no_solution, false},
    {",", {.source = ROW}, read_row, false},
    {";", {.source = ROW}, read_row, false},
    {"\t", {.source = ROW}, read_row, false},
    {0},
};

static bool parse_log(const char *text, const char *library, Import *import)
{
    g_autoptr(Run) header = import_header(library);
    g_autoptr(GPtrArray) solutions = g_ptr_array_new();
    g_autofree char *rate_key = g_strconcat(library, "gflops", NULL);
    g_autoptr(GHashTable) timings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.import = import,
                     .header = header,
                     .rate_key = rate_key,
                     .solutions = solutions,
                     .timings = timings};
    log_read(line_rules, read_crash, &reader, text, import);
    report_unanswered(&reader);
    finish_solutions(&reader);
    choices_make_configs(import, "solution");
    sheet_clear(&reader.sheet);
    return true;
}

static bool has_hipblaslt_header(const char *text)
{
    static Pattern header = {.source = HEADER ".*hipblaslt.Gflops"};
    return pattern_in_any_line(&header, "transb", text);
}

static bool has_rocblas_header(const char *text)
{
    static Pattern header = {.source = HEADER ".*rocblas.Gflops"};
    return pattern_in_any_line(&header, "transb", text);
}

static bool parse_hipblaslt(const char *text, Import *import, G_GNUC_UNUSED GError **error)
{
    return parse_log(text, "hipblaslt", import);
}

static bool parse_rocblas(const char *text, Import *import, G_GNUC_UNUSED GError **error)
{
    return parse_log(text, "rocblas", import);
}

const Adapter hipblaslt_bench_adapter = {
    .name = "hipblaslt-bench",
    .detect = has_hipblaslt_header,
    .parse = parse_hipblaslt,
};

const Adapter rocblas_bench_adapter = {
    .name = "rocblas-bench",
    .detect = has_rocblas_header,
    .parse = parse_rocblas,
};
