/* cutlass_profiler's CSV, and its blocks on standard output, which are read as the same rows. */
#include "../log.h"
#include "problem.h"

#include <string.h>

#define FLOP_PER_GFLOPS_MS 1e6
#define HEADER "Problem\\W+Provider\\W+OperationKind\\W"

struct Reader {
    Import *import;
    Sheet table;
    Sheet block; /* it has keys while a block is open */
    size_t block_line_number;
    GHashTable *printed_blocks; /* which the CSV after them repeats */
};

/* One kernel is tried with several of these: the key, its name in a config, and its usual value. */
static const char *const kernel_settings[][3] = {
    {"splitkslices", "split_k", "1"}, {"splitkmode", "split_k_mode", "serial"},
    {"swizzlesize", "swizzle", "1"},  {"rasterorder", "raster", "heuristic"},
    {"usepdl", "pdl", "false"},       {"enablesm90mixeddtypeshuffletest", "shuffle", "false"},
};

/* An operand reads "f16:column". */
static char *operand_type(const Sheet *sheet, const char *key)
{
    const char *operand = sheet_text(sheet, key);
    return operand != NULL ? g_strndup(operand, strcspn(operand, ":")) : NULL;
}

static char operand_order(const Sheet *sheet, const char *key)
{
    const char *operand = sheet_text(sheet, key);
    const char *order = operand != NULL ? strchr(operand, ':') : NULL;
    if (order == NULL) {
        return 0;
    }
    if (g_ascii_strcasecmp(order, ":row") == 0 || g_ascii_strcasecmp(order, ":t") == 0) {
        return 'r';
    }
    return g_ascii_strcasecmp(order, ":column") == 0 || g_ascii_strcasecmp(order, ":n") == 0 ? 'c'
                                                                                             : 0;
}

/* A kernel for any 8-bit or 4-bit type is told which one when it runs. */
static char *input_type(const Sheet *sheet, const char *key, const char *runtime_key)
{
    const char *chosen = sheet_text(sheet, runtime_key);
    bool is_chosen = chosen != NULL && g_ascii_tolower(chosen[0]) == 'e';
    return is_chosen ? g_strconcat("f", chosen, NULL) : operand_type(sheet, key);
}

/* Groups read '[128x256x64][512x256x64]'. Other GEMMs have none. */
static GArray *read_groups(const Sheet *sheet)
{
    static Pattern group = {.source = "\\[(\\d{1,9})x(\\d{1,9})x(\\d{1,9})\\]"};
    GArray *shapes = g_array_new(FALSE, FALSE, sizeof(GemmShape));
    const char *list = sheet_text(sheet, "problemsizes");
    g_auto(GStrv) parts = g_regex_split(pattern_regex(&group), list != NULL ? list : "", 0);
    for (guint i = 1, count = g_strv_length(parts); i + 2 < count; i += 4) {
        GemmShape shape = {g_ascii_strtoll(parts[i], NULL, 10),
                           g_ascii_strtoll(parts[i + 1], NULL, 10),
                           g_ascii_strtoll(parts[i + 2], NULL, 10)};
        g_array_append_val(shapes, shape);
    }
    return shapes;
}

/* Scaled and sparse operands make another problem. Some of this is only in the kernel's name. */
static void read_gemm_kind(const Sheet *sheet, bool is_swapped, Case *subject)
{
    static Pattern sparse = {.source = "spgemm|sparse|sptensorop"};
    static Pattern scaled = {.source = "block_?scaled|blockwise"};
    static Pattern scale = {.source = "_(ue\\dm\\d|\\d+x\\d+f32)x[a-z]"};
    static const char *const keys[] = {"operationkind", "gemmkind", "operation"};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_string_append(names, sheet_text(sheet, keys[i]) ? sheet_text(sheet, keys[i]) : "");
    }
    if (pattern_test(&sparse, names->str)) {
        fields_set_bool(&subject->params, "sparse", true);
    }
    g_autofree char *scaling = pattern_find(&scale, names->str);
    if (sheet_count(sheet, "scalevecsizek") > 0) {
        g_free(scaling);
        scaling = g_strdup_printf(
            "%gx%gx%g", sheet_count(sheet, is_swapped ? "scalevecsizen" : "scalevecsizem"),
            sheet_count(sheet, is_swapped ? "scalevecsizem" : "scalevecsizen"),
            sheet_count(sheet, "scalevecsizek"));
    }
    if (scaling != NULL || pattern_test(&scaled, names->str)) {
        fields_set_text(&subject->params, "scaling", scaling != NULL ? scaling : "block");
    }
}

