/*
 * Composable Kernel's examples, ckProfiler, and the worst-30 grouped-GEMM driver. Each prints Perf
 * lines that do not say what was computed; that is on lines before them, or for ckProfiler after.
 * So timings gather in a block, which becomes results when the next problem starts.
 */
#include "adapter.h"
#include "scan.h"

#include <math.h>
#include <string.h>

#define FLOP_PER_TFLOPS_MS 1e9
#define FIGURES "(\\S+)\\s*ms,\\s*(\\S+)\\s*TFlops,\\s*(\\S+)\\s*GB/s,?\\s*(.*?)\\s*$"
#define DESCRIPTOR                                                                                 \
    "\\w*:\\s*dim:?\\s*2,\\s*lengths:?\\s*[{[](\\d+),\\s*(\\d+)[]}],\\s*"                          \
    "strides:?\\s*[{[](\\d+),\\s*(\\d+)[]}]"

typedef struct {
    size_t line_number;
    Printed time_ms;
    Printed tflops;
    char *kernel;
} Timing;

typedef struct {
    GArray *shapes; /* GemmShape: one, or one for each group */
    bool is_grouped;
    char layout[3];
    bool output_is_column_major;
    char *dtype;
    char *tile;
    Pass pass; /* when set, the shapes are the forward problem's */
    GArray *timings;
    GArray *complaints; /* guint: how many timings came before each failed verification */
    bool is_verified;
} Block;

typedef struct {
    Import *import;
    Run *run;
    size_t line_number;
    Block block;

    /* The worst-30 driver's headings, which hold for many blocks. */
    char *dtype;
    char *label;
    char *config;
    int64_t groups;
    GemmShape forward;
} Reader;

static void timing_clear(gpointer data)
{
    g_free(((Timing *)data)->kernel);
}

