#include "tests.h"

#include "process/mask.h"

#include <string.h>

#define SECRET "s3cr3t/\"wörd\" +of&mine"
#define TOKEN "gw_0123456789abcdef0123456789abcdef0123456789abcdef"

static char *feed_in_chunks(const Mask *mask, const GString *text, GRand *random, int longest)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    for (size_t at = 0, size_bytes = 0; at < text->len; at += size_bytes) {
        size_bytes = (size_t)g_rand_int_range(random, 1, longest + 1);
        size_bytes = MIN(size_bytes, text->len - at);
        mask_feed(mask, pending, text->str + at, size_bytes, out);
    }
    mask_flush(mask, pending, out);
    return g_string_free(out, FALSE);
}

/* The encodings are Python's. */
static const char *const examples[][2] = {
    {SECRET, "***"},
    {"s3cr3t/\"\x1b[31mwörd\x1b[0m\" +of&mine", "***"},
    {"s3cr3t%2F%22w%C3%B6rd%22%20%2Bof%26mine", "***"},
    {"s3cr3t/%22w%C3%B6rd%22%20%2Bof%26mine", "***"},
    {"s3cr3t%2F%22w%C3%B6rd%22+%2Bof%26mine", "***"},
    {"s3cr3t/\\\"wörd\\\" +of&mine", "***"},
    {"czNjcjN0LyJ3w7ZyZCIgK29mJm1pbmU=", "***"},
    {"dTpzM2NyM3QvInfDtnJkIiArb2YmbWluZQo=", "dTp***o="},
    {"7333637233742f2277c3b6726422202b6f66266d696e65", "***"},
    {"\"s3cr3t...\"", "\"***...\""},
    {"first-line\nsecond-line", "***\n***"},
    {"<second-line>", "<***>"},
    {"PIN=ab1 ab1", "PIN=*** ab1"},
    {TOKEN, "***"},
    {TOKEN "_team-b", "***"},
    {"git clone https://bot:p@ss@example.com/a@b", "git clone https://***@example.com/a@b"},
    {"https://bot:a/b@example.com", "https://***@example.com"},
    {"https://ghp_abc@example.com", "https://***@example.com"},
    {"http://example.com:80/a@b", "http://example.com:80/a@b"},
    {"ssh://git@example.com/a", "ssh://git@example.com/a"},
    {"10%\r20%\r\n套件", "10%\n20%\n套件"},
};

static void any_chunking_hides_the_same_secrets(void)
{
    g_autoptr(Mask) mask = mask_new();
    mask_add(mask, SECRET);
    mask_add(mask, "first-line\r\n  second-line\n");
    mask_add_variable(mask, "PIN", "ab1");
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (int i = 0; i < 8; i++) {
            const char *const *pair = examples[g_rand_int_range(random, 0, G_N_ELEMENTS(examples))];
            const char *gap = g_rand_boolean(random) ? "\n" : " | ";
            g_string_append_printf(text, "%s%s", pair[0], gap);
            g_string_append_printf(expected, "%s%s", pair[1], gap);
        }
        g_autofree char *masked = feed_in_chunks(mask, text, random, 1 + round % 50);
        g_assert_cmpstr(masked, ==, expected->str);
    }
}

static void a_line_that_is_cut_shows_no_part_of_a_secret(void)
{
    g_autoptr(Mask) mask = mask_new();
    mask_add(mask, SECRET);
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int shift = 0; shift < 100; shift += 7) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 140000) {
            g_string_append(text, SECRET " " TOKEN " x://u:pw@ ");
        }
        g_string_append_printf(text, "%*s", shift, "");
        g_autofree char *masked = feed_in_chunks(mask, text, random, 70000);
        g_assert_cmpuint(strlen(masked), >, 1000);
        g_assert_cmpuint(strspn(masked, "* x:/@"), ==, strlen(masked));
    }
}

static void a_password_from_a_url_is_hidden_elsewhere_too(void)
{
    g_autoptr(Mask) mask = mask_new();
    mask_add_credentials(mask, "git clone https://bot:pass%21word@example.com/a ssh://alice@b/c");
    g_autofree char *masked = mask_text(mask, "alice, bot: pass!word, Basic Ym90OnBhc3Mhd29yZA==");
    g_assert_cmpstr(masked, ==, "alice, bot: ***, Basic ***");
}

void add_mask_tests(void)
{
    ADD_TEST("mask", any_chunking_hides_the_same_secrets);
    ADD_TEST("mask", a_line_that_is_cut_shows_no_part_of_a_secret);
    ADD_TEST("mask", a_password_from_a_url_is_hidden_elsewhere_too);
}
