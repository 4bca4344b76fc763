#include "problem.h"

#include "gemmwatch/error.h"
#include "gemmwatch/family.h"
#include "gemmwatch/text.h"

#include <math.h>

enum {
    GROUPS_MAX = 1 << 20,
    SETS_MIN = 2,
    SETS_MAX = 1024,
    ROTATION_CACHES = 2, /* replacement is not quite least-recently-used */
};

static void set_tag(const BackendProblem *backend, const char *name, const char *value)
{
    Problem *problem = backend->harness;
    if (value == NULL) {
        fields_remove(&problem->tags, name);
        return;
    }
    g_autofree char *printable = text_printable(value);
    fields_set_text(&problem->tags, name, printable);
}

static const char *exact_dtype(const char *dtype, const ProblemSettings *settings)
{
    if (g_strcmp0(dtype, "fp8") != 0) {
        return dtype;
    }
    return settings->fp8_dtype != NULL ? settings->fp8_dtype : "fp8_e4m3";
}

static bool describe_types(Problem *problem, const ProblemSettings *settings, GError **error)
{
    BackendProblem *backend = &problem->backend;
    backend->dtype = exact_dtype(case_param_or_default(&problem->plain, "dtype"), settings);
    backend->out_dtype = exact_dtype(case_param_or_default(&problem->plain, "out_dtype"), settings);
    if (backend->dtype == NULL) {
        return error_invalid(error, "the case has no dtype");
    }
    const Element *scaled =
        case_is_gemm(&problem->plain) ? element_find_scaled(backend->dtype, &problem->scale) : NULL;
    problem->input = scaled != NULL ? scaled : element_find(backend->dtype);
    problem->output = element_find(backend->out_dtype);
    if (scaled != NULL && dtype_size_bytes(backend->out_dtype) < 2) {
        return error_invalid(error, "%s needs an out_dtype of bf16, fp16 or fp32", backend->dtype);
    }
    if (problem->input == NULL || problem->output == NULL) {
        return error_invalid(error, "the runner cannot make or check %s values",
                             problem->input == NULL ? backend->dtype : backend->out_dtype);
    }
    if (g_str_equal(case_param_or_default(&problem->plain, "dtype"), "fp8")) {
        fields_set_text(&problem->tags, "fp8", backend->dtype);
    }
    DtypeFormat format = dtype_format(backend->dtype);
    backend->dtype_bytes = (size_t)MAX(format.element_bits / 8, 1);
    backend->values_per_byte = MAX(8 / format.element_bits, 1);
    backend->block_length = format.block_length;
    backend->out_dtype_bytes = dtype_size_bytes(backend->out_dtype);
    return true;
}

static double input_bytes(const BackendProblem *backend)
{
    double count = 0;
    for (size_t i = 0; i < backend->group_count; i++) {
        BackendShape shape = backend->shapes[i];
        count += ((double)shape.m + (double)shape.n) * (double)shape.k;
    }
    double scales = backend->block_length > 0 ? count / (double)backend->block_length : 0;
    return fmax(count * (double)backend->dtype_bytes / (double)backend->values_per_byte + scales,
                1);
}

static double output_bytes(const BackendProblem *backend)
{
    double count = 0;
    for (size_t i = 0; i < backend->group_count; i++) {
        count += (double)backend->shapes[i].m * (double)backend->shapes[i].n;
    }
    return count * (double)backend->out_dtype_bytes;
}

/* CUTLASS's rule: the inputs alone reach twice the cache, in at least two copies. */
static void plan_rotation(Problem *problem, const ProblemSettings *settings)
{
    BackendProblem *backend = &problem->backend;
    double wanted_bytes = ROTATION_CACHES * (double)settings->cache_bytes;
    double wanted = ceil(wanted_bytes / input_bytes(backend));

    /* Every copy has an output too, which with a small k is far larger than the inputs. */
    double set_bytes = input_bytes(backend) + output_bytes(backend);
    double affordable = ceil(fmax((double)settings->rotation_max_bytes, wanted_bytes) / set_bytes);
    backend->set_count = (size_t)CLAMP(fmin(wanted, affordable), SETS_MIN, SETS_MAX);
    if ((double)backend->set_count < wanted) {
        fields_set_text(&problem->tags, "cache", "partly warm");
    }
}

bool problem_can_do_with_one_set(const Problem *problem, const ProblemSettings *settings)
{
    return problem->backend.set_count > 1 &&
           input_bytes(&problem->backend) >= ROTATION_CACHES * (double)settings->cache_bytes;
}

/* Blocks run along k, so whatever the case's layout, that is the side which is contiguous. */
static bool describe_blocks(Problem *problem, GError **error)
{
    BackendProblem *backend = &problem->backend;
    for (size_t i = 0; i < backend->group_count; i++) {
        if (backend->shapes[i].k % backend->block_length != 0) {
            return error_invalid(error, "%s needs the summed side to be a multiple of %d",
                                 backend->dtype, (int)backend->block_length);
        }
    }
    if (backend->a_is_column_major || !backend->b_is_column_major) {
        fields_set_text(&problem->tags, "operands", "transposed beforehand, untimed");
    }
    backend->a_is_column_major = false;
    backend->b_is_column_major = true;
    problem->scales[BACKEND_A] = inputs_draw_scales(problem, BACKEND_A);
    problem->scales[BACKEND_B] = inputs_draw_scales(problem, BACKEND_B);
    return true;
}

