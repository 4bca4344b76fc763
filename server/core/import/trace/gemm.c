/* Operators that are GEMMs. */
#include "operators.h"

#include "gemmwatch/text.h"

#include <math.h>

typedef struct {
    const char *name;
    int a;
    int b;
    bool has_weight; /* B is given as [n, k], and A may have further leading dimensions */
    bool is_grouped;
    int a_flag; /* of the arguments that say whether to transpose each */
    int b_flag;
    int out;          /* of the output tensor */
    int out_types[2]; /* of a ScalarType, which has moved between releases */
    const char *out_dtype;
} GemmOperator;

static const GemmOperator operators[] = {
    {"aten::mm", .a = 0, .b = 1, .out_types = {AT(2)}},
    {"aten::addmm", .a = 1, .b = 2},
    {"aten::addmm_", .a = 1, .b = 2},
    {"aten::_addmm_activation", .a = 1, .b = 2},
    {"aten::bmm", .a = 0, .b = 1, .out_types = {AT(2)}},
    {"aten::baddbmm", .a = 1, .b = 2},
    {"aten::baddbmm_", .a = 1, .b = 2},
    {"aten::_int_mm", .a = 0, .b = 1, .out_dtype = "int32"},
    {"aten::_scaled_mm", .a = 0, .b = 1, .out_types = {AT(6), AT(3)}},
    {"aten::_grouped_mm", .a = 0, .b = 1, .is_grouped = true, .out_types = {AT(4)}},
    {"aten::_scaled_grouped_mm", .a = 0, .b = 1, .is_grouped = true, .out_types = {AT(7)}},
    {"trtllm::cublas_scaled_mm", .a = 0, .b = 1},
    {"_C::cutlass_scaled_mm", .a = 1, .b = 2, .out = AT(0)},
    {"vllm::rocm_unquantized_gemm", .a = 0, .b = 1, .has_weight = true},
    {"aiter::gemm_a16w16", .a = 0, .b = 1, .has_weight = true},
    {"aiter::gemm_a8w8", .a = 0, .b = 1, .has_weight = true},
    {"aiter::gemm_a8w8_ck", .a = 0, .b = 1, .has_weight = true, .out = AT(4)},
    /* Transformer Engine takes its operands as BLAS does, so ours are the other way round. */
    {"tex_ts::te_gemm_ts", .a = 5, .b = 0, .a_flag = AT(9), .b_flag = AT(4), .out = AT(10)},
};

/* By their numbers in c10::ScalarType. */
static const char *const scalar_types[] = {
    [3] = "int32",     [5] = "fp16",           [6] = "fp32",
    [7] = "fp64",      [15] = "bf16",          [23] = "fp8_e5m2",
    [24] = "fp8_e4m3", [25] = "fp8_e5m2_fnuz", [26] = "fp8_e4m3_fnuz"};

typedef struct {
    double batch; /* NAN for a plain matrix */
    double rows;
    double columns;
    char storage; /* 'r', 'c', or 0 where the trace does not say or PyTorch would copy it */
} Matrix;

static const GemmOperator *find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (text_equal(operators[i].name, name)) {
            return &operators[i];
        }
    }
    return NULL;
}

bool gemm_operator_is_known(const char *name)
{
    return find(name) != NULL;
}

static Matrix matrix_of(const Tensor *tensor, bool is_transposed)
{
    int last = tensor->rank - 1;
    double rows = tensor->sizes[last - 1];
    double columns = tensor->sizes[last];
    bool is_row_major =
        tensor->strides[last] == 1 && (rows == 1 || tensor->strides[last - 1] >= columns);
    bool is_column_major =
        tensor->strides[last - 1] == 1 && (columns == 1 || tensor->strides[last] >= rows);
    Matrix matrix = {.batch = tensor->rank > 2 ? tensor->count / rows / columns : NAN,
                     .rows = is_transposed ? columns : rows,
                     .columns = is_transposed ? rows : columns};
    if (is_row_major || is_column_major) {
        matrix.storage = is_row_major != is_transposed ? 'r' : 'c';
    }
    return matrix;
}

