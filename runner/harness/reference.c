/*
 * Inputs and the answers that they should give. An input is a function of the seed and its place,
 * so the reference recomputes it, and never relies on a buffer that the backend could have changed.
 */
#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    GEMM_CHECKED_ELEMENTS = 128, /* in each group */
    COLLECTIVE_CHECKED_ELEMENTS = 1024,
    SAMPLING_STREAM = BACKEND_SEND + 1,
    SMALL_INTEGER_BITS = 3, /* sums of these stay exact in bf16 up to 36 ranks */
};

/* How many additions' worth of rounding a sum may carry, relative to the sum of magnitudes. */
#define ACCUMULATION_ALLOWANCE 8

/* SplitMix64's output function (Steele, Lea and Flood), which needs no state between draws. */
static uint64_t random_bits(uint64_t stream, uint64_t position)
{
    uint64_t bits = stream + (position + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static uint64_t stream_of(const Problem *problem, int operand, size_t index)
{
    return random_bits(random_bits(problem->seed, (uint64_t)operand), index);
}

static bool has_exact_inputs(const Problem *problem)
{
    return problem->backend.family == BACKEND_COLLECTIVE || problem->input->rounding == 0;
}

/* Uniform in [-1, 1), because constant inputs draw less power and run faster than real ones. */
static double draw(bool is_exact, uint64_t stream, int64_t position)
{
    uint64_t bits = random_bits(stream, (uint64_t)position);
    return is_exact ? (double)(int)(bits >> (64 - SMALL_INTEGER_BITS))
                    : (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
}

/* As it reads after being stored in the input's type. */
static double input_at(const Problem *problem, uint64_t stream, int64_t position)
{
    union {
        double widest;
        float single;
        uint16_t half;
        int32_t integer;
        int64_t long_integer;
    } stored;
    problem->input->store(&stored, 0, draw(has_exact_inputs(problem), stream, position));
    return problem->input->load(&stored, 0);
}

void reference_fill(const BackendProblem *backend, BackendOperand operand, size_t index, void *host)
{
    const Problem *problem = backend->harness;
    if (backend->family == BACKEND_OTHER) {
        return;
    }
    int64_t count = backend->send_count;
    if (backend->family == BACKEND_GEMM) {
        BackendShape shape = backend->shapes[index];
        count = (operand == BACKEND_A ? shape.m : shape.n) * shape.k;
    }
    uint64_t stream = stream_of(problem, (int)operand, index);
    bool is_exact = has_exact_inputs(problem);
    for (int64_t i = 0; i < count; i++) {
        problem->input->store(host, i, draw(is_exact, stream, i));
    }
}

static bool check_product(const Problem *problem, size_t group, int64_t row, int64_t column,
                          const void *host, BackendMessage *message)
{
    const BackendProblem *backend = &problem->backend;
    BackendShape shape = backend->shapes[group];
    uint64_t a_stream = stream_of(problem, BACKEND_A, group);
    uint64_t b_stream = stream_of(problem, BACKEND_B, group);
    double expected = 0;
    double magnitude = 0;
    for (int64_t i = 0; i < shape.k; i++) {
        int64_t a_position = backend->a_is_column_major ? i * shape.m + row : row * shape.k + i;
        int64_t b_position =
            backend->b_is_column_major ? column * shape.k + i : i * shape.n + column;
        double term =
            input_at(problem, a_stream, a_position) * input_at(problem, b_stream, b_position);
        expected += term;
        magnitude += fabs(term);
    }

    double actual = problem->output->load(host, row * shape.n + column);
    double tolerance = problem->output->rounding * fabs(expected) +
                       ACCUMULATION_ALLOWANCE * problem->input->accumulation * magnitude;
    if (fabs(actual - expected) <= tolerance) {
        return true;
    }
    snprintf(message->text, sizeof message->text,
             "wrong answer: C[%" PRId64 ",%" PRId64
             "] of group %zu is %.7g, not %.7g (within %.2g)",
             row, column, group, actual, expected, tolerance);
    return false;
}

/* The four corners first, since edges are where tiled kernels go wrong. */
static bool check_gemm(const Problem *problem, size_t group, const void *host,
                       BackendMessage *message)
{
    BackendShape shape = problem->backend.shapes[group];
    uint64_t stream = stream_of(problem, SAMPLING_STREAM, group);
    for (uint64_t i = 0; shape.m > 0 && shape.n > 0 && i < GEMM_CHECKED_ELEMENTS; i++) {
        int64_t row = (int64_t)(random_bits(stream, 2 * i) % (uint64_t)shape.m);
        int64_t column = (int64_t)(random_bits(stream, 2 * i + 1) % (uint64_t)shape.n);
        if (i < 4) {
            row = i / 2 == 0 ? 0 : shape.m - 1;
            column = i % 2 == 0 ? 0 : shape.n - 1;
        }
        if (!check_product(problem, group, row, column, host, message)) {
            return false;
        }
    }
    return true;
}

static double sent_by(const Problem *problem, int64_t rank, int64_t position)
{
    return input_at(problem, stream_of(problem, BACKEND_SEND, (size_t)rank), position);
}

static double reduced(const Problem *problem, int64_t position)
{
    const char *redop = problem->backend.redop;
    double value = sent_by(problem, 0, position);
    for (int rank = 1; rank < problem->backend.ranks; rank++) {
        double other = sent_by(problem, rank, position);
        if (g_str_equal(redop, "max") || g_str_equal(redop, "min")) {
            value = g_str_equal(redop, "max") ? fmax(value, other) : fmin(value, other);
        } else {
            value = g_str_equal(redop, "prod") ? value * other : value + other;
        }
    }
    return g_str_equal(redop, "avg") ? value / problem->backend.ranks : value;
}

static double expected_at(const Problem *problem, int64_t rank, int64_t position)
{
    const BackendProblem *backend = &problem->backend;
    if (g_str_equal(backend->op, "all_gather")) {
        return sent_by(problem, position / backend->send_count, position % backend->send_count);
    }
    if (g_str_equal(backend->op, "alltoall")) {
        int64_t piece = backend->send_count / backend->ranks;
        return sent_by(problem, position / piece, rank * piece + position % piece);
    }
    if (g_str_equal(backend->op, "broadcast")) {
        return sent_by(problem, backend->root, position);
    }
    if (g_str_equal(backend->op, "sendrecv")) {
        return sent_by(problem, (rank + backend->ranks - 1) % backend->ranks, position);
    }
    bool scatters = g_str_equal(backend->op, "reduce_scatter");
    return reduced(problem, position + (scatters ? rank * backend->receive_count : 0));
}

static bool check_collective(const Problem *problem, size_t rank, const void *host,
                             BackendMessage *message)
{
    const BackendProblem *backend = &problem->backend;
    if (g_str_equal(backend->op, "reduce") && (int)rank != backend->root) {
        return true;
    }
    uint64_t count = (uint64_t)backend->receive_count;
    uint64_t stream = stream_of(problem, SAMPLING_STREAM, rank);
    for (uint64_t i = 0; count > 0 && i < COLLECTIVE_CHECKED_ELEMENTS; i++) {
        int64_t position = (int64_t)(i < 2 ? i * (count - 1) : random_bits(stream, i) % count);
        double expected = expected_at(problem, (int64_t)rank, position);
        double actual = problem->output->load(host, position);
        if (!(fabs(actual - expected) <= problem->output->rounding * expected)) {
            snprintf(message->text, sizeof message->text,
                     "wrong answer: element %" PRId64 " on rank %zu is %g, not %g", position, rank,
                     actual, expected);
            return false;
        }
    }
    return true;
}

bool reference_check(const BackendProblem *backend, size_t index, const void *host,
                     BackendMessage *message)
{
    Problem *problem = backend->harness;
    bool is_right =
        backend->family == BACKEND_OTHER ||
        (backend->family == BACKEND_GEMM ? check_gemm(problem, index, host, message)
                                         : check_collective(problem, index, host, message));
    problem->check_count++;
    problem->check_has_failed = problem->check_has_failed || !is_right;
    return is_right;
}
