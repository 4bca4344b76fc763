/* Matrix products: plain, batched and grouped. */
#include "params.h"

#include "gemmwatch/error.h"

#include <math.h>

static const char *const layouts[] = {"rr", "rc", "cr", "cc", NULL};
static const char *const passes[] = {"fwd", "grad_a", "grad_b", "bwd", NULL};

static const ParamRule gemm_params[] = {
    {"groups", .type = PARAM_POSITIVE},
    {"batch", PARAM_POSITIVE, .default_text = "1"},
    {"m", .type = PARAM_POSITIVE},
    {"n", .type = PARAM_POSITIVE},
    {"k", .type = PARAM_POSITIVE},
    {"shapes", .type = PARAM_SHAPES},
    {"dtype", .type = PARAM_DTYPE},
    {"out_dtype", PARAM_DTYPE, .default_param = "dtype"},
    {"layout", PARAM_CHOICE, .choices = layouts},
    {"pass", PARAM_CHOICE, .choices = passes},
    {0},
};

static bool has_param(const Case *subject, const char *name)
{
    return fields_find(&subject->params, name) != NULL;
}

static bool normalise_uneven_groups(Case *subject, GError **error)
{
    if (has_param(subject, "m") || has_param(subject, "n") || has_param(subject, "k")) {
        return error_invalid(error, "params.shapes: give either shapes, or groups, m, n and k");
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    if (has_param(subject, "groups") && fields_number(&subject->params, "groups") != shapes->len) {
        return error_invalid(error, "params.groups: shapes lists %u groups; leave groups out",
                             shapes->len);
    }
    case_set_gemm_shapes(subject, shapes);
    return true;
}

static bool normalise_gemm(Case *subject, GError **error)
{
    bool is_grouped = g_str_equal(subject->op, "grouped_gemm");
    if (!is_grouped && (has_param(subject, "groups") || has_param(subject, "shapes"))) {
        return error_invalid(error, "params: groups and shapes belong to the op grouped_gemm; a "
                                    "gemm has batch");
    }
    if (is_grouped && has_param(subject, "batch")) {
        return error_invalid(error, "params.batch: a grouped_gemm has groups instead");
    }
    if (has_param(subject, "pass") && has_param(subject, "layout")) {
        return error_invalid(error, "params: a pass fixes the layout, so give either pass (with "
                                    "the forward problem's m, n and k) or layout");
    }
    return !has_param(subject, "shapes") || normalise_uneven_groups(subject, error);
}

static double uneven_flop(const Case *subject)
{
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    double flop = 0;
    for (guint i = 0; i < shapes->len; i++) {
        GemmShape shape = g_array_index(shapes, GemmShape, i);
        flop += 2 * (double)shape.m * (double)shape.n * (double)shape.k;
    }
    return flop;
}

static double gemm_flop(const Case *subject)
{
    const Fields *params = &subject->params;
    double flop = fields_find(params, "shapes") != NULL
                      ? uneven_flop(subject)
                      : 2 * fields_number(params, "m") * fields_number(params, "n") *
                            fields_number(params, "k");
    return flop * (double)case_gemm_repeats(subject) * (case_pass(subject) == PASS_BWD ? 2 : 1);
}

typedef struct {
    DtypeFormat a;
    DtypeFormat b;
    DtypeFormat c;
} Operands;

/* Blocks lie along the `length` of each line, and one that is not full still has its scale. */
static double matrix_bytes(DtypeFormat format, double lines, double length, bool is_b)
{
    double size_bytes = lines * length * format.element_bits / 8;
    if (format.scale_bytes == 0) {
        return size_bytes;
    }
    double lines_per_scale = is_b && format.has_square_b_blocks ? format.block_length : 1;
    return size_bytes +
           ceil(lines / lines_per_scale) * ceil(length / format.block_length) * format.scale_bytes;
}

/* A, B and C each cross the memory bus once. */
static double gemm_bytes(GemmShape shape, const Operands *operands)
{
    double m = (double)shape.m;
    double n = (double)shape.n;
    double k = (double)shape.k;
    if (m * n * k == 0) {
        return 0;
    }
    return matrix_bytes(operands->a, m, k, false) + matrix_bytes(operands->b, n, k, true) +
           matrix_bytes(operands->c, m, n, false);
}

static double pass_bytes(GemmShape forward, Pass pass, const Operands *operands)
{
    return pass == PASS_BWD ? gemm_bytes(gemm_shape_for_pass(forward, PASS_GRAD_A), operands) +
                                  gemm_bytes(gemm_shape_for_pass(forward, PASS_GRAD_B), operands)
                            : gemm_bytes(gemm_shape_for_pass(forward, pass), operands);
}

static double gemm_memory_bytes(const Case *subject, const Operands *operands)
{
    const Fields *params = &subject->params;
    if (fields_find(params, "shapes") == NULL) {
        GemmShape shape = {(int64_t)fields_number(params, "m"), (int64_t)fields_number(params, "n"),
                           (int64_t)fields_number(params, "k")};
        return pass_bytes(shape, case_pass(subject), operands) * (double)case_gemm_repeats(subject);
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    double size_bytes = 0;
    for (guint i = 0; i < shapes->len; i++) {
        size_bytes += pass_bytes(g_array_index(shapes, GemmShape, i), case_pass(subject), operands);
    }
    return size_bytes;
}

/* CUTLASS names the elements' type and the scales' apart: ue4m3 is NVFP4's, and ue8m0 is MX's. */
static DtypeFormat input_format(const char *dtype, const char *scaling)
{
    DtypeFormat format = dtype_format(dtype);
    bool is_nvfp4 = g_strcmp0(scaling, "ue4m3") == 0;
    if (format.scale_bytes == 0 && (is_nvfp4 || g_strcmp0(scaling, "ue8m0") == 0)) {
        DtypeFormat scaled = dtype_format(is_nvfp4 ? "nvfp4" : "mxfp4");
        format.scale_bytes = scaled.scale_bytes;
        format.block_length = scaled.block_length;
    }
    return format;
}

/* The peak of the wider input, to which the other is widened. */
static PeakType gemm_peak_type(const Operands *operands)
{
    const DtypeFormat *wider =
        operands->b.element_bits > operands->a.element_bits ? &operands->b : &operands->a;
    bool are_known = operands->a.element_bits > 0 && operands->b.element_bits > 0;
    return are_known ? peak_type_of(wider->element) : PEAK_NONE;
}

static bool gemm_work(const Case *subject, Work *work, GError **error)
{
    const char *dtype = fields_text(&subject->params, "dtype");
    const char *stated_b = fields_text(&subject->params, "b_dtype"); /* stored as it was typed */
    g_autofree char *own_b = stated_b != NULL ? dtype_canonical(stated_b) : NULL;
    const char *b_dtype = own_b != NULL ? own_b : dtype;
    const char *out_dtype = case_param_or_default(subject, "out_dtype");
    const char *scaling = fields_text(&subject->params, "scaling");
    Operands operands = {.a = input_format(dtype, scaling), .c = dtype_format(out_dtype)};
    operands.b = own_b != NULL ? input_format(own_b, scaling) : operands.a;
    work->type = gemm_peak_type(&operands);
    work->flop = gemm_flop(subject);
    if (!(work->flop > 0) || dtype == NULL) {
        return error_invalid(error, "a %s needs %sm, n, k and dtype", subject->op,
                             g_str_equal(subject->op, "gemm") ? "" : "groups, ");
    }
    if (work->type == PEAK_NONE) {
        return fail_without_model(subject, peak_type_of(dtype) == PEAK_NONE ? dtype : b_dtype,
                                  error);
    }
    if (operands.c.element_bits == 0) {
        return fail_without_model(subject, out_dtype, error);
    }
    work->memory_bytes = gemm_memory_bytes(subject, &operands);
    return true;
}

/* A parameter that we do not know may mean sparsity, which halves the work. */
static LeastWork gemm_least_work(const Case *subject)
{
    Work work = {0};
    if (!gemm_work(subject, &work, NULL)) {
        return (LeastWork){.type = PEAK_NONE};
    }
    double share = case_has_foreign_params(subject) ? 0.5 : 1;
    return (LeastWork){work.flop * share, work.type, .memory_bytes = work.memory_bytes * share};
}

const OpFamily gemm_family = {
    .name = "gemm",
    .ops = (const char *const[]){"gemm", "grouped_gemm", NULL},
    .params = gemm_params,
    .normalise = normalise_gemm,
    .flop = gemm_flop,
    .work = gemm_work,
    .least_work = gemm_least_work,
};
