#include "tests.h"

#include "harness/problem.h"

#include <string.h>

enum {
    COUNT = 64
};

static void fill_with_seed(uint64_t seed, float values[COUNT])
{
    g_autoptr(Result) result =
        result_new(test_case("gemm", "{'m': 8, 'n': 8, 'k': 8, 'dtype': 'fp32', 'pass': 'fwd'}"));
    g_autoptr(Problem) problem = problem_new(result, seed, NULL);
    reference_fill(&problem->backend, BACKEND_A, 0, values);
}

static void inputs_follow_the_seed(void)
{
    float first[COUNT];
    float again[COUNT];
    float other[COUNT];
    fill_with_seed(1, first);
    fill_with_seed(1, again);
    fill_with_seed(2, other);
    for (int i = 0; i < COUNT; i++) {
        g_assert_cmpfloat(first[i], ==, again[i]);
        g_assert_cmpfloat(first[i], !=, other[i]);
        g_assert_cmpfloat(ABS(first[i]), <=, 1);
    }
}

static void an_all_reduce_that_left_a_rank_out_is_wrong(void)
{
    g_autoptr(Result) result =
        result_new(test_case("all_reduce", "{'bytes': 256, 'ranks': 3, 'dtype': 'fp32'}"));
    g_autoptr(Problem) problem = problem_new(result, 1, NULL);
    float sum[COUNT] = {0};
    BackendMessage message;
    for (size_t rank = 0; rank < 3; rank++) {
        g_assert_false(reference_check(&problem->backend, 0, sum, &message));
        float sent[COUNT];
        reference_fill(&problem->backend, BACKEND_SEND, rank, sent);
        for (int i = 0; i < COUNT; i++) {
            sum[i] += sent[i];
        }
    }
    g_assert_true(reference_check(&problem->backend, 0, sum, &message));
}

void add_reference_tests(void)
{
    ADD_TEST("reference", inputs_follow_the_seed);
    ADD_TEST("reference", an_all_reduce_that_left_a_rank_out_is_wrong);
}
