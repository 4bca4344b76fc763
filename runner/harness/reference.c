/*
 * Inputs and the answers that they should give. An input is a function of the seed and its place,
 * so the reference recomputes it, and never relies on a buffer that the backend could have changed.
 */
#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    GEMM_CHECKED_ELEMENTS = 128, /* in each group */
    COLLECTIVE_CHECKED_ELEMENTS = 1024,
    SAMPLING_STREAM = BACKEND_SEND + 1,
    SMALL_INTEGER_BITS = 3,
    SMALL_INTEGER_MAX = (1 << SMALL_INTEGER_BITS) - 1,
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

/* Uniform, because constant inputs draw less power and run faster than real ones. */
static double draw_factor(const Element *element, uint64_t stream, int64_t position)
{
    uint64_t bits = random_bits(stream, (uint64_t)position);
    if (element->rounding > 0) {
        return (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
    }
    return (double)(int)(bits >> 56) - (element->exact_max == UINT8_MAX ? 0 : 128);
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
    problem->input->store(&stored, 0, draw_factor(problem->input, stream, position));
    return problem->input->load(&stored, 0);
}

/*
 * Where the sum or product of every rank's number would not be exact in the type, only one rank in
 * so many has a number at each position, and the rest have one that changes nothing.
 */
typedef struct {
    int64_t stride;
    double neutral;
} Turns;

static Turns turns_of(const Problem *problem)
{
    const BackendProblem *backend = &problem->backend;
    bool multiplies = g_str_equal(backend->redop, "prod");
    bool adds = g_str_equal(backend->redop, "sum") || g_str_equal(backend->redop, "avg");
    double exact_max = problem->input->exact_max;
    double ranks_max =
        floor(multiplies ? log(exact_max) / log(SMALL_INTEGER_MAX) : exact_max / SMALL_INTEGER_MAX);
    bool grows = strstr(backend->op, "reduce") != NULL && (multiplies || adds);
    return (Turns){grows ? (int64_t)ceil(backend->ranks / ranks_max) : 1, multiplies};
}

static double draw_sent(Turns turns, uint64_t stream, int64_t rank, int64_t position)
{
    if (turns.stride > 1 && (rank + position) % turns.stride != 0) {
        return turns.neutral;
    }
    return (double)(int)(random_bits(stream, (uint64_t)position) >> (64 - SMALL_INTEGER_BITS));
}

void reference_fill(const BackendProblem *backend, BackendOperand operand, size_t index, void *host)
{
    const Problem *problem = backend->harness;
    uint64_t stream = stream_of(problem, (int)operand, index);
    if (backend->family == BACKEND_COLLECTIVE) {
        Turns turns = turns_of(problem);
        for (int64_t i = 0; i < backend->send_count; i++) {
            problem->input->store(host, i, draw_sent(turns, stream, (int64_t)index, i));
        }
    } else if (backend->family == BACKEND_GEMM) {
        BackendShape shape = backend->shapes[index];
        int64_t count = (operand == BACKEND_A ? shape.m : shape.n) * shape.k;
        for (int64_t i = 0; i < count; i++) {
            problem->input->store(host, i, draw_factor(problem->input, stream, i));
        }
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
    double squares = 0;
    for (int64_t i = 0; i < shape.k; i++) {
        int64_t a_position = backend->a_is_column_major ? i * shape.m + row : row * shape.k + i;
        int64_t b_position =
            backend->b_is_column_major ? column * shape.k + i : i * shape.n + column;
        double term =
            input_at(problem, a_stream, a_position) * input_at(problem, b_stream, b_position);
        expected += term;
        magnitude += fabs(term);
        squares += term * term;
    }

    double actual = problem->output->load(host, row * shape.n + column);
    double tolerance = problem->output->rounding * fabs(expected) + problem->output->smallest +
                       ACCUMULATION_ALLOWANCE * problem->input->accumulation * magnitude +
                       problem->input->partial_sums * sqrt(squares);
    if (fabs(actual - expected) <= tolerance) {
        return true;
    }
    snprintf(message->text, sizeof message->text,
             "wrong answer: C[%" PRId64 ",%" PRId64
             "] of group %zu is %.7g, not %.7g (within %.2g)",
             row, column, group, actual, expected, tolerance);
    return false;
}

/*
 * The next element, from `position` on, whose every byte is still the 0xFF that it started as; or
 * `count`. Sampling would miss a tile that was never written.
 */
static int64_t next_poisoned(const Problem *problem, const char *host, int64_t position,
                             int64_t count)
{
    static const uint64_t poison = UINT64_MAX;
    int64_t size_bytes = (int64_t)problem->backend.out_dtype_bytes;
    for (; position < count; position++) {
        const char *byte =
            memchr(host + position * size_bytes, 0xFF, (size_t)((count - position) * size_bytes));
        position = byte != NULL ? (byte - host) / size_bytes : count;
        if (byte == NULL ||
            memcmp(host + position * size_bytes, &poison, (size_t)size_bytes) == 0) {
            break;
        }
    }
    return position;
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
    int64_t count = shape.m * shape.n;
    for (int64_t i = 0; (i = next_poisoned(problem, host, i, count)) < count; i++) {
        if (!check_product(problem, group, i / shape.n, i % shape.n, host, message)) {
            return false;
        }
    }
    return true;
}

static double sent_by(const Problem *problem, int64_t rank, int64_t position)
{
    return draw_sent(turns_of(problem), stream_of(problem, BACKEND_SEND, (size_t)rank), rank,
                     position);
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

/* Only an average is inexact. A library may scale each rank's number before it adds them. */
static double collective_tolerance(const Problem *problem, double expected)
{
    const Element *element = problem->output;
    if (!g_str_equal(problem->backend.redop, "avg")) {
        return 0;
    }
    return element->rounding == 0 ? expected - floor(expected)
                                  : (element->rounding * expected + element->smallest) *
                                        (1 + sqrt(problem->backend.ranks));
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

static bool check_received(const Problem *problem, size_t rank, int64_t position, const void *host,
                           BackendMessage *message)
{
    double expected = expected_at(problem, (int64_t)rank, position);
    double actual = problem->output->load(host, position);
    if (fabs(actual - expected) <= collective_tolerance(problem, expected)) {
        return true;
    }
    snprintf(message->text, sizeof message->text,
             "wrong answer: element %" PRId64 " on rank %zu is %g, not %g", position, rank, actual,
             expected);
    return false;
}

static bool check_collective(const Problem *problem, size_t rank, const void *host,
                             BackendMessage *message)
{
    const BackendProblem *backend = &problem->backend;
    if (g_str_equal(backend->op, "reduce") && (int)rank != backend->root) {
        return true;
    }
    int64_t count = backend->receive_count;
    uint64_t stream = stream_of(problem, SAMPLING_STREAM, rank);
    for (int64_t i = 0; count > 0 && i < COLLECTIVE_CHECKED_ELEMENTS; i++) {
        int64_t position =
            i < 2 ? i * (count - 1) : (int64_t)(random_bits(stream, (uint64_t)i) % (uint64_t)count);
        if (!check_received(problem, rank, position, host, message)) {
            return false;
        }
    }
    int64_t unwritten = next_poisoned(problem, host, 0, count);
    return unwritten == count || check_received(problem, rank, unwritten, host, message);
}

bool reference_check(const BackendProblem *backend, size_t index, const void *host,
                     BackendMessage *message)
{
    Problem *problem = backend->harness;
    bool is_gemm = backend->family == BACKEND_GEMM;
    bool is_right = backend->family == BACKEND_OTHER;
    if (!is_right && index >= (is_gemm ? backend->group_count : (size_t)backend->ranks)) {
        snprintf(message->text, sizeof message->text,
                 "the backend offered an output %zu, which there is not", index);
    } else if (!is_right) {
        is_right = is_gemm ? check_gemm(problem, index, host, message)
                           : check_collective(problem, index, host, message);
        g_hash_table_add(problem->checked, GSIZE_TO_POINTER(index));
    }
    problem->check_has_failed = problem->check_has_failed || !is_right;
    return is_right;
}
