#include "tests.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/selector.h"

static void quotes_keep_commas_and_colons_need_none(void)
{
    g_autoptr(Selector) selector = selector_parse(" config:\"a, \"\"b\"\"\" , env.bus:00:1f", NULL);
    g_assert_cmpstr(selector_value(selector, TERM_CONFIG, "config"), ==, "a, \"b\"");
    g_assert_cmpstr(selector_value(selector, TERM_ENV, "bus"), ==, "00:1f");
}

static void any_text_is_refused_or_prints_back_to_itself(void)
{
    static const char *const pieces[] = {"impl", "env.", "param.", "tag.", "m", ":",
                                         ":",    ",",    "\"",     " ",    "x"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int length = g_rand_int_range(random, 1, 9); length > 0; length--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        g_autoptr(Selector) first = selector_parse(text->str, NULL);
        if (first != NULL) {
            g_autofree char *printed = selector_print(first);
            g_autoptr(Selector) second = selector_parse(printed, NULL);
            g_assert_nonnull(second);
            g_autofree char *reprinted = selector_print(second);
            g_assert_cmpstr(reprinted, ==, printed);
            accepted++;
        }
    }
    g_assert_cmpint(accepted, >, 1000);
}

static void a_default_can_be_selected_although_it_is_left_out(void)
{
    g_auto(Case) subject = test_case("gemm", "{'m': 2, 'dtype': 'bf16'}");
    g_assert_true(case_param_is(&subject, "batch", "1"));
    g_assert_true(case_param_is(&subject, "out_dtype", "BFloat16"));
    g_assert_false(case_param_is(&subject, "layout", "rc"));
}

static void only_seven_hex_digits_abbreviate_a_commit(void)
{
    g_assert_true(commit_abbreviates("9c40653", "9c40653aa"));
    g_assert_false(commit_abbreviates("9c4065", "9c40653aa"));
    g_assert_false(commit_abbreviates("build-1", "build-12"));
}

static void a_hash_is_the_same_as_its_abbreviation_and_a_number_is_not(void)
{
    const char *hash = "9c40653aa0123456789abcdef0123456789abcde";
    g_assert_true(commit_is_same("9c40653", hash) && commit_is_same(hash, "9c40653aa0"));
    g_assert_true(commit_is_same(NULL, NULL) && commit_is_same("v1", "v1"));
    g_assert_false(commit_is_same("9c4065", hash) || commit_is_same(NULL, hash));
    g_assert_true(commit_is_same("9c40653", "9c40653aa"));
    g_assert_true(commit_is_same("2026011", "20260112a0123456789abcdef0123456789abcde"));
    g_assert_false(commit_is_same("2026011", "20260112") || commit_is_same("2026011", "2026011a"));
    g_assert_false(commit_is_same("9c40653", "9c40653-patched"));
}

void add_selector_tests(void)
{
    ADD_TEST("selector", quotes_keep_commas_and_colons_need_none);
    ADD_TEST("selector", any_text_is_refused_or_prints_back_to_itself);
    ADD_TEST("selector", a_default_can_be_selected_although_it_is_left_out);
    ADD_TEST("selector", only_seven_hex_digits_abbreviate_a_commit);
    ADD_TEST("selector", a_hash_is_the_same_as_its_abbreviation_and_a_number_is_not);
}
