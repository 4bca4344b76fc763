/*
 * The lines of each tuning file. Their readers are aten/src/ATen/cuda/tunable in PyTorch, and
 * UserDrivenTuningParser.cpp in hipBLASLt.
 */
#include "tuning_file.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *dtype;
    const char *pytorch; /* NULL where TunableOp has no plain GEMM on hipBLASLt */
    const char *hipblaslt;
    const char *hipblaslt_0; /* before release 1.0, which had one name for both kinds of fp8 */
    const char *compute;
} TypeNames;

static const TypeNames type_names[] = {
    {"bf16", "BFloat16", "bf16_r", "bf16_r", "f32_r"},
    {"fp16", "Half", "f16_r", "f16_r", "f32_r"},
    {"fp32", "float", "f32_r", "f32_r", "f32_r"},
    {"tf32", "tf32", NULL, NULL, NULL},
    {"fp64", NULL, "f64_r", "f64_r", "f64_r"},
    {"fp8_e4m3", NULL, "f8_r", "f8_r", "f32_r"},
    {"fp8_e5m2", NULL, "bf8_r", "bf8_r", "f32_r"},
    {"fp8_e4m3_fnuz", NULL, "f8_fnuz_r", "f8_r", "f32_r"},
    {"fp8_e5m2_fnuz", NULL, "bf8_fnuz_r", "bf8_r", "f32_r"},
    {"int8", NULL, "i8_r", "i8_r", "i32_r"},
    {"int32", NULL, "i32_r", "i32_r", NULL},
    {0},
};

static const TypeNames *names_of(const char *dtype)
{
    const TypeNames *names = type_names;
    while (names->dtype != NULL && !g_str_equal(names->dtype, dtype)) {
        names++;
    }
    return names;
}

/* The `index`th number of a version such as "6.4.43482", or 0. */
static int64_t version_part(const Fields *env, const char *name, guint index)
{
    g_auto(GStrv) parts = g_strsplit(fields_text(env, name), ".", -1);
    int64_t number = 0;
    return index < g_strv_length(parts) && text_to_integer(parts[index], 0, G_MAXINT32, &number)
               ? number
               : 0;
}

static int64_t hip_release(const Fields *env)
{
    return version_part(env, "hip", 0) * 100 + version_part(env, "hip", 1);
}

char *tuning_hipblaslt_build(const Fields *env)
{
    return g_strdup_printf("%" PRId64 "-%s",
                           version_part(env, "hipblaslt", 0) * 100000 +
                               version_part(env, "hipblaslt", 1) * 100 +
                               version_part(env, "hipblaslt", 2),
                           fields_text(env, "hipblaslt_revision"));
}

bool tuning_read_validators(const char *text, Fields *validators, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) cells = g_strsplit(g_strstrip(*line), ",", 4);
        if (g_strv_length(cells) >= 3 && g_str_equal(cells[0], "Validator")) {
            fields_set_text(validators, cells[1], cells[2]);
        }
    }
    static const char *const needed[] = {"PT_VERSION", "HIPBLASLT_VERSION", "GCN_ARCH_NAME"};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (fields_find(validators, needed[i]) == NULL) {
            return error_invalid(error,
                                 "it has no line \"Validator,%s,...\"; give a results file as "
                                 "PyTorch for ROCm wrote it",
                                 needed[i]);
        }
    }
    return true;
}

static const char *why_not_tunableop(const TunedGemm *gemm, const TuningTarget *target)
{
    if (g_str_has_prefix(gemm->dtype, "fp8")) {
        return "PyTorch's fp8 GEMMs have scales, which a solution tuned without them may not take";
    }
    if (names_of(gemm->dtype)->pytorch == NULL || !g_str_equal(gemm->dtype, gemm->out_dtype)) {
        return "the file takes bf16, fp16, fp32 and tf32, with an output of the same type";
    }
    bool is_refused = hip_release(target->env) == 604 && dtype_size_bytes(gemm->dtype) == 4 &&
                      gemm->first_operation == 'T' && gemm->second_operation == 'T';
    return is_refused
               ? "on ROCm 6.4, PyTorch keeps hipBLASLt from fp32 with both operands transposed"
               : NULL;
}

/* PyTorch ignores a file unless it has exactly its own validators, each with its own value. */
static void write_validators(const TuningTarget *target, GString *out, GPtrArray *warnings)
{
    for (size_t i = 0; i < target->validators->count; i++) {
        const Field *validator = target->validators->items[i];
        g_string_append_printf(out, "Validator,%s,%s\n", validator->name, validator->text);
    }
    if (target->validators->count > 0) {
        return;
    }
    g_autofree char *hip = g_strdup_printf("%" PRId64, hip_release(target->env));
    g_autofree char *hipblaslt = tuning_hipblaslt_build(target->env);
    const char *const lines[][3] = {
        {"PT_VERSION", target->pytorch, "--pytorch VERSION or --validators FILE"},
        {"HIP_VERSION", hip},
        {"HIPBLASLT_VERSION", hipblaslt},
        {"GCN_ARCH_NAME", fields_text(target->env, "gcn_arch")},
        {"ROCBLAS_VERSION", fields_text(target->env, "rocblas"), "--validators FILE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (lines[i][1] != NULL) {
            g_string_append_printf(out, "Validator,%s,%s\n", lines[i][0], lines[i][1]);
        } else {
            text_list_add(warnings, "PyTorch will ignore this file, which lacks %s; add %s",
                          lines[i][0], lines[i][2]);
        }
    }
}

