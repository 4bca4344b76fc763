/* The ways to compute a GEMM's groups: one batched call, one grouped call, or a call for each. */
#include "plan.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    POINTER_ALIGNMENT_BYTES = 256, /* what the heuristics assume */
    CHOICES_MAX = 2 * ALGORITHMS_MAX + 1,
};

typedef enum {
    CALL_BATCHED,
    CALL_GROUPED,
    CALL_LOOP,
} CallKind;

typedef struct {
    CallKind kind;
    size_t algorithm;
} Choice;

struct Matmul {
    const Operands *operands;
    BlasTypes types;
    Plan *batched;
    Grouped *grouped;
    Plan **distinct; /* the loop's, one for each shape that has work */
    size_t distinct_count;
    Plan **by_group; /* borrowed from those; NULL for a group with no work */
    Choice choices[CHOICES_MAX];
    size_t choice_count;
    bool has_found_choices;
    Choice chosen;
};

bool matmul_supports(const BackendProblem *problem, MatmulNeeds *needs, BackendMessage *message)
{
    *needs =
        (MatmulNeeds){POINTER_ALIGNMENT_BYTES, .needs_k_contiguous = problem->dtype_bytes == 1};
    for (size_t i = 0; i < problem->group_count; i++) {
        BackendShape shape = problem->shapes[i];
        if (larger(shape.m, larger(shape.n, shape.k)) > INT32_MAX) {
            return backend_fail(message, "%s takes sides of at most %d", vendor.lt_name, INT32_MAX);
        }
    }
    return (gpu.has_tf32 || !is(problem->dtype, "tf32") ||
            backend_fail(message, "this device has no tf32")) &&
           blas_types(problem, &(BlasTypes){0}, message);
}

static Plan *earlier_plan(const Matmul *matmul, size_t group)
{
    const BackendShape *shapes = matmul->operands->problem->shapes;
    for (size_t i = 0; i < group; i++) {
        if (memcmp(&shapes[i], &shapes[group], sizeof *shapes) == 0) {
            return matmul->by_group[i];
        }
    }
    return NULL;
}

static bool plan_loop(Matmul *matmul, BackendMessage *message)
{
    const BackendProblem *problem = matmul->operands->problem;
    matmul->distinct = allocate_zeroed(problem->group_count, sizeof(Plan *));
    matmul->by_group = allocate_zeroed(problem->group_count, sizeof(Plan *));
    for (size_t i = 0; i < problem->group_count; i++) {
        matmul->by_group[i] = shape_has_work(problem->shapes[i]) ? earlier_plan(matmul, i) : NULL;
        if (shape_has_work(problem->shapes[i]) && matmul->by_group[i] == NULL) {
            matmul->by_group[i] = plan_new(matmul->operands, &matmul->types, i, 1, message);
            if (matmul->by_group[i] == NULL) {
                return false;
            }
            matmul->distinct[matmul->distinct_count++] = matmul->by_group[i];
        }
    }
    return true;
}

/* Only a launch shows whether the library takes these types and shapes. */
static bool plan_grouped(Matmul *matmul)
{
    matmul->grouped =
        vendor_grouped != NULL ? vendor_grouped->create(matmul->operands, &matmul->types) : NULL;
    BackendMessage message;
    if (matmul->grouped != NULL && !vendor_grouped->launch(matmul->grouped, 0, &message)) {
        fprintf(stderr, "gemmwatch: doing without the grouped call: %s\n", message.text);
        vendor_grouped->destroy(matmul->grouped);
        matmul->grouped = NULL;
    }
    return matmul->grouped != NULL;
}

static bool plan_default(Matmul *matmul, BackendMessage *message)
{
    const BackendProblem *problem = matmul->operands->problem;
    if (groups_are_even(problem)) {
        matmul->chosen.kind = CALL_BATCHED;
        matmul->batched =
            plan_new(matmul->operands, &matmul->types, 0, problem->group_count, message);
        return matmul->batched != NULL;
    }
    matmul->chosen.kind = plan_grouped(matmul) ? CALL_GROUPED : CALL_LOOP;
    return matmul->chosen.kind == CALL_GROUPED || plan_loop(matmul, message);
}

