#include "plan.h"

#include <stdlib.h>

typedef struct {
    uint64_t words[8];
} Algorithm;

struct Plan {
    const Operands *operands;
    BlasTypes types;
    void *operation;
    void *preference;
    void *first;
    void *second;
    void *addend; /* BLAS's C, which is multiplied by zero */
    void *output;
    bool has_own_addend_type;
    Algorithm algorithms[ALGORITHMS_MAX];
    size_t algorithm_count;
};

typedef struct {
    Matrix matrix;
    int type;
    int64_t rows;
    int64_t columns;
} Stored;

static bool create_layout(const Plan *plan, Stored stored, size_t batch, void **layout,
                          BackendMessage *message)
{
    if (!lt_ok(lt.layout_create(layout, stored.type, (uint64_t)stored.rows,
                                (uint64_t)stored.columns, stored.rows),
               "describe a matrix", message)) {
        return false;
    }
    if (batch == 1) {
        return true;
    }
    const BackendProblem *problem = plan->operands->problem;
    size_t(*offsets)[MATRIX_COUNT] = plan->operands->placement.offsets;
    size_t element_bytes =
        stored.matrix == MATRIX_C ? problem->out_dtype_bytes : problem->dtype_bytes;
    int64_t stride =
        (int64_t)((offsets[1][stored.matrix] - offsets[0][stored.matrix]) / element_bytes);
    int32_t count = (int32_t)batch;
    return lt_ok(lt.layout_set(*layout, codes.batch_count, &count, sizeof count),
                 "describe a batch", message) &&
           lt_ok(lt.layout_set(*layout, codes.batch_stride, &stride, sizeof stride),
                 "describe a batch", message);
}

/* A layout gives a matrix as it is stored, before any transposing. */
static bool create_layouts(Plan *plan, BlasShape shape, size_t batch, BackendMessage *message)
{
    const BlasTypes *types = &plan->types;
    Stored first = {MATRIX_B, types->input, shape.first_stride,
                    shape.first_operation == codes.transposed ? shape.rows : shape.depth};
    Stored second = {MATRIX_A, types->input, shape.second_stride,
                     shape.second_operation == codes.transposed ? shape.depth : shape.columns};
    Stored output = {MATRIX_C, types->output, shape.rows, shape.columns};
    Stored addend = output;
    plan->has_own_addend_type =
        vendor.fp8_output_needs_bf16_addend && plan->operands->problem->out_dtype_bytes == 1;
    addend.type = plan->has_own_addend_type ? codes.bf16 : output.type;
    return create_layout(plan, first, batch, &plan->first, message) &&
           create_layout(plan, second, batch, &plan->second, message) &&
           create_layout(plan, addend, batch, &plan->addend, message) &&
           create_layout(plan, output, batch, &plan->output, message);
}

static bool create_operation(Plan *plan, BlasShape shape, BackendMessage *message)
{
    static const char action[] = "describe the GEMM";
    int32_t first = shape.first_operation;
    int32_t second = shape.second_operation;
    uint64_t workspace_bytes = gpu.workspace_bytes;
    return lt_ok(lt.operation_create(&plan->operation, plan->types.compute, plan->types.scale),
                 action, message) &&
           lt_ok(lt.operation_set(plan->operation, codes.transpose_first, &first, sizeof first),
                 action, message) &&
           lt_ok(lt.operation_set(plan->operation, codes.transpose_second, &second, sizeof second),
                 action, message) &&
           lt_ok(lt.preference_create(&plan->preference), action, message) &&
           lt_ok(lt.preference_set(plan->preference, codes.workspace_limit, &workspace_bytes,
                                   sizeof workspace_bytes),
                 action, message) &&
           lt_ok(vendor_set_preferences(plan->preference), action, message);
}

void plan_name_algorithm(const Plan *plan, size_t algorithm, char *name, size_t capacity_bytes)
{
    vendor_name_algorithm(&plan->algorithms[algorithm], name, capacity_bytes);
}