static void write_tunableop_row(const TunedGemm *gemm, G_GNUC_UNUSED const TuningTarget *target,
                                GString *out)
{
    g_string_append_printf(out, "Gemm%sTunableOp_%s_%c%c,%c%c_%" PRId64 "_%" PRId64 "_%" PRId64,
                           gemm->batch > 1 ? "StridedBatched" : "", names_of(gemm->dtype)->pytorch,
                           gemm->first_operation, gemm->second_operation,
                           g_ascii_tolower(gemm->first_operation),
                           g_ascii_tolower(gemm->second_operation), gemm->m, gemm->n, gemm->k);
    if (gemm->batch > 1) {
        g_string_append_printf(out, "_B_%" PRId64, gemm->batch);
    }
    g_string_append_printf(out, "_ld_%" PRId64 "_%" PRId64 "_%" PRId64, gemm->lda, gemm->ldb,
                           gemm->m);
    g_string_append_printf(out, ",Gemm_Hipblaslt_%" PRId64 ",%.6g\n", gemm->solution,
                           gemm->time_s * 1e3);
}

static const char *hipblaslt_type(const char *dtype, const TuningTarget *target)
{
    return version_part(target->env, "hipblaslt", 0) == 0 ? names_of(dtype)->hipblaslt_0
                                                          : names_of(dtype)->hipblaslt;
}

static const char *why_not_hipblaslt(const TunedGemm *gemm, const TuningTarget *target)
{
    if (g_str_equal(gemm->dtype, "tf32")) {
        return "hipBLASLt looks a tf32 call up as if it were fp32";
    }
    if (names_of(gemm->dtype)->compute == NULL || hipblaslt_type(gemm->out_dtype, target) == NULL) {
        return "the file has no name for this type";
    }
    return gemm->solution == 0 ? "hipBLASLt passes over a line for solution 0" : NULL;
}

static void write_revision(const TuningTarget *target, GString *out,
                           G_GNUC_UNUSED GPtrArray *warnings)
{
    g_string_append_printf(out, "Git Version: %s\n",
                           fields_text(target->env, "hipblaslt_revision"));
}

/*
 * Release 1.0 and later read a line of headings before each row. Earlier ones go by position, and
 * want all 37 of hipblaslt-bench's columns. Neither reads those that are "-" here.
 */
static void write_hipblaslt_row(const TunedGemm *gemm, const TuningTarget *target, GString *out)
{
    g_string_append(
        out, "transA,transB,grouped_gemm,batch_count,m,n,k,alpha,lda,stride_a,beta,ldb,stride_b,"
             "ldc,stride_c,ldd,stride_d,a_type,b_type,c_type,d_type,compute_type,scaleA,scaleB,"
             "scaleC,scaleD,amaxD,activation_type,bias_vector,bias_type,rotating_buffer,"
             "hipblaslt-Gflops,hipblaslt-GB/s,us,solution_index,gcnArchName,CUs\n");
    double m = (double)gemm->m;
    double n = (double)gemm->n;
    double k = (double)gemm->k;
    g_string_append_printf(out, "%c,%c,0,%" PRId64 ",%.0f,%.0f,%.0f,", gemm->first_operation,
                           gemm->second_operation, gemm->batch, m, n, k);
    g_string_append_printf(out, "1,%" PRId64 ",%.0f,0,%" PRId64 ",%.0f,%.0f,%.0f,%.0f,%.0f,",
                           gemm->lda, m * k, gemm->ldb, n * k, m, m * n, m, m * n);
    const char *input = hipblaslt_type(gemm->dtype, target);
    const char *output = hipblaslt_type(gemm->out_dtype, target);
    g_string_append_printf(out, "%s,%s,%s,%s,%s,0,0,0,0,0,none,0,%s,-,", input, input, output,
                           output, names_of(gemm->dtype)->compute, output);
    g_string_append_printf(out, "%.6g,-,%.6g,%" PRId64 ",%s,-\n",
                           2 * m * n * k * (double)gemm->batch / gemm->time_s / 1e9,
                           gemm->time_s * 1e6, gemm->solution,
                           fields_text(target->env, "gcn_arch"));
}

const TuningFormat *tuning_format_find(const char *name, GError **error)
{
    static const TuningFormat formats[] = {
        {"tunableop", why_not_tunableop, write_validators, write_tunableop_row},
        {"hipblaslt", why_not_hipblaslt, write_revision, write_hipblaslt_row},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i].name, name) == 0) {
            return &formats[i];
        }
    }
    error_set(error, ERROR_INVALID_INPUT, "--format must be tunableop or hipblaslt, not \"%s\"",
              name);
    return NULL;
}
