#include "tests.h"

#include "gemmwatch/regions.h"
#include "gemmwatch/stats.h"

#include <math.h>

typedef struct {
    GArray *cases;
    GPtrArray *pointers;
    double *effects;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_array_unref(sweep->cases);
    g_ptr_array_unref(sweep->pointers);
    g_free(sweep->effects);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static int pick(GRand *random, const int *values, int count)
{
    return values[g_rand_int_range(random, 0, count)];
}

/* Mostly GEMMs, some with a batch, then collectives, and an op whose parameters come and go. */
static Case draw_case(GRand *random)
{
    static const int sides[] = {32, 96, 100, 128, 250, 512, 1000, 1024, 2048, 3000, 4096};
    static const int small[] = {1, 1, 2, 8};
    static const char *const types[] = {"bf16", "fp16", "fp8"};
    int m = pick(random, sides, G_N_ELEMENTS(sides));
    int k = pick(random, sides, G_N_ELEMENTS(sides));
    int few = pick(random, small, G_N_ELEMENTS(small));
    const char *dtype = types[g_rand_int_range(random, 0, G_N_ELEMENTS(types))];
    int kind = g_rand_int_range(random, 0, 10);
    g_autofree char *params =
        kind < 7   ? g_strdup_printf("{'m': %d, 'n': %d, 'k': %d, 'batch': %d, 'dtype': '%s'}", m,
                                     g_rand_int_range(random, 1, 9000), k, few, dtype)
        : kind < 8 ? g_strdup_printf("{'bytes': %d, 'ranks': %d}", 8 * m, 2 * few)
                   : g_strdup_printf("{'rows': %d, 'fused': %s, 'mask': %s}", m,
                                     k > 500 ? "true" : "false", few > 1 ? "'a:b, c'" : "null");
    return test_case(kind < 7 ? "gemm" : kind < 8 ? "all_reduce" : "softmax", params);
}

/* Noise of 2%, with one case in fifty up to three times as slow. */
static void draw_noise(Sweep *sweep, GRand *random)
{
    for (guint i = 0; i < sweep->cases->len; i++) {
        double noise = 0.05 * (g_rand_double(random) - g_rand_double(random));
        sweep->effects[i] = g_rand_double(random) < 0.02 ? 2 * g_rand_double(random) : noise;
    }
}

static Sweep sweep_new(GRand *random, guint count)
{
    Sweep sweep = {g_array_sized_new(FALSE, FALSE, sizeof(Case), count), g_ptr_array_new(),
                   g_new(double, count)};
    g_array_set_clear_func(sweep.cases, (GDestroyNotify)case_clear);
    for (guint i = 0; i < count; i++) {
        Case subject = draw_case(random);
        g_array_append_val(sweep.cases, subject);
        g_ptr_array_add(sweep.pointers, &g_array_index(sweep.cases, Case, i));
    }
    draw_noise(&sweep, random);
    return sweep;
}

static void plant(Sweep *sweep, const char *where, double factor)
{
    g_autoptr(Selector) selector = selector_parse(where, NULL);
    for (guint i = 0; i < sweep->cases->len; i++) {
        if (selector_matches_case(selector, sweep->pointers->pdata[i], NULL)) {
            sweep->effects[i] = (1 + sweep->effects[i]) * factor - 1;
        }
    }
}

static GPtrArray *find(const Sweep *sweep)
{
    return regions_find((const Case *const *)sweep->pointers->pdata, sweep->effects,
                        sweep->cases->len, 0.05);
}

static void assert_descriptions(const Sweep *sweep, const char *expected)
{
    g_autoptr(GPtrArray) regions = find(sweep);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < regions->len; i++) {
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "",
                               ((const Region *)regions->pdata[i])->description);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void a_planted_region_is_named_with_no_needless_bound(void)
{
    static const char *const planted[][2] = {
        {"dtype:fp8,m>=1000,k<=128", "fp8 with m ≥ 1000 and k ≤ 128"},
        {"k%16!=0", "k not a multiple of 16"},
        {"m%1024=0,dtype=bf16|fp16", "bf16 or fp16 with m a multiple of 1024"},
        {"n%64!=0", "n not a multiple of 64"},
        {"m>=100,m<=512", "100 ≤ m ≤ 512"},
        {"op:gemm,batch<=1", "batch = 1"},
        {"op:all_reduce", "all_reduce"},
        {"bytes>=4096", "bytes ≥ 4 KiB"},
        {"fused:true,!mask", "fused = true and no mask"},
        {"", "all cases"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Sweep) sweep = sweep_new(random, 3000);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(planted); i++) {
        draw_noise(&sweep, random);
        plant(&sweep, planted[i / 2][0], i % 2 == 0 ? 1.3 : 0.7);
        assert_descriptions(&sweep, planted[i / 2][1]);
    }
}

static void a_part_that_moved_further_is_named_within_the_whole(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_auto(Sweep) sweep = sweep_new(random, 3000);
    plant(&sweep, "", 1.1);
    plant(&sweep, "dtype:fp8,m>=2048", 2);
    assert_descriptions(&sweep, "fp8 with m ≥ 2048; all cases");
    g_autoptr(GPtrArray) regions = find(&sweep);
    g_assert_cmpint(((const Region *)regions->pdata[0])->within, ==, 1);
}

static void many_slower_regions_leave_a_place_for_a_faster_one(void)
{
    static const char *const slower[] = {
        "m:32,k:32",     "m:96,k:100",   "m:128,k:512",   "m:250,k:2048", "m:512,k:96",
        "m:1000,k:4096", "m:1024,k:250", "m:2048,k:1000", "m:4096,k:128", "m:100,k:3000"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(Sweep) sweep = sweep_new(random, 6000);
    for (size_t i = 0; i < G_N_ELEMENTS(slower); i++) {
        plant(&sweep, slower[i], 4);
    }
    plant(&sweep, "op:all_reduce", 0.9);
    g_autoptr(GPtrArray) regions = find(&sweep);
    g_assert_cmpuint(regions->len, ==, REGIONS_MAX);
    g_assert_cmpstr(((const Region *)regions->pdata[REGIONS_MAX - 1])->description, ==,
                    "all_reduce");
}

static void noise_has_no_regions(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (guint count = 12; count < 4000; count *= 3) {
        g_auto(Sweep) sweep = sweep_new(random, count);
        for (int round = 0; round < 20; round++) {
            draw_noise(&sweep, random);
            for (guint i = 0; round % 2 == 1 && i < count; i++) {
                sweep.effects[i] = expm1(g_rand_double_range(random, -0.3, 0.3));
            }
            assert_descriptions(&sweep, "");
        }
    }
}

/* The selector is printed and read back, and matched by code that the search does not use. */
static void assert_true_of_its_cases(const Sweep *sweep, const Region *region)
{
    g_autofree char *text = selector_print(region->selector);
    g_autoptr(Selector) selector = selector_parse(text, NULL);
    g_autofree double *effects = g_new(double, sweep->cases->len);
    guint count = 0;
    for (guint i = 0; i < sweep->cases->len; i++) {
        if (selector_matches_case(selector, sweep->pointers->pdata[i], NULL)) {
            effects[count++] = sweep->effects[i];
        }
    }
    g_assert_cmpuint(count, ==, region->positions->len);
    stats_sort(effects, count);
    g_assert_cmpfloat_with_epsilon(region->effect,
                                   (effects[count / 2] + effects[(count - 1) / 2]) / 2, 1e-12);
}

static void each_count_and_median_is_true_of_the_cases_within_the_bounds(void)
{
    static const char *const terms[] = {"m>=512",     "k<=250",  "n>3000",         "n<7777",
                                        "n%2=0",      "k%8!=0",  "batch>1",        "batch:1",
                                        "!mask",      "!m",      "rows<=128",      "ranks:2",
                                        "dtype:bf16", "op:gemm", "mask:\"a:b, c\""};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(Sweep) sweep = sweep_new(random, 2500);
    guint checked = 0;
    for (int round = 0; round < 40; round++) {
        draw_noise(&sweep, random);
        for (int i = g_rand_int_range(random, 1, 7); i > 0; i--) {
            g_autofree char *where =
                g_strjoin(",", terms[g_rand_int_range(random, 0, G_N_ELEMENTS(terms))],
                          terms[g_rand_int_range(random, 0, G_N_ELEMENTS(terms))], NULL);
            plant(&sweep, where, exp(g_rand_double_range(random, -1, 1)));
        }
        g_autoptr(GPtrArray) regions = find(&sweep);
        g_assert_cmpuint(regions->len, <=, REGIONS_MAX);
        for (guint i = 0; i < regions->len; i++, checked++) {
            assert_true_of_its_cases(&sweep, regions->pdata[i]);
        }
    }
    g_assert_cmpuint(checked, >, 80);
}

static void the_order_of_the_cases_changes_nothing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_auto(Sweep) sweep = sweep_new(random, 17000);
    g_autoptr(GPtrArray) backward = g_ptr_array_new();
    g_autofree double *effects = g_new(double, sweep.cases->len);
    for (guint i = sweep.cases->len; i-- > 0;) {
        const Fields *params = &g_array_index(sweep.cases, Case, i).params;
        sweep.effects[i] +=
            fmax(sqrt(fields_number(params, "n") / fields_number(params, "k")) / 8, 0);
        effects[backward->len] = sweep.effects[i];
        g_ptr_array_add(backward, sweep.pointers->pdata[i]);
    }
    g_autoptr(GPtrArray) first = find(&sweep);
    g_autoptr(GPtrArray) second =
        regions_find((const Case *const *)backward->pdata, effects, backward->len, 0.05);
    g_assert_cmpuint(first->len, >, 1);
    g_assert_cmpuint(first->len, ==, second->len);
    for (guint i = 0; i < first->len; i++) {
        g_assert_cmpstr(((const Region *)first->pdata[i])->description, ==,
                        ((const Region *)second->pdata[i])->description);
    }
}

void add_region_tests(void)
{
    ADD_TEST("regions", a_planted_region_is_named_with_no_needless_bound);
    ADD_TEST("regions", a_part_that_moved_further_is_named_within_the_whole);
    ADD_TEST("regions", many_slower_regions_leave_a_place_for_a_faster_one);
    ADD_TEST("regions", noise_has_no_regions);
    ADD_TEST("regions", each_count_and_median_is_true_of_the_cases_within_the_bounds);
    ADD_TEST("regions", the_order_of_the_cases_changes_nothing);
}
