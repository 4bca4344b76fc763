/* The cpu backend: GEMMs on OpenBLAS. */
#include "../host.h"
#include "strategy.h"

#include <cblas.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CACHE_LINE_BYTES = 64
};

typedef struct {
    const BackendProblem *problem;
    char *memory;
    Gemm *sets; /* each set's groups, one set after another */
    size_t last_set;
    void *workspace;
    Strategy strategies[STRATEGIES_MAX];
    size_t strategy_count;
    const Strategy *strategy;
} State;

/* As OpenBLAS started with, since strategies change it. */
static int thread_count;

static void cpu_describe(BackendSession *session)
{
    char version[32] = "unknown";
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
    session->set_env(session, "openblas", version);
    session->set_env(session, "openblas_core", openblas_get_corename());
    backend_set_env(session, "openblas_threads", "%d", openblas_get_num_threads());
}

static bool cpu_open(BackendSession *session, BackendMessage *message)
{
    (void)message;
    thread_count = openblas_get_num_threads();
    session->cache_bytes = host_cache_bytes();
    return true;
}

static bool cpu_supports(const BackendProblem *problem, BackendMessage *message)
{
    if (problem->family != BACKEND_GEMM) {
        return backend_fail(message, "the cpu backend has no %s", problem->op);
    }
    bool output_fits = is(problem->out_dtype, problem->dtype) || is(problem->out_dtype, "fp32");
    if (!output_fits || (!is(problem->dtype, "fp32") && !is(problem->dtype, "bf16"))) {
        return backend_fail(message, "the cpu backend has fp32 and bf16, not %s to %s",
                            problem->dtype, problem->out_dtype);
    }
    for (size_t i = 0; i < problem->group_count; i++) {
        BackendShape shape = problem->shapes[i];
        if (shape.m > INT_MAX || shape.n > INT_MAX || shape.k > INT_MAX) {
            return backend_fail(message, "OpenBLAS takes sides of at most %d", INT_MAX);
        }
    }
    return backend_has_no_extra_params(problem, message) &&
           host_has_memory(gemm_bytes(problem) * (double)problem->set_count, message);
}

static void cpu_release(void *data)
{
    State *state = data;
    free(state->memory);
    free(state->sets);
    free(state->workspace);
    free(state);
}

static void fill_sets(State *state, Placement placement)
{
    const BackendProblem *problem = state->problem;
    for (size_t i = 0; i < problem->set_count * problem->group_count; i++) {
        size_t group = i % problem->group_count;
        char *block = state->memory + i / problem->group_count * placement.size_bytes;
        Gemm *gemm = &state->sets[i];
        *gemm = (Gemm){
            .shape = problem->shapes[group],
            .a_is_column_major = problem->a_is_column_major,
            .b_is_column_major = problem->b_is_column_major,
            .output_is_fp32 = is(problem->out_dtype, "fp32"),
            .a = block + placement.offsets[group][MATRIX_A],
            .b = block + placement.offsets[group][MATRIX_B],
            .c = block + placement.offsets[group][MATRIX_C],
        };
        if (i == group) {
            problem->fill(problem, BACKEND_A, group, gemm->a);
            problem->fill(problem, BACKEND_B, group, gemm->b);
        } else {
            memcpy(gemm->a, state->sets[group].a, matrix_bytes(problem, group, MATRIX_A));
            memcpy(gemm->b, state->sets[group].b, matrix_bytes(problem, group, MATRIX_B));
        }
    }
}

static size_t cpu_list_candidates(void *data, BackendCandidate *candidates, size_t capacity)
{
    const State *state = data;
    size_t count = 0;
    for (; count < capacity && count < state->strategy_count; count++) {
        strategy_name(&state->strategies[count], &candidates[count]);
    }
    return count;
}

static bool cpu_choose(void *data, size_t index, BackendMessage *message)
{
    State *state = data;
    const BackendProblem *problem = state->problem;
    for (size_t i = 0; i < problem->set_count * problem->group_count; i++) {
        memset(state->sets[i].c, 0xFF, matrix_bytes(problem, i % problem->group_count, MATRIX_C));
    }
    state->strategy = &state->strategies[index];
    free(state->workspace);
    state->workspace = host_allocate(strategy_workspace_bytes(state->strategy, problem));
    return state->workspace != NULL || backend_fail(message, "out of memory");
}

static void *cpu_prepare(const BackendProblem *problem, BackendMessage *message)
{
    Placement placement = gemm_place(problem, CACHE_LINE_BYTES);
    State *state = allocate_zeroed(1, sizeof *state);
    state->problem = problem;
    state->sets = allocate_zeroed(problem->set_count * problem->group_count, sizeof *state->sets);
    state->strategy_count = strategy_list(problem, thread_count, state->strategies);
    state->memory = host_allocate(problem->set_count * placement.size_bytes);
    if (state->memory != NULL) {
        fill_sets(state, placement);
    }
    free(placement.offsets);
    if (!is(problem->dtype, "fp32")) {
        problem->set_tag(problem, "arithmetic", "bf16 widened to fp32");
    }
    if (state->memory != NULL ? cpu_choose(state, 0, message)
                              : backend_fail(message, "out of memory")) {
        return state;
    }
    cpu_release(state);
    return NULL;
}

static bool cpu_run(void *data, int64_t iterations, double *elapsed_s, BackendMessage *message)
{
    State *state = data;
    Calls calls = {state->strategy, state->problem, state->sets, state->last_set + 1,
                   state->workspace};
    *elapsed_s = strategy_run(&calls, iterations);
    state->last_set = (state->last_set + (size_t)iterations) % state->problem->set_count;
    return !isnan(*elapsed_s) || backend_fail(message, "could not start a thread");
}

static bool cpu_verify(void *data, BackendMessage *message)
{
    const State *state = data;
    const BackendProblem *problem = state->problem;
    for (size_t i = 0; i < problem->group_count; i++) {
        if (!problem->check(problem, i, state->sets[state->last_set * problem->group_count + i].c,
                            message)) {
            return false;
        }
    }
    return true;
}

const BackendOps gemmwatch_backend = {
    .abi_version = BACKEND_ABI_VERSION,
    .name = "cpu",
    .list_devices = host_list_devices,
    .open = cpu_open,
    .supports = cpu_supports,
    .prepare = cpu_prepare,
    .run = cpu_run,
    .verify = cpu_verify,
    .release = cpu_release,
    .describe = cpu_describe,
    .list_candidates = cpu_list_candidates,
    .choose = cpu_choose,
};
