#include "operator.h"

#include <stdlib.h>

/* The headers give these no names. They are from the operators' reference pages. */
enum {
    INVALID_PARAMETER = 161002,
    KEEP_PRECISION = 0,
    USE_HF32 = 3,
    ONE_OUTPUT = 3,
    SPLIT_M = 0,
    SPLIT_K = 2,
    RUNNING_TOTALS = 0,
    NO_ACTIVATION = 0,
};

static struct {
    TENSOR_FUNCTIONS(FUNCTION_MEMBER)
} tensors;

static struct {
    OPERATOR_FUNCTIONS(FUNCTION_MEMBER)
} aclnn;

static struct {
    QUANTISED_FUNCTIONS(FUNCTION_MEMBER)
} quantised;

static struct {
    GROUPED_FUNCTIONS(FUNCTION_MEMBER)
} grouped;

static Library tensor_library = LIBRARY(&cann_sdk, &tensors, TENSOR_FUNCTIONS, "libnnopbase.so");

/* From CANN 8.5, the operators are in several libraries. */
static Library aclnn_library =
    LIBRARY(&cann_sdk, &aclnn, OPERATOR_FUNCTIONS, "libopapi.so", "libopapi_nn.so");
static Library quantised_library =
    LIBRARY(&cann_sdk, &quantised, QUANTISED_FUNCTIONS, "libopapi.so", "libopapi_nn.so");
static Library grouped_library =
    LIBRARY(&cann_sdk, &grouped, GROUPED_FUNCTIONS, "libopapi.so", "libopapi_transformer.so");

struct Operator {
    OperatorRequest request;
    void *arguments[MATRIX_COUNT]; /* tensors; for a grouped operator, lists that own one each */
    void *list;
    void *executor; /* NULL until it is planned, and again once a single-use one is spent */
    bool is_single_use;
    uint64_t workspace_bytes;
};

bool operators_load(BackendMessage *message)
{
    return library_load(&tensor_library, message) && library_load(&aclnn_library, message);
}

static bool is_grouped(const Operator *op)
{
    return op->request.kind == OPERATOR_GROUPED_BY_M || op->request.kind == OPERATOR_GROUPED_BY_K;
}

/* A transpose is a view with its strides swapped, over flat storage. */
static void *create_matrix(TensorView view)
{
    int64_t sides[] = {view.batch, view.rows, view.columns};
    int64_t strides[] = {view.rows * view.columns, view.is_column_major ? 1 : view.columns,
                         view.is_column_major ? view.rows : 1};
    int64_t stored = larger(view.batch, 1) * view.rows * view.columns;
    size_t first = view.batch == 0;
    return tensors.create(sides + first, COUNT_OF(sides) - first, view.type, strides + first, 0,
                          NPU_PLAIN_FORMAT, &stored, 1, view.memory);
}

static void *create_argument(const Operator *op, TensorView view)
{
    /* The quantised operator is told of a transpose, and takes the matrix as it is stored. */
    if (op->request.kind == OPERATOR_QUANTISED && view.is_column_major) {
        view = (TensorView){view.memory, view.type, view.batch, view.columns, view.rows, false};
    }
    const void *tensor = create_matrix(view);
    return tensor != NULL && is_grouped(op) ? tensors.list_create(&tensor, 1) : (void *)tensor;
}

Operator *operator_new(const OperatorRequest *request, BackendMessage *message)
{
    Operator *op = allocate_zeroed(1, sizeof *op);
    op->request = *request;
    if ((is_grouped(op) && !library_load(&grouped_library, message)) ||
        (request->kind == OPERATOR_QUANTISED && !library_load(&quantised_library, message))) {
        message->is_unsupported = true;
        free(op);
        return NULL;
    }
    bool is_described = true;
    for (Matrix matrix = MATRIX_A; is_described && matrix < MATRIX_COUNT; matrix++) {
        op->arguments[matrix] = create_argument(op, request->matrices[matrix]);
        is_described = op->arguments[matrix] != NULL;
    }
    if (is_described && (is_grouped(op) || request->kind == OPERATOR_QUANTISED)) {
        const int64_t *length = &request->list_length;
        op->list = tensors.create(length, 1, is_grouped(op) ? NPU_INT64 : NPU_FP32, &(int64_t){1},
                                  0, NPU_PLAIN_FORMAT, length, 1, request->list);
        is_described = op->list != NULL;
    }
    if (!is_described) {
        backend_say(message, "aclnn could not describe a tensor");
        operator_free(op);
        return NULL;
    }
    return op;
}

