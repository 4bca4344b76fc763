#include "tests.h"

#include "../../server/core/stats/segments.h"
#include "gemmwatch/compare.h"
#include "gemmwatch/stats.h"

#include <math.h>

enum {
    LENGTH = 40
};

/* Uniform noise of 1% either way. */
static void fill_quiet(double scores[LENGTH], guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < LENGTH; i++) {
        scores[i] = g_rand_double_range(random, -0.01, 0.01);
    }
}

static Verdict verdict_of(const double scores[LENGTH], double candidate)
{
    return judge_against_history(scores, LENGTH, candidate).verdict;
}

static void a_lone_outlier_hides_no_regression(void)
{
    double scores[LENGTH];
    fill_quiet(scores, 1);
    scores[LENGTH - 3] = 1;
    g_assert_cmpint(verdict_of(scores, 0.05), ==, VERDICT_SLOWER);
    g_assert_cmpint(verdict_of(scores, 0.01), ==, VERDICT_SAME);
}

static void a_second_mode_is_noise(void)
{
    double scores[LENGTH];
    fill_quiet(scores, 2);
    for (int i = 2; i < LENGTH; i += 5) {
        scores[i] += 0.15;
    }
    g_assert_cmpint(verdict_of(scores, 0.16), ==, VERDICT_SAME);
    g_assert_cmpint(verdict_of(scores, 0.3), ==, VERDICT_SLOWER);
    g_autoptr(GArray) changes = change_points(scores, LENGTH);
    g_assert_cmpuint(changes->len, ==, 0);
}

static void an_earlier_step_is_not_noise(void)
{
    double scores[LENGTH];
    fill_quiet(scores, 3);
    for (int i = LENGTH - 4; i < LENGTH; i++) {
        scores[i] -= 0.5;
    }
    g_assert_cmpint(verdict_of(scores, -0.45), ==, VERDICT_SLOWER);
    g_assert_cmpint(verdict_of(scores, -0.5), ==, VERDICT_SAME);
}

static void the_unit_changes_nothing(void)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        double seconds[LENGTH];
        double microseconds[LENGTH];
        fill_quiet(seconds, seed);
        for (guint32 i = 0; i < LENGTH; i++) {
            seconds[i] += i >= 10 + seed % 20 ? 0.1 : 0;
            microseconds[i] = seconds[i] + log(1e6);
        }
        g_assert_cmpfloat_with_epsilon(noise_of(seconds, LENGTH).reach_worse,
                                       noise_of(microseconds, LENGTH).reach_worse, 1e-9);
        g_autoptr(GArray) changes = change_points(microseconds, LENGTH);
        g_assert_cmpuint(changes->len, ==, 1);
        g_assert_cmpuint(g_array_index(changes, size_t, 0), ==, 10 + seed % 20);
    }
}

static void more_cases_widen_the_bound_and_a_rerun_narrows_it(void)
{
    double scores[LENGTH];
    fill_quiet(scores, 4);
    Noise noise = noise_of(scores, LENGTH);
    g_assert_cmpfloat(noise_bound(&noise, true, 90), >, noise_common_bound(&noise, true, sqrt(90)));
    g_assert_cmpfloat(noise_common_bound(&noise, true, sqrt(90)), >, noise_bound(&noise, true, 1));
}

static void robust_summaries_ignore_the_ends(void)
{
    const double values[] = {1000, 1, 2, 3, 4, 5, 6, -1000};
    g_assert_cmpfloat(stats_midmean(values, 8), ==, 3.5);
    g_assert_cmpfloat_with_epsilon(stats_deviation(values, 8), 2 * 1.4826, 1e-3);
}

/* Steps range from none to clear, so that many series lie near where a cut begins to pay. */
static void the_quick_proof_of_no_step_agrees_with_the_search(void)
{
    const SegmentModel models[] = {{0.006, 3, 2, 2}, {0.006, 1, 2.6, CHANGE_MIN_POINTS}};
    int proved_count = 0;
    int cut_count = 0;
    for (guint32 seed = 0; seed < 4000; seed++) {
        double scores[LENGTH];
        fill_quiet(scores, seed);
        for (guint32 i = seed % LENGTH; i < LENGTH; i++) {
            scores[i] += 0.0002 * (seed % 97);
        }
        scores[seed % 37] += seed % 3 == 0 ? 0.05 : 0;
        SegmentModel model = models[seed / LENGTH % 2];
        g_autoptr(GArray) cuts = segments_search(scores, LENGTH, model);
        bool is_proved = segments_is_surely_one(scores, LENGTH, model);
        g_assert_false(is_proved && cuts->len > 2);
        proved_count += is_proved;
        cut_count += cuts->len > 2;
    }
    g_assert_cmpint(proved_count, >, 1000);
    g_assert_cmpint(cut_count, >, 500);
}

static void the_quick_limit_is_never_above_the_true_one(void)
{
    for (guint32 seed = 0; seed < 1000; seed++) {
        double scores[LENGTH];
        fill_quiet(scores, seed);
        for (guint32 i = seed % LENGTH; i < LENGTH; i++) {
            scores[i] -= 0.001 * (seed % 97);
        }
        size_t count = 1 + seed * 7 % LENGTH;
        double case_count = 1 + seed % 3 * 500;
        Noise noise = noise_of(scores, count);
        g_assert_cmpfloat(noise_lowest_limit(scores, count, case_count), <=,
                          noise.level + noise_bound(&noise, true, case_count));
    }
}

void add_noise_tests(void)
{
    ADD_TEST("noise", the_quick_limit_is_never_above_the_true_one);
    ADD_TEST("noise", the_quick_proof_of_no_step_agrees_with_the_search);
    ADD_TEST("noise", a_lone_outlier_hides_no_regression);
    ADD_TEST("noise", a_second_mode_is_noise);
    ADD_TEST("noise", an_earlier_step_is_not_noise);
    ADD_TEST("noise", the_unit_changes_nothing);
    ADD_TEST("noise", more_cases_widen_the_bound_and_a_rerun_narrows_it);
    ADD_TEST("stats", robust_summaries_ignore_the_ends);
}
