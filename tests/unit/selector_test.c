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
                                         ":",    ",",    "\"",     " ",    "x", "=",
                                         "|",    ">=",   "%",      "!",    "8", "=0"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;
    for (int i = 0; i < 40000; i++) {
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

static void bounds_hold_numbers_alignment_choices_and_absence(void)
{
    static const struct {
        const char *text;
        bool matches;
    } checks[] = {
        {"m>=96,m<=96", true},    {"m>96", false},           {"m < 97", true},
        {"m%32=0", true},         {"m % 64 == 0", false},    {"m%64!=0", true},
        {"batch<=1", true},       {"batch>1", false},        {"dtype=fp8|BFloat16", true},
        {"dtype=fp8|f16", false}, {"op=\"a:b\"|gemm", true}, {"m=96,m:96", true},
        {"!layout", true},        {"!batch", false},         {"n<=8", false},
        {"n%8!=0", false},        {"dtype>=0", false},
    };
    g_auto(Case) subject = test_case("gemm", "{'m': 96, 'dtype': 'bf16'}");
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(Selector) selector = selector_parse(checks[i].text, NULL);
        g_assert_nonnull(selector);
        g_assert_cmpint(selector_matches_case(selector, &subject, NULL), ==, checks[i].matches);
    }
    static const char *const refused[] = {"m>=",  "m>=big",  "m%0=0", "m%1.5=0",  "m%8=1", "m!=8",
                                          "op>1", "impl=ck", "!m>1",  "dtype=a|", ">=8"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_assert_null(selector_parse(refused[i], NULL));
    }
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
    ADD_TEST("selector", bounds_hold_numbers_alignment_choices_and_absence);
    ADD_TEST("selector", only_seven_hex_digits_abbreviate_a_commit);
    ADD_TEST("selector", a_hash_is_the_same_as_its_abbreviation_and_a_number_is_not);
}
