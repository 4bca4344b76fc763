/* Ascend's op_summary and kernel_details CSV: a row for each launch of a kernel. */
#include "problem.h"

#include <string.h>

enum {
    DIMENSIONS_MAX = 8,
    FRACTAL_DIMENSIONS = 4,
};

typedef struct {
    int64_t sides[DIMENSIONS_MAX];
    guint rank;
    char dtype[NAME_MAX_BYTES];
} Tensor;

static Pattern header_line = {
    .source = "^(?=.*\\b(?:OP Type\\b.*Task Duration|Accelerator Core\\b.*Duration) ?\\(us\\))|"
              "^(?=.*Input Shapes)(?=.*Input Data Types)(?=.*Duration ?\\(us\\))"};

static bool has_header(const char *text)
{
    return pattern_in_any_line(&header_line, "duration", text);
}

static const char *either(const Sheet *sheet, const char *key, const char *other_key)
{
    return sheet_text(sheet, key) != NULL ? sheet_text(sheet, key) : sheet_text(sheet, other_key);
}

/* Without the literal quotes around shapes; NULL for N/A. */
static char *listing(const Sheet *sheet, const char *key)
{
    if (sheet_text(sheet, key) == NULL || sheet_is(sheet, key, "N/A")) {
        return NULL;
    }
    return g_strstrip(g_strdelimit(g_strdup(sheet_text(sheet, key)), "\"", ' '));
}

static char *listed_item(const Sheet *sheet, const char *side, const char *what, guint position)
{
    g_autofree char *key = g_strconcat(side, what, NULL);
    g_autofree char *list = listing(sheet, key);
    g_auto(GStrv) items = g_strsplit(list != NULL ? list : "", ";", -1);
    return g_strdup(position < g_strv_length(items) ? items[position] : "");
}

/* FRACTAL_NZ stores [rows, columns] as [columns / c, rows / r, r, c], padded to whole blocks. */
static bool read_tensor(const Sheet *sheet, const char *side, guint position, Tensor *tensor)
{
    g_autofree char *shape = listed_item(sheet, side, "shapes", position);
    g_autofree char *dtype = listed_item(sheet, side, "datatypes", position);
    g_autofree char *format = listed_item(sheet, side, "formats", position);
    g_strlcpy(tensor->dtype, dtype, sizeof tensor->dtype);
    g_auto(GStrv) sides = g_strsplit(shape, ",", -1);
    for (tensor->rank = 0; sides[tensor->rank] != NULL; tensor->rank++) {
        if (tensor->rank == DIMENSIONS_MAX ||
            !text_to_integer(g_strstrip(sides[tensor->rank]), 1, G_MAXINT32,
                             &tensor->sides[tensor->rank])) {
            return false;
        }
    }
    if (g_ascii_strcasecmp(format, "FRACTAL_NZ") == 0 && tensor->rank >= FRACTAL_DIMENSIONS) {
        int64_t *blocks = tensor->sides + tensor->rank - FRACTAL_DIMENSIONS;
        int64_t columns = blocks[0] * blocks[3];
        blocks[0] = blocks[1] * blocks[2];
        blocks[1] = columns;
        tensor->rank -= 2;
    }
    return tensor->rank >= 2;
}

static int64_t rows(const Tensor *tensor)
{
    return tensor->sides[tensor->rank - 2];
}

static int64_t columns(const Tensor *tensor)
{
    return tensor->sides[tensor->rank - 1];
}

/* 0 where it is square, since transposition is not stated; '?' where neither way fits. */
static char storage_order(const Tensor *tensor, int64_t plain_rows, int64_t plain_columns)
{
    bool is_plain = rows(tensor) == plain_rows && columns(tensor) == plain_columns;
    bool is_transposed = rows(tensor) == plain_columns && columns(tensor) == plain_rows;
    if (is_plain == is_transposed) {
        return is_plain ? 0 : '?';
    }
    return is_plain ? 'r' : 'c';
}

/* GroupedMatmul gives all groups' rows together, so there is no `m`: the split is not known. */
static bool read_gemm(const Sheet *sheet, bool is_grouped, Case *subject)
{
    Tensor a = {0};
    Tensor b = {0};
    Tensor c = {0};
    if (!read_tensor(sheet, "input", 0, &a) || !read_tensor(sheet, "input", 1, &b) ||
        !read_tensor(sheet, "output", 0, &c) || (is_grouped && (b.rank != 3 || c.rank != 2))) {
        return false;
    }
    GemmShape shape = {rows(&c), columns(&c), rows(&a) == rows(&c) ? columns(&a) : rows(&a)};
    GemmProblem problem = {
        .shape = shape,
        .layout = {storage_order(&a, shape.m, shape.k), storage_order(&b, shape.k, shape.n)},
        .batch = 1,
        .a_type = a.dtype,
        .b_type = b.dtype,
        .out_type = c.dtype};
    if (problem.layout[0] == '?' || problem.layout[1] == '?') {
        return false;
    }
    for (guint i = 0; i + 2 < c.rank; i++) {
        problem.batch *= (double)c.sides[i];
    }
    *subject = gemm_problem_case(&problem);
    if (is_grouped) {
        name_replace(&subject->op, "grouped_gemm");
        fields_remove(&subject->params, "m");
        fields_set_number(&subject->params, "total_m", (double)shape.m);
        fields_set_number(&subject->params, "groups", (double)b.sides[0]);
    }
    return true;
}

