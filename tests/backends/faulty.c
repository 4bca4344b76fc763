/* A plain fp32 GEMM that goes wrong in whichever way its case's `fault` parameter names. */
#include "gemmwatch/backend.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <unistd.h>

enum {
    ELEMENTS_MAX = 4096
};

typedef struct {
    const BackendProblem *problem;
    float a[ELEMENTS_MAX];
    float b[ELEMENTS_MAX];
    float c[ELEMENTS_MAX];
} State;

static bool has_fault(const State *state, const char *fault)
{
    return strcmp(state->problem->extra_params[0].value, fault) == 0;
}

static bool list_devices(BackendDevice *devices, size_t capacity, size_t *count,
                         BackendMessage *message)
{
    (void)capacity;
    (void)message;
    snprintf(devices[0].model, sizeof devices[0].model, "test stand-in");
    *count = 1;
    return true;
}

static bool supports(const BackendProblem *problem, BackendMessage *message)
{
    (void)message;
    BackendShape shape = problem->shapes[0];
    return problem->extra_param_count == 1 && shape.m * shape.n * shape.k <= ELEMENTS_MAX;
}

static void *prepare(const BackendProblem *problem, BackendMessage *message)
{
    (void)message;
    State *state = malloc(sizeof *state);
    if (state != NULL) {
        state->problem = problem;
        problem->fill(problem, BACKEND_A, 0, state->a);
        problem->fill(problem, BACKEND_B, 0, state->b);
        memset(state->c, 0xFF, sizeof state->c);
    }
    return state;
}

static void multiply(State *state)
{
    BackendShape shape = state->problem->shapes[0];
    bool b_is_column_major = state->problem->b_is_column_major != has_fault(state, "transposed");
    int64_t depth = shape.k - (has_fault(state, "short sum") || has_fault(state, "lying"));
    for (int64_t cell = 0; cell < shape.m * shape.n - has_fault(state, "last element"); cell++) {
        int64_t row = cell / shape.n;
        int64_t column = cell % shape.n;
        state->c[cell] = 0;
        for (int64_t i = 0; i < depth; i++) {
            state->c[cell] +=
                state->a[row * shape.k + i] *
                state->b[b_is_column_major ? column * shape.k + i : i * shape.n + column];
        }
    }
}

/* Microseconds for a call. Each process takes the next from the file TEST_TIMES, so no test is
 * timed. */
static double scripted_time_s(void)
{
    static double time_us;
    const char *path = getenv("TEST_TIMES");
    FILE *file = time_us == 0 && path != NULL ? fopen(path, "r+e") : NULL;
    char line[32];
    while (file != NULL && time_us == 0 && fgets(line, sizeof line, file) != NULL) {
        time_us = strtod(line, NULL);
        fseek(file, -(long)strlen(line), SEEK_CUR);
        fprintf(file, "%*s\n", (int)strlen(line) - 1, "");
        fflush(file);
    }
    if (file != NULL) {
        fclose(file);
    }
    return (time_us > 0 ? time_us : 100) / 1e6;
}

static bool run(void *state, int64_t iterations, double *elapsed_s, BackendMessage *message)
{
    (void)message;
    if (has_fault(state, "crash")) {
        raise(SIGKILL);
    }
    while (has_fault(state, "hang")) {
        pause();
    }
    multiply(state);
    *elapsed_s = (double)iterations * scripted_time_s();
    return true;
}

static bool verify(void *data, BackendMessage *message)
{
    const State *state = data;
    if (has_fault(state, "chatty")) {
        printf("chatter with no line end");
    }
    return has_fault(state, "unverified") ||
           state->problem->check(state->problem, 0, state->c, message) || has_fault(state, "lying");
}

static bool is_busy(int device_index, BackendMessage *message)
{
    (void)device_index;
    const char *path = getenv("FAULTY_BUSY_FILE");
    snprintf(message->text, sizeof message->text, "a test has said so");
    return path != NULL && access(path, F_OK) == 0;
}

const BackendOps gemmwatch_backend = {
    .abi_version = BACKEND_ABI_VERSION,
    .name = "faulty",
    .list_devices = list_devices,
    .supports = supports,
    .prepare = prepare,
    .run = run,
    .verify = verify,
    .release = free,
    .is_busy = is_busy,
};