static bool describe_gemm(Problem *problem, const ProblemSettings *settings, GError **error)
{
    const char *layout = fields_text(&problem->plain.params, "layout");
    int64_t repeats = case_gemm_repeats(&problem->plain);
    if (isnan(case_flop(&problem->plain)) || layout == NULL || repeats > GROUPS_MAX) {
        return error_invalid(error, "a GEMM needs its whole shape, a pass or a layout, and at most "
                                    "2^20 groups");
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(&problem->plain);
    for (guint i = 0; i < shapes->len * repeats; i++) {
        GemmShape shape = g_array_index(shapes, GemmShape, i % shapes->len);
        g_array_append_val(problem->shapes, ((BackendShape){shape.m, shape.n, shape.k}));
    }
    BackendProblem *backend = &problem->backend;
    backend->family = BACKEND_GEMM;
    backend->shapes = (const BackendShape *)problem->shapes->data;
    backend->group_count = problem->shapes->len;
    backend->a_is_column_major = layout[0] == 'c';
    backend->b_is_column_major = layout[1] == 'c';
    if (settings->cache_bytes > 0) {
        plan_rotation(problem, settings);
    }
    backend->period = inputs_period;
    problem->patterns[BACKEND_A] = inputs_draw_pattern(problem, BACKEND_A);
    problem->patterns[BACKEND_B] = inputs_draw_pattern(problem, BACKEND_B);
    return problem->scale == NULL || describe_blocks(problem, error);
}

static bool describe_collective(Problem *problem, GError **error)
{
    static const char *const split_by_rank[] = {"all_gather", "reduce_scatter", "alltoall", NULL};
    const Case *subject = &problem->plain;
    BackendProblem *backend = &problem->backend;
    double ranks = fields_number(&subject->params, "ranks");
    double root = g_ascii_strtod(case_param_or_default(subject, "root"), NULL);
    double count = fields_number(&subject->params, "bytes") / (double)backend->dtype_bytes;
    double pieces = g_strv_contains(split_by_rank, subject->op) ? ranks : 1;
    if (g_str_equal(subject->op, "gather") || g_str_equal(subject->op, "scatter")) {
        return error_invalid(error, "the runner has no reference answer for %s", subject->op);
    }
    if (!(ranks <= G_MAXINT32 && root < ranks)) {
        return error_invalid(error, "a collective needs ranks, and a root among them");
    }
    if (fmod(count, pieces) != 0) {
        return error_invalid(error, "a collective needs bytes, in whole elements for each rank");
    }
    fields_set_text(&problem->tags, "cache", "warm");
    backend->family = BACKEND_COLLECTIVE;
    backend->ranks = (int)ranks;
    backend->root = (int)root;
    backend->redop = case_param_or_default(subject, "redop");
    backend->in_place = case_param_is(subject, "in_place", "true");
    backend->send_count = (int64_t)(g_str_equal(subject->op, "all_gather") ? count / ranks : count);
    backend->receive_count =
        (int64_t)(g_str_equal(subject->op, "reduce_scatter") ? count / ranks : count);
    return true;
}

/* Any other op is its backend's to make inputs for and to check. */
static bool is_run_by_harness(const Case *subject)
{
    return case_is_gemm(subject) || case_is_collective(subject);
}

static void describe_extra_params(Problem *problem)
{
    const Case *subject = &problem->plain;
    for (size_t i = 0; i < subject->params.count; i++) {
        const Field *field = subject->params.items[i];
        if (!is_run_by_harness(subject) || !case_knows_param(subject, field->name)) {
            g_array_append_val(problem->extra_params, ((BackendParam){field->name, field->text}));
        }
    }
    for (const ParamRule *rule = case_family(subject)->params;
         case_family(subject)->is_lenient && rule->name != NULL; rule++) {
        const char *text = case_param_or_default(subject, rule->name);
        if (text != NULL && fields_find(&subject->params, rule->name) == NULL) {
            g_array_append_val(problem->extra_params, ((BackendParam){rule->name, text}));
        }
    }
    problem->backend.extra_params = (const BackendParam *)problem->extra_params->data;
    problem->backend.extra_param_count = problem->extra_params->len;
}

Problem *problem_new(const Case *subject, const ProblemSettings *settings, GError **error)
{
    g_autoptr(Problem) problem = g_new0(Problem, 1);
    problem->plain = case_plain_form(subject);
    problem->shapes = g_array_new(FALSE, FALSE, sizeof(BackendShape));
    problem->extra_params = g_array_new(FALSE, FALSE, sizeof(BackendParam));
    problem->checked = g_hash_table_new(NULL, NULL);
    problem->seed = settings->seed;
    problem->backend = (BackendProblem){
        .family = BACKEND_OTHER,
        .op = problem->plain.op,
        .dtype = "",
        .out_dtype = "",
        .set_count = 1,
        .redop = "",
        .fill = inputs_fill,
        .check = reference_check,
        .set_tag = set_tag,
        .harness = problem,
        .values_per_byte = 1,
        .fill_scales = inputs_fill_scales,
    };
    describe_extra_params(problem);

    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        error_set(error, ERROR_INVALID_INPUT, "the runner measures time, not %s", subject->metric);
        return NULL;
    }
    bool is_described = !is_run_by_harness(subject) ||
                        (describe_types(problem, settings, error) &&
                         (case_is_gemm(subject) ? describe_gemm(problem, settings, error)
                                                : describe_collective(problem, error)));
    return is_described ? g_steal_pointer(&problem) : NULL;
}

void problem_free(Problem *problem)
{
    fields_clear(&problem->tags);
    case_clear(&problem->plain);
    g_array_unref(problem->shapes);
    g_array_unref(problem->extra_params);
    g_hash_table_unref(problem->checked);
    for (size_t i = 0; i < G_N_ELEMENTS(problem->patterns); i++) {
        g_free(problem->patterns[i].stored);
        g_free(problem->patterns[i].values);
        g_free(problem->scales[i].stored);
        g_free(problem->scales[i].values);
    }
    g_free(problem);
}
