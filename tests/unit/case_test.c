#include "tests.h"

#include "gemmwatch/units.h"

#include <math.h>

static void assert_same_case(Case left, Case right)
{
    g_autofree char *left_key = case_key(&left);
    g_autofree char *right_key = case_key(&right);
    g_assert_cmpstr(left_key, ==, right_key);
    case_clear(&left);
    case_clear(&right);
}

/* Stored cases are found by the hash of this text. */
static void the_key_never_changes(void)
{
    g_auto(Case) subject =
        test_case("x", "{'z': [1, {'b': 0.5, 'a': true}], 'dtype': 'Half', 'n': 1e3}");
    g_autofree char *key = case_key(&subject);
    g_assert_cmpstr(
        key, ==, "\"x\"{\"dtype\":\"fp16\",\"n\":1000,\"z\":[1,{\"a\":true,\"b\":0.5}]}\"time\"");
}

static void defaults_and_spellings_fall_away(void)
{
    assert_same_case(
        test_case("AllReduce", "{'bytes': '8', 'redop': 'SUM', 'root': 0, 'inplace': 1}"),
        test_case("all_reduce", "{'bytes': 8, 'in_place': true}"));
    assert_same_case(test_case("grouped_gemm", "{'shapes': [[1, 2, 3], [1, 2, 3]]}"),
                     test_case("grouped_gemm", "{'groups': 2, 'm': 1, 'n': 2, 'k': 3}"));
}

static void a_data_type_keeps_its_name_when_read_again(void)
{
    static const char *const names[][2] = {
        {"MPI_torch.Half", "fp16"}, {"dt_dt_x", "x"}, {"torch. dt_float", "fp32"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *once = dtype_canonical(names[i][0]);
        g_autofree char *twice = dtype_canonical(once);
        g_assert_cmpstr(once, ==, names[i][1]);
        g_assert_cmpstr(twice, ==, once);
    }
}

static void each_pass_has_its_plain_form(void)
{
    static const char *const forms[][2] = {
        {"{'m': 2, 'n': 3, 'k': 5, 'pass': 'fwd'}", "{'m': 2, 'n': 3, 'k': 5, 'layout': 'rc'}"},
        {"{'m': 2, 'n': 3, 'k': 5, 'pass': 'grad_a'}", "{'m': 2, 'n': 5, 'k': 3, 'layout': 'rr'}"},
        {"{'shapes': [[2, 3, 5], [7, 3, 5]], 'pass': 'grad_b'}",
         "{'shapes': [[5, 3, 2], [5, 3, 7]], 'layout': 'cr'}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(Case) with_pass = test_case("grouped_gemm", forms[i][0]);
        assert_same_case(case_plain_form(&with_pass), test_case("grouped_gemm", forms[i][1]));
    }
}

static void work_counts_groups_batches_and_both_gradients(void)
{
    g_auto(Case) grouped =
        test_case("grouped_gemm", "{'groups': 2, 'm': 512, 'n': 2048, 'k': 1408}");
    g_auto(Case) batched = test_case("gemm", "{'batch': 7, 'm': 2, 'n': 3, 'k': 5, 'pass': 'bwd'}");
    g_auto(Case) uneven = test_case("grouped_gemm", "{'shapes': [[1, 2, 3], [4, 5, 6]]}");
    g_auto(Case) unstated = test_case("grouped_gemm", "{'m': 2, 'n': 3, 'k': 5}");
    g_assert_cmpfloat(case_flop(&grouped), ==, 5905580032);
    g_assert_cmpfloat(case_flop(&batched), ==, 840);
    g_assert_cmpfloat(case_flop(&uneven), ==, 252);
    g_assert_true(isnan(case_flop(&unstated)));
}

static void bus_factors_are_those_of_nccl_tests(void)
{
    g_assert_cmpfloat(collective_bus_factor("all_reduce", 8), ==, 1.75);
    g_assert_cmpfloat(collective_bus_factor("alltoall", 8), ==, 0.875);
    g_assert_cmpfloat(collective_bus_factor("sendrecv", 2), ==, 1);
}

static void bits_are_not_bytes(void)
{
    g_assert_null(unit_find("Gb/s"));
    g_assert_cmpfloat(unit_find("GiB/s")->scale, ==, 1073741824);
    g_assert_cmpfloat(unit_find("tflops")->scale, ==, 1e12);
}

void add_case_tests(void)
{
    ADD_TEST("case", the_key_never_changes);
    ADD_TEST("case", defaults_and_spellings_fall_away);
    ADD_TEST("case", a_data_type_keeps_its_name_when_read_again);
    ADD_TEST("case", each_pass_has_its_plain_form);
    ADD_TEST("case", work_counts_groups_batches_and_both_gradients);
    ADD_TEST("case", bus_factors_are_those_of_nccl_tests);
    ADD_TEST("units", bits_are_not_bytes);
}