static void add_if_new(Plan *plan, const char *algorithm)
{
    BackendCandidate added;
    memcpy(&plan->algorithms[plan->algorithm_count], algorithm, (size_t)codes.algorithm_bytes);
    plan_name_algorithm(plan, plan->algorithm_count, added.name, sizeof added.name);
    for (size_t i = 0; i < plan->algorithm_count; i++) {
        BackendCandidate known;
        plan_name_algorithm(plan, i, known.name, sizeof known.name);
        if (is(known.name, added.name)) {
            return;
        }
    }
    plan->algorithm_count++;
}

/* It may give fewer than were asked for, and among them some that cannot run. */
static bool ask_heuristic(Plan *plan, int wanted, BackendMessage *message)
{
    size_t result_bytes = (size_t)codes.algorithm_bytes + sizeof(HeuristicTail);
    char *results = allocate_zeroed((size_t)wanted, result_bytes);
    int count = 0;
    int status = lt.heuristic(gpu.lt, plan->operation, plan->first, plan->second, plan->addend,
                              plan->output, plan->preference, wanted, results, &count);
    for (int i = 0; status == 0 && i < count && plan->algorithm_count < ALGORITHMS_MAX; i++) {
        const char *result = results + (size_t)i * result_bytes;
        HeuristicTail tail;
        memcpy(&tail, result + codes.algorithm_bytes, sizeof tail);
        if (tail.status == 0 && tail.workspace_bytes <= gpu.workspace_bytes) {
            add_if_new(plan, result);
        }
    }
    free(results);
    return lt_ok(status, "find an algorithm", message);
}

static bool find_first_algorithm(Plan *plan, BackendMessage *message)
{
    bool was_answered = ask_heuristic(plan, 1, message) &&
                        (plan->algorithm_count > 0 || ask_heuristic(plan, ALGORITHMS_MAX, message));
    if (plan->algorithm_count > 0 || (!was_answered && !message->is_unsupported)) {
        return was_answered;
    }
    const BackendProblem *problem = plan->operands->problem;
    return backend_lack(message,
                        "%s has no algorithm for this shape from %s to %s on this device%s",
                        vendor.lt_name, problem->dtype, problem->out_dtype,
                        problem->dtype_bytes == 1 ? "; 8-bit types need sides that are multiples "
                                                    "of 16, and an encoding that it multiplies"
                                                  : "");
}

Plan *plan_new(const Operands *operands, const BlasTypes *types, size_t group, size_t batch,
               BackendMessage *message)
{
    Plan *plan = allocate_zeroed(1, sizeof *plan);
    plan->operands = operands;
    plan->types = *types;
    BlasShape shape = blas_shape(operands, group);
    if (!create_operation(plan, shape, message) || !create_layouts(plan, shape, batch, message) ||
        !find_first_algorithm(plan, message)) {
        plan_free(plan);
        return NULL;
    }
    return plan;
}

void plan_free(Plan *plan)
{
    void *layouts[] = {plan->first, plan->second, plan->addend, plan->output};
    for (size_t i = 0; i < COUNT_OF(layouts) && layouts[i] != NULL; i++) {
        lt.layout_destroy(layouts[i]);
    }
    if (plan->preference != NULL) {
        lt.preference_destroy(plan->preference);
    }
    if (plan->operation != NULL) {
        lt.operation_destroy(plan->operation);
    }
    free(plan);
}

size_t plan_find_algorithms(Plan *plan)
{
    ask_heuristic(plan, ALGORITHMS_MAX, &(BackendMessage){0});
    return plan->algorithm_count;
}

bool plan_launch(const Plan *plan, size_t algorithm, size_t set, size_t group,
                 BackendMessage *message)
{
    const Operands *operands = plan->operands;
    void *output = operand_at(operands, set, group, MATRIX_C);
    return lt_ok(lt.matmul(gpu.lt, plan->operation, plan->types.one,
                           operand_at(operands, set, group, MATRIX_B), plan->first,
                           operand_at(operands, set, group, MATRIX_A), plan->second,
                           plan->types.zero, plan->has_own_addend_type ? NULL : output,
                           plan->addend, output, plan->output,
                           &plan->algorithms[algorithm < plan->algorithm_count ? algorithm : 0],
                           gpu.workspace, gpu.workspace_bytes, gpu.stream),
                 "launch the GEMM", message);
}