static int plan(Operator *op)
{
    const OperatorRequest *request = &op->request;
    void *a = op->arguments[MATRIX_A];
    void *b = op->arguments[MATRIX_B];
    void *c = op->arguments[MATRIX_C];
    int8_t precision = request->allows_hf32 ? USE_HF32 : KEEP_PRECISION;
    switch (request->kind) {
    case OPERATOR_MATMUL:
        return aclnn.plan_matmul(a, b, c, precision, &op->workspace_bytes, &op->executor);
    case OPERATOR_BATCHED:
        return aclnn.plan_batched(a, b, c, precision, &op->workspace_bytes, &op->executor);
    case OPERATOR_QUANTISED:
        return quantised.plan(
            a, b, op->list, NULL, NULL, request->matrices[MATRIX_A].is_column_major,
            request->matrices[MATRIX_B].is_column_major, c, &op->workspace_bytes, &op->executor);
    default:
        return grouped.plan(a, b, NULL, NULL, NULL, NULL, NULL, NULL, op->list, NULL, NULL, NULL,
                            ONE_OUTPUT, request->kind == OPERATOR_GROUPED_BY_M ? SPLIT_M : SPLIT_K,
                            RUNNING_TOTALS, NO_ACTIVATION, c, NULL, NULL, &op->workspace_bytes,
                            &op->executor);
    }
}

/* An executor is spent by its launch unless it is kept straight after planning, which some refuse.
 */
static bool ensure_executor(Operator *op, BackendMessage *message)
{
    if (op->executor != NULL) {
        return true;
    }
    int status = plan(op);
    if (!npu_ok(status, "plan the GEMM", message)) {
        message->is_unsupported = status == INVALID_PARAMETER;
        op->executor = NULL;
        return false;
    }
    op->is_single_use = op->is_single_use || tensors.executor_keep(op->executor) != 0;
    return true;
}

static bool ensure_workspace(Workspace *workspace, size_t size_bytes, BackendMessage *message)
{
    if (size_bytes > workspace->size_bytes) {
        device_free(workspace->memory);
        workspace->memory = device_allocate(size_bytes, message);
        workspace->size_bytes = workspace->memory != NULL ? size_bytes : 0;
    }
    return size_bytes <= workspace->size_bytes;
}

bool operator_launch(Operator *op, Workspace *workspace, BackendMessage *message)
{
    int (*const launchers[])(void *, uint64_t, void *, void *) = {
        aclnn.matmul, aclnn.batched, quantised.launch, grouped.launch, grouped.launch};
    if (!ensure_executor(op, message) ||
        !ensure_workspace(workspace, op->workspace_bytes, message)) {
        return false;
    }
    int status = launchers[op->request.kind](workspace->memory, op->workspace_bytes, op->executor,
                                             npu.stream);
    op->executor = op->is_single_use ? NULL : op->executor;
    return npu_ok(status, "launch the GEMM", message);
}

void operator_free(Operator *op)
{
    if (op->executor != NULL && !op->is_single_use) {
        tensors.executor_destroy(op->executor);
    }
    for (Matrix matrix = MATRIX_A; matrix < MATRIX_COUNT && op->arguments[matrix] != NULL;
         matrix++) {
        (is_grouped(op) ? tensors.list_destroy : tensors.destroy)(op->arguments[matrix]);
    }
    if (op->list != NULL) {
        tensors.destroy(op->list);
    }
    free(op);
}