static Block block_new(void)
{
    Block block = {.shapes = g_array_new(FALSE, FALSE, sizeof(GemmShape)),
                   .pass = PASS_NONE,
                   .timings = g_array_new(FALSE, FALSE, sizeof(Timing)),
                   .complaints = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_array_set_clear_func(block.timings, timing_clear);
    return block;
}

static void block_clear(Block *block)
{
    g_array_unref(block->shapes);
    g_free(block->dtype);
    g_free(block->tile);
    g_array_unref(block->timings);
    g_array_unref(block->complaints);
}

static char other_order(char order)
{
    return order == 'r' ? 'c' : 'r';
}

/* A column-major C is the row-major product of the transposed operands, the other way round. */
static void make_output_row_major(Block *block)
{
    for (guint i = 0; i < block->shapes->len; i++) {
        GemmShape *shape = &g_array_index(block->shapes, GemmShape, i);
        *shape = (GemmShape){shape->n, shape->m, shape->k};
    }
    char a_order = block->layout[0];
    block->layout[0] = other_order(block->layout[1]);
    block->layout[1] = other_order(a_order);
}

static Case block_case(const Reader *reader)
{
    const Block *block = &reader->block;
    Case subject = case_new(block->is_grouped ? "grouped_gemm" : "gemm");
    case_set_gemm_shapes(&subject, block->shapes);
    if (!block->is_grouped) {
        fields_remove(&subject.params, "groups");
    } else if (reader->groups > 0) {
        fields_set_number(&subject.params, "groups", (double)reader->groups);
    }
    if (block->pass != PASS_NONE) {
        fields_set_text(&subject.params, "pass", pass_name(block->pass));
    } else if (strlen(block->layout) == 2) {
        fields_set_text(&subject.params, "layout", block->layout);
    }
    if (block->dtype != NULL || reader->dtype != NULL) {
        fields_set_text(&subject.params, "dtype", block->dtype ? block->dtype : reader->dtype);
    }
    return subject;
}

/*
 * Some programs verify a kernel before its Perf line and some after. A complaint at either end of
 * the block shows which; without one, both neighbours are in doubt.
 */
static const char *complaint_about(const Block *block, guint position)
{
    bool is_before = false;
    bool is_after = false;
    bool verifies_first = false;
    bool verifies_last = false;
    for (guint i = 0; i < block->complaints->len; i++) {
        guint timings_before = g_array_index(block->complaints, guint, i);
        is_before = is_before || timings_before == position;
        is_after = is_after || timings_before == position + 1;
        verifies_first = verifies_first || timings_before == 0;
        verifies_last = verifies_last || timings_before == block->timings->len;
    }
    if (verifies_first != verifies_last || block->timings->len == 1) {
        bool is_blamed = (verifies_first && is_before) || (verifies_last && is_after);
        return is_blamed ? "CK's verification found a wrong answer" : NULL;
    }
    return is_before || is_after ? "CK's verification failed for this kernel or its neighbour"
                                 : NULL;
}

static Result *block_result(const Reader *reader, const Case *subject, const char *kernel)
{
    Result *result = result_new(case_copy(subject));
    result->label = g_strdup(reader->label);
    result->config = g_strdup(reader->groups > 0 ? reader->config : kernel);
    if (reader->block.tile != NULL) {
        fields_set_text(&result->tags, "tile", reader->block.tile);
    }
    g_ptr_array_add(reader->run->results, result);
    return result;
}

static void add_timing_result(const Reader *reader, const Case *subject, guint position)
{
    const Timing *timing = &g_array_index(reader->block.timings, Timing, position);
    double work = case_flop(subject) / FLOP_PER_TFLOPS_MS;
    if (!printed_agree(timing->time_ms, timing->tflops, work)) {
        g_autofree char *description = case_describe(subject);
        import_warn(reader->import, timing->line_number,
                    "skipped: %g TFlops in %g ms is not the work of %s", timing->tflops.value,
                    timing->time_ms.value, description);
        return;
    }

    /* Both have six digits, less trailing zeros. The rate is used only if the time lost more. */
    double time_ms = printed_best_time(timing->time_ms, timing->tflops, work);
    time_ms = fabs(time_ms / timing->time_ms.value - 1) < 1e-4 ? timing->time_ms.value : time_ms;
    Result *result = block_result(reader, subject, timing->kernel);
    result_add_sample(result, time_ms / 1e3);
    const char *complaint = complaint_about(&reader->block, position);
    if (complaint != NULL) {
        result_set_check(result, CHECK_FAILED, complaint);
    } else if (reader->block.is_verified) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

static bool has_whole_shapes(const Block *block)
{
    for (guint i = 0; i < block->shapes->len; i++) {
        if (g_array_index(block->shapes, GemmShape, i).n < 0) {
            return false;
        }
    }
    const GemmShape *first = (const GemmShape *)block->shapes->data;
    return block->shapes->len > 0 &&
           (block->is_grouped || MIN(first->m, MIN(first->n, first->k)) > 0);
}

static void add_block_results(Reader *reader)
{
    Block *block = &reader->block;
    if (block->output_is_column_major) {
        make_output_row_major(block);
    }
    g_auto(Case) subject = block_case(reader);
    for (guint i = 0; i < block->timings->len; i++) {
        add_timing_result(reader, &subject, i);
    }
    if (block->timings->len == 0) {
        result_set_check(block_result(reader, &subject, NULL), CHECK_FAILED,
                         "the log announces this problem but has no timing for it");
    }
}

static void finish_block(Reader *reader)
{
    Block *block = &reader->block;
    if (has_whole_shapes(block)) {
        add_block_results(reader);
    } else {
        for (guint i = 0; i < block->timings->len; i++) {
            import_warn(reader->import, g_array_index(block->timings, Timing, i).line_number,
                        "skipped: no line gives its shape (a_m_k and b_k_n descriptors, a pass "
                        "with M=, N=, K=, or a closing Best Perf line)");
        }
    }
    block_clear(block);
    *block = block_new();
}

static int64_t to_count(const char *digits)
{
    return MIN(g_ascii_strtoll(digits, NULL, 10), (int64_t)EXACT_INTEGER_MAX);
}

static GemmShape to_shape(char **sides)
{
    return (GemmShape){to_count(sides[0]), to_count(sides[1]), to_count(sides[2])};
}

static void read_title(Reader *reader, char **groups)
{
    finish_block(reader);
    g_autofree char *dtype = dtype_canonical(groups[1]);
    text_replace(&reader->dtype, dtype_size_bytes(dtype) > 0 ? dtype : NULL);
    text_replace(&reader->config, NULL);
}

static void read_rank(Reader *reader, char **groups)
{
    finish_block(reader);
    text_replace(&reader->label, groups[1]);
    reader->groups = 0;
}

static void read_forward_shape(Reader *reader, char **groups)
{
    finish_block(reader);
    reader->groups = to_count(groups[1]);
    reader->forward = to_shape(groups + 2);
}

static void read_config(Reader *reader, char **groups)
{
    finish_block(reader);
    text_replace(&reader->config, g_ascii_strcasecmp(groups[1], "all") == 0 ? NULL : groups[1]);
}

static void read_config_of_pass(Reader *reader, char **groups)
{
    text_replace(&reader->config, groups[1]);
}

/*
 * A pass line shows the permuted problem. It is that pass only if shape and layout are the pass's;
 * the validating driver prints no layout, and runs every pass in the default one.
 */
static void read_pass(Reader *reader, char **groups)
{
    finish_block(reader);
    Block *block = &reader->block;
    Pass pass = groups[1][0] == '\0' ? PASS_FWD : PASS_GRAD_A;
    pass = g_ascii_tolower(groups[1][0]) == 'b' ? PASS_GRAD_B : pass;
    g_strlcpy(block->layout, gemm_layout_for_pass(PASS_FWD), sizeof block->layout);
    if (groups[5][0] != '\0') {
        block->layout[0] = g_ascii_tolower(groups[5][0]);
        block->layout[1] = g_ascii_tolower(groups[6][0]);
    }

    GemmShape shape = to_shape(groups + 2);
    GemmShape expected = gemm_shape_for_pass(reader->forward, pass);
    if (memcmp(&shape, &expected, sizeof shape) == 0 &&
        g_str_equal(block->layout, gemm_layout_for_pass(pass))) {
        block->pass = pass;
        shape = reader->forward;
    }
    block->is_grouped = true;
    if (reader->groups > 0) {
        g_array_append_val(block->shapes, shape);
    }
}

static void read_tile(Reader *reader, char **groups)
{
    g_free(reader->block.tile);
    reader->block.tile = g_ascii_strdown(groups[1], -1);
}

static char storage_order(char **descriptor)
{
    return to_count(descriptor[4]) == 1 ? 'r' : 'c';
}

/* Within one of the driver's passes, descriptors only repeat what the pass line said. */
static bool is_in_driver_pass(const Reader *reader)
{
    return reader->groups > 0 && reader->block.shapes->len > 0 && reader->block.timings->len == 0;
}

static void read_a_descriptor(Reader *reader, char **groups)
{
    if (is_in_driver_pass(reader)) {
        return;
    }
    bool is_grouped = groups[1][0] != '\0';
    if (!is_grouped || to_count(groups[1]) == 0) {
        finish_block(reader);
        reader->groups = 0;
        text_replace(&reader->label, NULL);
        text_replace(&reader->dtype, NULL);
    }
    GemmShape shape = {.m = to_count(groups[2]), .n = -1, .k = to_count(groups[3])};
    g_array_append_val(reader->block.shapes, shape);
    reader->block.is_grouped = is_grouped;
    reader->block.layout[0] = storage_order(groups + 1);
}

static void read_b_descriptor(Reader *reader, char **groups)
{
    GArray *shapes = reader->block.shapes;
    if (shapes->len > 0 && !is_in_driver_pass(reader)) {
        g_array_index(shapes, GemmShape, shapes->len - 1).n = to_count(groups[2]);
        reader->block.layout[1] = storage_order(groups);
    }
}

static void read_c_descriptor(Reader *reader, char **groups)
{
    reader->block.output_is_column_major =
        storage_order(groups) == 'c' && !is_in_driver_pass(reader);
}

static void add_timing(Reader *reader, char **figures, const char *kernel)
{
    Timing timing = {.line_number = reader->line_number};
    if (!printed_read(figures[0], &timing.time_ms) || !printed_read(figures[1], &timing.tflops) ||
        timing.time_ms.value <= 0) {
        import_warn(reader->import, reader->line_number,
                    "skipped: it has no usable time; was the kernel run with timing on?");
        return;
    }
    timing.kernel = kernel[0] != '\0' ? g_strdup(kernel) : NULL;
    g_array_append_val(reader->block.timings, timing);
}

static void read_perf(Reader *reader, char **groups)
{
    add_timing(reader, groups + 1, groups[4]);
}

static bool repeats_a_timing(const Block *block, const char *time_ms, const char *kernel)
{
    for (guint i = 0; i < block->timings->len; i++) {
        const Timing *timing = &g_array_index(block->timings, Timing, i);
        if (timing->time_ms.value == g_ascii_strtod(time_ms, NULL) && timing->kernel != NULL &&
            g_str_has_prefix(timing->kernel, kernel)) {
            return true;
        }
    }
    return false;
}

/* The type that ckProfiler names is C's. It is the inputs' too if the GB/s figure bears that out.
 */
static void read_best_dtype(Reader *reader, const char *name, char **figures)
{
    GemmShape shape = g_array_index(reader->block.shapes, GemmShape, 0);
    double m = (double)shape.m;
    double n = (double)shape.n;
    double k = (double)shape.k;
    double moved_bytes = g_ascii_strtod(figures[0], NULL) * g_ascii_strtod(figures[2], NULL) * 1e6;
    g_autofree char *dtype = dtype_canonical(name);
    double expected_bytes = (double)dtype_size_bytes(dtype) * (m * k + k * n + m * n);
    if (fabs(moved_bytes / expected_bytes - 1) < 0.01) {
        text_replace(&reader->block.dtype, dtype);
    } else {
        import_warn(reader->import, reader->line_number,
                    "the GB/s figure shows that %s is only the output's type; give the inputs' "
                    "with --set dtype= and --set out_dtype=%s",
                    dtype, dtype);
    }
}

static void read_best_problem(Reader *reader, const char *problem, char **figures)
{
    static Pattern sides = {.source =
                                "\\bM\\s*=\\s*(\\d+)\\s+N\\s*=\\s*(\\d+)\\s+K\\s*=\\s*(\\d+)"};
    static Pattern layouts = {.source = "ALayout\\s*=\\s*([RC])\\w+\\s+BLayout\\s*=\\s*([RC])"};
    static Pattern type = {.source = "datatype\\s*=\\s*(\\w+)"};
    g_auto(GStrv) shape_groups = pattern_groups(&sides, problem);
    g_auto(GStrv) layout_groups = pattern_groups(&layouts, problem);
    g_auto(GStrv) type_groups = pattern_groups(&type, problem);
    Block *block = &reader->block;
    if (shape_groups != NULL && block->shapes->len == 0) {
        GemmShape shape = to_shape(shape_groups + 1);
        g_array_append_val(block->shapes, shape);
    }
    if (layout_groups != NULL) {
        block->layout[0] = g_ascii_tolower(layout_groups[1][0]);
        block->layout[1] = g_ascii_tolower(layout_groups[2][0]);
    }
    if (type_groups != NULL && block->shapes->len == 1) {
        read_best_dtype(reader, type_groups[1], figures);
    }
}

static void read_best(Reader *reader, char **groups)
{
    static Pattern split_k = {.source = "KBatch\\s*=\\s*(\\d+)"};
    read_best_problem(reader, groups[1], groups + 2);
    if (!repeats_a_timing(&reader->block, groups[2], groups[5])) {
        g_auto(GStrv) split = pattern_groups(&split_k, groups[1]);
        g_autofree char *kernel =
            g_strconcat(groups[5], split ? ", KBatch " : NULL, split ? split[1] : NULL, NULL);
        add_timing(reader, groups + 2, kernel);
    }
    finish_block(reader);
}

static void read_verified(Reader *reader, G_GNUC_UNUSED char **groups)
{
    reader->block.is_verified = true;
}

static void read_complaint(Reader *reader, G_GNUC_UNUSED char **groups)
{
    g_array_append_val(reader->block.complaints, reader->block.timings->len);
}

static void read_broken_perf(Reader *reader, G_GNUC_UNUSED char **groups)
{
    import_warn(reader->import, reader->line_number,
                "skipped: expected \"Perf: TIME ms, RATE TFlops, RATE GB/s\"");
}

typedef struct {
    const char *clue; /* spares most lines the pattern */
    Pattern pattern;
    void (*read)(Reader *reader, char **groups);
    bool shares_line;
} LineRule;

static LineRule line_rules[] = {
    {"perf", {.source = "Best Perf\\b(.*?):\\s*" FIGURES}, read_best, false},
    {"perf:", {.source = "Perf:\\s*" FIGURES}, read_perf, false},
    {"perf:", {.source = "\\bPerf:"}, read_broken_perf, false},
    {"worst", {.source = "Running (\\w+) Worst"}, read_title, false},
    {"testid", {.source = "Rank\\s+\\d+:\\s*(.*?)\\s*\\(TestID"}, read_rank, false},
    {"b=",
     {.source = "\\bB=(\\d+),\\s*M=(\\d+),\\s*N=(\\d+),\\s*K=(\\d+)"},
     read_forward_shape,
     false},
    {"config:", {.source = "(?:^|\\s)Config:\\s*(\\S+)(?:\\s+-+)?\\s*$"}, read_config, false},
    {"ward",
     {.source = "\\[(?:Forward|Backward\\s+grad_([AB]))\\]\\s*(?:GEMM:)?\\s*M=(\\d+),\\s*N=(\\d+),"
                "\\s*K=(\\d+)(?:\\s*\\(a_layout=([RC]),\\s*b_layout=([RC]))?"},
     read_pass,
     false},
    {"] ", {.source = "\\[(\\w+)\\] (?:Forward|grad_[AB])\\s*$"}, read_config_of_pass, false},
    {"tile", {.source = "\\[Config\\]\\s+Using\\s+(\\S+)\\s+tile"}, read_tile, false},
    {"a_m_k", {.source = "(?:gemm\\[(\\d+)\\]\\s*)?\\ba_m_k" DESCRIPTOR}, read_a_descriptor, true},
    {"b_k_n", {.source = "\\bb_k_n" DESCRIPTOR}, read_b_descriptor, true},
    {"_m_n", {.source = "\\b[ce]_m_n" DESCRIPTOR}, read_c_descriptor, false},
    {"result is", {.source = "verification result is:\\s*correct"}, read_verified, false},
    {"result",
     {.source = "verification result is:\\s*fail|Incorrect results"},
     read_complaint,
     false},
};

static void read_line(Reader *reader, const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(line_rules); i++) {
        LineRule *rule = &line_rules[i];
        g_auto(GStrv) groups =
            strcasestr(line, rule->clue) != NULL ? pattern_groups(&rule->pattern, line) : NULL;
        if (groups != NULL) {
            rule->read(reader, groups);
            if (!rule->shares_line) {
                return;
            }
        }
    }
}

static bool has_perf_line(const char *text)
{
    static Pattern perf_line = {.source = "Perf\\b.*:\\s*" FIGURES};
    return pattern_in_any_line(&perf_line, "tflops,", text);
}

static bool parse_log(const char *text, Import *import, G_GNUC_UNUSED GError **error)
{
    Reader reader = {.import = import, .run = run_new(), .block = block_new()};
    reader.run->impl = g_strdup("ck");
    g_ptr_array_add(import->runs, reader.run);

    g_auto(Lines) lines = lines_of(text);
    while (lines_next(&lines)) {
        reader.line_number = lines.number;
        read_line(&reader, lines.line->str);
    }
    finish_block(&reader);

    block_clear(&reader.block);
    g_free(reader.dtype);
    g_free(reader.label);
    g_free(reader.config);
    return true;
}

const Adapter composable_kernel_adapter = {
    .name = "ck",
    .detect = has_perf_line,
    .parse = parse_log,
};