Matmul *matmul_new(const Operands *operands, BackendMessage *message)
{
    Matmul *matmul = allocate_zeroed(1, sizeof *matmul);
    matmul->operands = operands;
    if (!blas_types(operands->problem, &matmul->types, message) || !plan_default(matmul, message)) {
        matmul_free(matmul);
        return NULL;
    }
    matmul->choices[matmul->choice_count++] = matmul->chosen;
    return matmul;
}

static void offer(Matmul *matmul, CallKind kind, size_t algorithm_count)
{
    for (size_t i = kind == matmul->choices[0].kind; i < algorithm_count; i++) {
        matmul->choices[matmul->choice_count++] = (Choice){kind, i};
    }
}

static void find_choices(Matmul *matmul)
{
    const BackendProblem *problem = matmul->operands->problem;
    if (matmul->batched != NULL) {
        offer(matmul, CALL_BATCHED, plan_find_algorithms(matmul->batched));
    }
    if (problem->group_count == 1 || !is(problem->op, "grouped_gemm")) {
        return;
    }
    if (matmul->batched != NULL && plan_grouped(matmul)) {
        offer(matmul, CALL_GROUPED, 1);
    }
    if (matmul->by_group != NULL || plan_loop(matmul, &(BackendMessage){0})) {
        int64_t most = 0;
        for (size_t i = 0; i < matmul->distinct_count; i++) {
            most = larger(most, (int64_t)plan_find_algorithms(matmul->distinct[i]));
        }
        offer(matmul, CALL_LOOP, (size_t)most);
    }
}

static void name_choice(const Matmul *matmul, Choice choice, BackendCandidate *candidate)
{
    bool is_single = matmul->operands->problem->group_count == 1;
    const char *const calls[] = {is_single ? "matmul" : "batched", "grouped", "loop"};
    size_t length = (size_t)snprintf(candidate->name, sizeof candidate->name, "%s%s",
                                     calls[choice.kind], choice.kind == CALL_GROUPED ? "" : " ");
    char *rest = candidate->name + length;
    if (choice.kind == CALL_BATCHED || (choice.kind == CALL_LOOP && matmul->distinct_count == 1)) {
        const Plan *plan = choice.kind == CALL_BATCHED ? matmul->batched : matmul->distinct[0];
        plan_name_algorithm(plan, choice.algorithm, rest, sizeof candidate->name - length);
    } else if (choice.kind == CALL_LOOP) {
        snprintf(rest, sizeof candidate->name - length, "heuristic=%zu", choice.algorithm);
    }
}

size_t matmul_list(Matmul *matmul, BackendCandidate *candidates, size_t capacity)
{
    if (capacity > 1 && !matmul->has_found_choices) {
        matmul->has_found_choices = true;
        find_choices(matmul);
    }
    size_t count = 0;
    for (; count < capacity && count < matmul->choice_count; count++) {
        name_choice(matmul, matmul->choices[count], &candidates[count]);
    }
    return count;
}

bool matmul_choose(Matmul *matmul, size_t index, BackendMessage *message)
{
    (void)message;
    matmul->chosen = matmul->choices[index];
    return true;
}

bool matmul_launch(Matmul *matmul, size_t set, BackendMessage *message)
{
    Choice chosen = matmul->chosen;
    if (chosen.kind == CALL_BATCHED) {
        return plan_launch(matmul->batched, chosen.algorithm, set, 0, message);
    }
    bool is_queued =
        gemm_zero_empty_sums(matmul->operands, set, message) &&
        (chosen.kind == CALL_LOOP || vendor_grouped->launch(matmul->grouped, set, message));
    for (size_t i = 0;
         chosen.kind == CALL_LOOP && is_queued && i < matmul->operands->problem->group_count; i++) {
        is_queued = matmul->by_group[i] == NULL ||
                    plan_launch(matmul->by_group[i], chosen.algorithm, set, i, message);
    }
    return is_queued;
}

void matmul_free(Matmul *matmul)
{
    if (matmul->batched != NULL) {
        plan_free(matmul->batched);
    }
    if (matmul->grouped != NULL) {
        vendor_grouped->destroy(matmul->grouped);
    }
    for (size_t i = 0; i < matmul->distinct_count; i++) {
        plan_free(matmul->distinct[i]);
    }
    free(matmul->distinct);
    free(matmul->by_group);
    free(matmul);
}