static Case launch_case(const Sheet *sheet, const char *type)
{
    static Pattern matmul = {.source = "^(?:(Grouped)|(?:Quant)?Batch|)MatMul(?:V\\d)?$"};
    static const char *const described[][2] = {
        {"inputshapes", "inputs"}, {"inputdatatypes", "input_types"}, {"outputshapes", "outputs"}};
    g_autofree char *grouped = pattern_find(&matmul, type);
    Case subject = {0};
    if (grouped != NULL && read_gemm(sheet, grouped[0] != '\0', &subject)) {
        /* The third input of a quantised or a grouped product is something else. */
        g_autofree char *bias_shape = listed_item(sheet, "input", "shapes", 2);
        if (grouped[0] == '\0' && g_ascii_toupper(type[0]) != 'Q' && bias_shape[0] != '\0') {
            fields_set_bool(&subject.params, "bias", true);
        }
        return subject;
    }
    subject = case_new(type);
    for (size_t i = 0; i < G_N_ELEMENTS(described); i++) {
        g_autofree char *list = listing(sheet, described[i][0]);
        if (list != NULL) {
            fields_set_text(&subject.params, described[i][1], list);
        }
    }

    /* Without shapes, only its name tells one kernel of a type from another. */
    const char *name = either(sheet, "opname", "name");
    if (subject.params.count == 0 && name != NULL && !g_str_equal(name, type)) {
        fields_set_text(&subject.params, "name", name);
    }

    g_autofree char *input_type = listed_item(sheet, "input", "datatypes", 0);
    g_autofree char *output_type = listed_item(sheet, "output", "datatypes", 0);
    if (output_type[0] != '\0' && !g_str_equal(input_type, output_type)) {
        fields_set_text(&subject.params, "output_type", output_type);
    }

    /* Ascend's Gather and Scatter are not the collectives of those names. */
    if (op_canonical(type) != type) {
        name_free(subject.op);
        subject.op = g_strconcat("ascend_", type, NULL);
    }
    return subject;
}

/* A profile has many launches of few kernels, so they are gathered as they are read. */
static void add_launch(const Sheet *sheet, GHashTable *results, Import *import)
{
    const char *type = either(sheet, "optype", "type");
    type = type != NULL && !g_str_equal(type, "N/A") ? type : either(sheet, "opname", "name");
    const char *time_key = sheet_text(sheet, "taskdurationus") ? "taskdurationus" : "durationus";
    double time_us = sheet_number(sheet, time_key).value;
    if (type == NULL) {
        import_warn(import, import->line_number, "skipped: it names no kernel");
        return;
    }
    if (!import_is_time(import, type, time_us)) {
        return;
    }
    g_autoptr(Run) header = import_header("cann");
    double device_index = sheet_count(sheet, "deviceid");
    if (device_index >= 0 && device_index <= G_MAXINT16) {
        header->device_index = (int64_t)device_index;
    }
    g_auto(Case) subject = launch_case(sheet, type);
    g_autofree char *subject_key = case_key(&subject);
    g_autofree char *key = g_strdup_printf("%g %s", device_index, subject_key);
    Result *result = g_hash_table_lookup(results, key);
    if (result == NULL) {
        result = import_add_result(import_run_like(import, header), case_copy(&subject));
        result->label = g_strdup(either(sheet, "opname", "name"));
        g_hash_table_insert(results, g_steal_pointer(&key), result);
    }
    if (result->sample_count < RESULT_SAMPLES_MAX) {
        result_add_sample(result, time_us / 1e6);
    } else {
        import_warn(import, import->line_number, "skipped: its case already has %d samples",
                    RESULT_SAMPLES_MAX);
    }
}

static bool parse_table(const char *text, Import *import, GError **error)
{
    g_autoptr(GHashTable) results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Sheet) sheet = {0};
    g_auto(Lines) lines = lines_of(text);
    while (!import_is_full(import) && lines_next(&lines)) {
        import->line_number = lines.number;
        lines_join_quoted(&lines);
        const char *line = lines.line->str;
        if (strcasestr(line, "(us)") != NULL && lines.line->len <= LINE_MAX_BYTES &&
            pattern_test(&header_line, line)) {
            sheet_set_header(&sheet, line);
        } else if (sheet_read_row(&sheet, line, import)) {
            add_launch(&sheet, results, import);
        }
    }
    return sheet.keys != NULL ||
           import_decline(error, "no line has the headings of op_summary or kernel_details");
}

const Adapter msprof_adapter = {
    .name = "msprof",
    .detect = has_header,
    .parse = parse_table,
};