static const char *out_dtype_of(const GemmOperator *known, const cJSON *args, Tensor *out)
{
    *out = input_tensor(args, known->out - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(known->out_types); i++) {
        double type = input_number(args, known->out_types[i] - 1);
        if (type >= 0 && (size_t)type < G_N_ELEMENTS(scalar_types)) {
            return scalar_types[(size_t)type];
        }
    }
    return out->rank > 0 ? out->dtype : known->out_dtype;
}

/* Transformer Engine keeps fp8 in tensors of bytes. */
static void set_dtype(const GemmOperator *known, Fields *params, const char *name,
                      const char *dtype)
{
    if (dtype != NULL && dtype[0] != '\0') {
        bool is_fp8 = known->a_flag != 0 && g_str_equal(dtype, "uint8");
        fields_set_text(params, name, is_fp8 ? "fp8" : dtype);
    }
}

/*
 * Where one side is split among the groups, the sizes of its parts lie in the GPU's memory. The
 * case then has their total, and is not given an even split that may be untrue.
 */
static Stated set_groups(Matrix a, Matrix b, const cJSON *args, Fields *params)
{
    static const char *const names[][2] = {{"m", "total_m"}, {"n", "total_n"}, {"k", "total_k"}};
    bool is_split[] = {isnan(a.batch) && !isnan(b.batch), !isnan(a.batch) && isnan(b.batch),
                       isnan(a.batch) && isnan(b.batch)};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (is_split[i]) {
            fields_set_number(params, names[i][1], fields_number(params, names[i][0]));
            fields_remove(params, names[i][0]);
        }
    }
    Tensor offsets = input_tensor(args, 4);
    offsets = offsets.rank == 1 ? offsets : input_tensor(args, 2);
    if (!is_split[2] || offsets.rank == 1) {
        fields_set_number(params, "groups", is_split[2] ? offsets.count : fmax(a.batch, b.batch));
    }
    return isnan(a.batch + b.batch) ? STATES_SOME : STATES_ALL;
}

static bool read_matrices(const GemmOperator *known, const cJSON *args, const Tensor *left,
                          const Tensor *right, Matrix *a, Matrix *b)
{
    double a_flag = known->a_flag != 0 ? input_number(args, known->a_flag - 1) : 0;
    double b_flag = known->b_flag != 0 ? input_number(args, known->b_flag - 1) : 0;
    if (left->rank < 2 || right->rank < 2 || isnan(a_flag + b_flag)) {
        return false;
    }
    *a = matrix_of(left, a_flag != 0);
    *b = matrix_of(right, b_flag != 0 || known->has_weight);
    if (known->has_weight && left->rank > 2) {
        a->rows *= a->batch;
        a->batch = NAN;
    }
    bool is_batch_shared = a->batch == b->batch || (isnan(a->batch) && isnan(b->batch));
    return a->columns == b->rows && (known->is_grouped || is_batch_shared);
}

Stated gemm_operator_read(const char *name, const cJSON *args, Case *subject)
{
    const GemmOperator *known = find(name);
    Tensor left = input_tensor(args, known->a);
    Tensor right = input_tensor(args, known->b);
    Matrix a = {0};
    Matrix b = {0};
    if (!read_matrices(known, args, &left, &right, &a, &b)) {
        return STATES_NAME;
    }

    Fields *params = &subject->params;
    subject->op = g_strdup(known->is_grouped ? "grouped_gemm" : "gemm");
    fields_set_number(params, "m", a.rows);
    fields_set_number(params, "n", b.columns);

    /* PyTorch counts a pair of 4-bit numbers as one element. */
    fields_set_number(params, "k", a.columns * (g_str_equal(left.dtype, "fp4_e2m1") ? 2 : 1));
    Tensor out = {0};
    set_dtype(known, params, "dtype", left.dtype);
    set_dtype(known, params, "b_dtype", g_str_equal(left.dtype, right.dtype) ? "" : right.dtype);
    set_dtype(known, params, "out_dtype", out_dtype_of(known, args, &out));
    if (a.storage != 0 && b.storage != 0) {
        fields_set_text(params, "layout", (char[]){a.storage, b.storage, '\0'});
    }
    if (known->is_grouped) {
        return set_groups(a, b, args, params);
    }
    if (!isnan(a.batch)) {
        fields_set_number(params, "batch", a.batch);
    }
    return STATES_ALL;
}
