/* The cpu backend: GEMMs on OpenBLAS. Groups and batches run one after another, on all threads. */
#include "../host.h"
#include "bf16_gemm.h"

#include <cblas.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const BackendProblem *problem;
    Gemm *groups;
    float *workspace; /* NULL for fp32 */
} State;

static bool is(const char *dtype, const char *name)
{
    return strcmp(dtype, name) == 0;
}

static bool cpu_open(BackendSession *session, BackendMessage *message)
{
    (void)message;
    char version[32] = "unknown";
    char threads[16];
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
    snprintf(threads, sizeof threads, "%d", openblas_get_num_threads());
    session->set_env(session, "openblas", version);
    session->set_env(session, "openblas_core", openblas_get_corename());
    session->set_env(session, "openblas_threads", threads);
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

    double size_bytes = 0;
    for (size_t i = 0; i < problem->group_count; i++) {
        BackendShape shape = problem->shapes[i];
        if (shape.m > INT_MAX || shape.n > INT_MAX || shape.k > INT_MAX) {
            return backend_fail(message, "OpenBLAS takes sides of at most %d", INT_MAX);
        }
        size_bytes += (double)((shape.m + shape.n) * shape.k) * (double)problem->dtype_bytes +
                      (double)(shape.m * shape.n) * (double)problem->out_dtype_bytes;
    }
    return backend_has_no_extra_params(problem, message) && host_has_memory(size_bytes, message);
}

static void cpu_release(void *data)
{
    State *state = data;
    for (size_t i = 0; state->groups != NULL && i < state->problem->group_count; i++) {
        free(state->groups[i].a);
        free(state->groups[i].b);
        free(state->groups[i].c);
    }
    free(state->groups);
    free(state->workspace);
    free(state);
}

static bool prepare_group(const BackendProblem *problem, size_t index, Gemm *gemm)
{
    BackendShape shape = problem->shapes[index];
    size_t output_bytes = (size_t)(shape.m * shape.n) * problem->out_dtype_bytes;
    *gemm = (Gemm){
        .shape = shape,
        .a_is_column_major = problem->a_is_column_major,
        .b_is_column_major = problem->b_is_column_major,
        .a = host_allocate((size_t)(shape.m * shape.k) * problem->dtype_bytes),
        .b = host_allocate((size_t)(shape.k * shape.n) * problem->dtype_bytes),
        .c = host_allocate(output_bytes),
    };
    if (gemm->a == NULL || gemm->b == NULL || gemm->c == NULL) {
        return false;
    }
    problem->fill(problem, BACKEND_A, index, gemm->a);
    problem->fill(problem, BACKEND_B, index, gemm->b);
    memset(gemm->c, 0xFF, output_bytes);
    return true;
}

static bool prepare_buffers(State *state)
{
    const BackendProblem *problem = state->problem;
    state->groups = calloc(problem->group_count, sizeof *state->groups);
    size_t workspace_bytes = 0;
    for (size_t i = 0; i < problem->group_count; i++) {
        if (state->groups == NULL || !prepare_group(problem, i, &state->groups[i])) {
            return false;
        }
        size_t needed_bytes = bf16_gemm_workspace_bytes(problem->shapes[i]);
        workspace_bytes = needed_bytes > workspace_bytes ? needed_bytes : workspace_bytes;
    }
    if (is(problem->dtype, "fp32")) {
        return true;
    }
    problem->set_tag(problem, "arithmetic", "bf16 widened to fp32");
    state->workspace = host_allocate(workspace_bytes);
    return state->workspace != NULL;
}

static void *cpu_prepare(const BackendProblem *problem, BackendMessage *message)
{
    State *state = calloc(1, sizeof *state);
    if (state != NULL) {
        state->problem = problem;
        if (prepare_buffers(state)) {
            return state;
        }
        cpu_release(state);
    }
    backend_fail(message, "out of memory");
    return NULL;
}

static bool cpu_run(void *data, int64_t iterations, double *elapsed_s, BackendMessage *message)
{
    (void)message;
    const State *state = data;
    bool output_is_fp32 = is(state->problem->out_dtype, "fp32");
    double start_s = host_clock_s();
    for (int64_t iteration = 0; iteration < iterations; iteration++) {
        for (size_t i = 0; i < state->problem->group_count; i++) {
            if (state->workspace != NULL) {
                bf16_gemm(&state->groups[i], output_is_fp32, state->workspace);
            } else {
                fp32_gemm(&state->groups[i], 0);
            }
        }
    }
    *elapsed_s = host_clock_s() - start_s;
    return true;
}

static bool cpu_verify(void *data, BackendMessage *message)
{
    const State *state = data;
    for (size_t i = 0; i < state->problem->group_count; i++) {
        if (!state->problem->check(state->problem, i, state->groups[i].c, message)) {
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
};
