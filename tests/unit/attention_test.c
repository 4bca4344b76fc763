#include "tests.h"

#include "gemmwatch/family.h"

#include <math.h>

static int pairs_counted_singly(int q_len, int kv_len, bool is_causal, int window)
{
    int count = 0;
    for (int query = kv_len - q_len; query < kv_len; query++) {
        for (int key = 0; key < kv_len; key++) {
            count += (!is_causal || key <= query) && (window == 0 || abs(query - key) < window);
        }
    }
    return count;
}

static void work_is_that_of_the_pairs_that_the_mask_lets_meet(void)
{
    for (int i = 0; i < 7 * 7 * 2 * 9; i++) {
        int q_len = 1 + i % 7;
        int kv_len = 1 + i / 7 % 7;
        bool is_causal = i / 49 % 2;
        int window = i / 98;
        g_autofree char *params =
            g_strdup_printf("{'batch': 2, 'heads': 3, 'head_dim': 7, 'v_head_dim': 4, 'q_len': %d, "
                            "'kv_len': %d, 'causal': %d, 'window': %d}",
                            q_len, kv_len, is_causal, window);
        g_auto(Case) subject = test_case("attention", params);
        double flop = 2 * 2 * 3 * (7 + 4) * pairs_counted_singly(q_len, kv_len, is_causal, window);
        g_assert_cmpfloat(case_flop(&subject), ==, flop);
        fields_set_text(&subject.params, "pass", "bwd");
        g_assert_cmpfloat(case_flop(&subject), ==, 2.5 * flop);
    }
}

static void assert_spelled(const char *params, const char *family, const char *expected)
{
    g_auto(Case) subject = test_case("attention", params);
    g_autofree char *description = case_describe(&subject);
    g_assert_cmpstr(description, ==, expected);
    g_assert_cmpstr(case_family(&subject)->name, ==, family);
}

static void defaults_are_left_out(void)
{
    assert_spelled(
        "{'batch': 1, 'heads': 8, 'kv_heads': '8', 'q_len': 1, 'kv_len': 9, 'head_dim': 64, "
        "'v_head_dim': 64, 'causal': 'False', 'window': 0, 'DType': 'half', 'kv_dtype': 'f16'}",
        "attention", "attention heads=8 q_len=1 kv_len=9 head_dim=64 causal=false dtype=fp16");
}

static void what_does_not_fit_keeps_its_free_parameters(void)
{
    assert_spelled("{'batch': 1, 'heads': 8, 'kv_heads': 8, 'seq': 9, 'dtype': 'half'}", "other",
                   "attention dtype=fp16 batch=1 heads=8 kv_heads=8 seq=9");
    assert_spelled(
        "{'batch': 1, 'heads': 8, 'q_len': 1, 'kv_len': 9, 'head_dim': 64, 'pass': 'decode'}",
        "other", "attention batch=1 head_dim=64 heads=8 kv_len=9 pass=decode q_len=1");
}

static double memory_bytes_of(const char *params)
{
    g_auto(Case) subject = test_case("attention", params);
    Work work = {0};
    g_assert_true(case_work(&subject, &work, NULL));
    return work.memory_bytes;
}

static void a_decode_reads_the_cache_within_its_window_once(void)
{
    g_assert_cmpfloat(memory_bytes_of("{'heads': 8, 'kv_heads': 2, 'q_len': 1, 'kv_len': 999, "
                                      "'head_dim': 64, 'window': 100, 'dtype': 'bf16', "
                                      "'kv_dtype': 'fp8'}"),
                      ==, 8 * 128 * 2 + 2 * 100 * 128);
    g_assert_cmpfloat(memory_bytes_of("{'heads': 8, 'kv_heads': 1, 'q_len': 1, 'kv_len': 100, "
                                      "'head_dim': 576, 'v_head_dim': 512, 'dtype': 'bf16'}"),
                      ==, 8 * (576 + 512) * 2 + 100 * 576 * 2);
}

void add_attention_tests(void)
{
    ADD_TEST("attention", work_is_that_of_the_pairs_that_the_mask_lets_meet);
    ADD_TEST("attention", defaults_are_left_out);
    ADD_TEST("attention", what_does_not_fit_keeps_its_free_parameters);
    ADD_TEST("attention", a_decode_reads_the_cache_within_its_window_once);
}