static bool read_gemm(const Sheet *sheet, Case *subject, Import *import)
{
    const char *output = sheet_text(sheet, "d") != NULL ? "d" : "c";
    g_autofree char *a_type = input_type(sheet, "a", "runtimeinputdatatypea");
    g_autofree char *b_type = input_type(sheet, "b", "runtimeinputdatatypeb");
    g_autofree char *out_type = operand_type(sheet, output);
    GemmProblem problem = {.layout = {operand_order(sheet, "a"), operand_order(sheet, "b")},
                           .output_is_column_major = operand_order(sheet, output) == 'c',
                           .batch = sheet_count(sheet, "batchcount"),
                           .a_type = a_type,
                           .b_type = b_type,
                           .out_type = out_type};
    g_autoptr(GArray) groups = read_groups(sheet);
    if (groups->len == 0 && !gemm_read_shape(sheet, &problem.shape, import)) {
        return false;
    }
    *subject = gemm_problem_case(&problem);
    if (groups->len > 0) {
        gemm_set_groups(subject, groups, problem.output_is_column_major);
    } else if (sheet_is(sheet, "operationkind", "grouped_gemm")) {
        name_replace(&subject->op, "grouped_gemm");
        if (sheet_count(sheet, "numgroups") > 0) {
            fields_set_number(&subject->params, "groups", sheet_count(sheet, "numgroups"));
        }
    }
    gemm_read_beta(sheet, subject);
    read_gemm_kind(sheet, problem.output_is_column_major, subject);
    return true;
}

static bool is_of_problem(const char *key)
{
    static const char *const others[] = {"",
                                         "problem",
                                         "provider",
                                         "operationkind",
                                         "operation",
                                         "disposition",
                                         "status",
                                         "iteratoralgorithm",
                                         "eqgemmprovider",
                                         NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_settings); i++) {
        if (g_str_equal(key, kernel_settings[i][0])) {
            return false;
        }
    }
    return !g_strv_contains(others, key);
}

/* Of a convolution or the like, the problem is every argument before those of the kernel. */
static Case other_case(const Sheet *sheet, const char *kind)
{
    g_autofree char *op = g_ascii_strdown(kind, -1);
    Case subject = case_new(op);
    static const char *const ends[] = {"opclass", "bytes", "flops", "runtime", NULL};
    for (guint i = 0; i < sheet->keys->len && !g_strv_contains(ends, sheet->keys->pdata[i]); i++) {
        const char *key = sheet->keys->pdata[i];
        if (is_of_problem(key) && sheet_text(sheet, key)) {
            fields_set_typed(&subject.params, key, sheet_text(sheet, key));
        }
    }
    return subject;
}

/* Status says only that it ran; Disposition says whether it was right. */
static void read_check(const Sheet *sheet, Result *result)
{
    static Pattern unsupported = {.source = "not.?supported|invalid.?problem|not.?run|misaligned"};
    const char *status = sheet_text(sheet, "status");
    const char *disposition = sheet_text(sheet, "disposition");
    g_autofree char *reason = g_strdup_printf("status %s, disposition %s", status ? status : "none",
                                              disposition ? disposition : "none");
    bool is_timed = result->sample_count > 0;
    bool is_wrong =
        sheet_is(sheet, "disposition", "failed") || sheet_is(sheet, "disposition", "incorrect");
    if (!is_wrong && !is_timed && pattern_test(&unsupported, reason)) {
        import_set_check(result, CHECK_SKIPPED, reason);
    } else if (is_wrong || (status != NULL && !sheet_is(sheet, "status", "success"))) {
        import_set_check(result, CHECK_FAILED, reason);
    } else if (!is_timed) {
        result_set_check(result, CHECK_SKIPPED, "the profiler printed no runtime for it");
    } else if (sheet_is(sheet, "disposition", "passed")) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

static char *describe_kernel(const Sheet *sheet)
{
    static Pattern off = {.source = "^(?:0|false|none|invalid)$"};
    GString *config = g_string_new(sheet_text(sheet, "operation"));

    /* A kernel whose cluster is 0x0x1 is given its cluster's shape when it runs. */
    if (strstr(config->str, "_0x0x") != NULL && sheet_text(sheet, "clusterm") != NULL) {
        g_string_append_printf(config, " cluster=%gx%g", sheet_count(sheet, "clusterm"),
                               sheet_count(sheet, "clustern"));
        if (sheet_count(sheet, "clustermfallback") > 0) {
            g_string_append_printf(config, " fallback=%gx%g",
                                   sheet_count(sheet, "clustermfallback"),
                                   sheet_count(sheet, "clusternfallback"));
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_settings); i++) {
        const char *const *setting = kernel_settings[i];
        const char *value = sheet_text(sheet, setting[0]);
        if (value != NULL && !sheet_is(sheet, setting[0], setting[2]) &&
            !pattern_test(&off, value)) {
            g_string_append_printf(config, " %s=%s", setting[1], value);
        }
    }
    return g_string_free(config, FALSE);
}

static void add_row(const Sheet *sheet, Import *import)
{
    static Pattern gemm = {.source = "gemm$"};
    const char *kind = sheet_text(sheet, "operationkind");
    Case subject = {0};
    if (kind != NULL && !pattern_test(&gemm, kind)) {
        subject = other_case(sheet, kind);
    } else if (!read_gemm(sheet, &subject, import)) {
        return;
    }
    const char *provider = sheet_text(sheet, "provider");
    g_autofree char *impl = g_ascii_strdown(provider != NULL ? provider : "cutlass", -1);
    g_autoptr(Run) header = import_header(impl);
    Result *result = import_add_result(import_run_like(import, header), subject);
    result->config = describe_kernel(sheet);

    /* The profiler counts the epilogue's work too, so its own count is what the rate is of. */
    Printed time_ms = sheet_number(sheet, "runtime");
    if (time_ms.value > 0) {
        double flop = sheet_count(sheet, "flops");
        double work = (isnan(flop) ? case_flop(&result->subject) : flop) / FLOP_PER_GFLOPS_MS;
        Printed gflops = sheet_number(sheet, "gflops");
        result_add_sample(
            result, import_checked_time(import, import->line_number, time_ms, gflops, work) / 1e3);
    } else if (isnan(time_ms.value) && sheet_text(sheet, "runtime") != NULL) {
        import_warn(import, import->line_number, "the runtime is not a number");
    }
    read_check(sheet, result);
}

static char *identify_row(const Sheet *sheet)
{
    g_autofree char *kernel = describe_kernel(sheet);
    return g_strdup_printf("%s %g %g %g %g", kernel, sheet_count(sheet, "m"),
                           sheet_count(sheet, "n"), sheet_count(sheet, "k"),
                           sheet_number(sheet, "runtime").value);
}

static void finish_block(Reader *reader)
{
    if (reader->block.keys == NULL) {
        return;
    }
    size_t line_number = reader->import->line_number;
    reader->import->line_number = reader->block_line_number;
    add_row(&reader->block, reader->import);
    reader->import->line_number = line_number;
    g_hash_table_add(reader->printed_blocks, identify_row(&reader->block));
    sheet_clear(&reader->block);
}

static void add_to_block(Reader *reader, const char *name, const char *value)
{
    if (reader->block.keys != NULL && reader->block.keys->len < FIELDS_MAX) {
        g_ptr_array_add(reader->block.keys, text_letters_and_digits(name));
        g_ptr_array_add(reader->block.cells, g_strdup(value));
    }
}

static void read_entry(Reader *reader, char **groups)
{
    add_to_block(reader, groups[1], groups[2]);
}

/* A block is known by this line, which a pasted one may start with. */
static void read_provider(Reader *reader, char **groups)
{
    finish_block(reader);
    reader->block = (Sheet){.keys = g_ptr_array_new_with_free_func(g_free),
                            .cells = g_ptr_array_new_with_free_func(g_free),
                            .decimal_mark = '.'};
    reader->block_line_number = reader->import->line_number;
    add_to_block(reader, "provider", groups[1]);
}

static void read_math(Reader *reader, char **groups)
{
    add_to_block(reader, "gflops", groups[1]);
}

static void read_arguments(Reader *reader, char **groups)
{
    g_autoptr(GPtrArray) words = words_of(groups[1]);
    for (guint i = 0; i < words->len; i++) {
        g_auto(GStrv) parts = g_strsplit(words->pdata[i], "=", 2);
        if (parts[1] != NULL) {
            add_to_block(reader, parts[0], parts[1]);
        }
    }
}

static void read_header(Reader *reader, char **groups)
{
    finish_block(reader);
    sheet_set_header(&reader->table, groups[0]);
}

static void read_row(Reader *reader, char **groups)
{
    if (sheet_read_row(&reader->table, groups[0], reader->import)) {
        g_autofree char *identity = identify_row(&reader->table);
        if (!g_hash_table_contains(reader->printed_blocks, identity)) {
            add_row(&reader->table, reader->import);
        }
    }
}

static void read_crash(Reader *reader, const char *message)
{
    finish_block(reader);
    g_autoptr(Run) header = import_header("cutlass");
    Run *run = import_run_like(reader->import, header);
    import_set_check(import_add_result(run, case_new("gemm")), CHECK_FAILED, message);
}

static LineRule line_rules[] = {
    {"provider:", {.source = "^\\s*Provider:\\s*(\\S+)"}, read_provider, false},
    {"operationkind", {.source = "^.*" HEADER ".*"}, read_header, false},
    {":",
     {.source = "^\\s*(OperationKind|Operation|Status|Disposition):\\s*(.*?)\\s*$"},
     read_entry,
     false},
    {":", {.source = "^\\s*(Runtime|FLOPs):\\s*(\\S+)\\s+(?:ms|flops)\\b"}, read_entry, false},
    {"math:", {.source = "^\\s*Math:\\s*(\\S+)\\s+GFLOP/s"}, read_math, false},
    {"--", {.source = "^\\s*(?:Arguments:)?\\s*(--\\w.*)"}, read_arguments, false},
    {",", {.source = "^.+"}, read_row, false},
    {";", {.source = "^.+"}, read_row, false},
    {"\t", {.source = "^.+"}, read_row, false},
    {0},
};

static bool has_header_or_block(const char *text)
{
    static Pattern header = {.source = HEADER};
    static Pattern provider = {.source = "^\\s*Provider:\\s*(?:CUTLASS|cuBLAS)"};
    return pattern_in_any_line(&header, "operationkind", text) ||
           pattern_in_any_line(&provider, "provider:", text);
}

static bool parse_log(const char *text, Import *import, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.import = import, .printed_blocks = printed};
    log_read(line_rules, read_crash, &reader, text, import);
    finish_block(&reader);
    sheet_clear(&reader.table);
    return true;
}

const Adapter cutlass_profiler_adapter = {
    .name = "cutlass-profiler",
    .detect = has_header_or_block,
    .parse = parse_log,
};
