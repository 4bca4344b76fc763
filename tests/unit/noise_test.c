#include "tests.h"

#include "../../server/core/stats/segments.h"
#include "gate/policy.h"
#include "gemmwatch/gate.h"
#include "gemmwatch/stats.h"

#include <math.h>

enum {
    LENGTH = 40,
    SUITE_SIZE = 30,
};

/* Uniform noise of 1% either way. */
static void fill_quiet(double scores[LENGTH], guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < LENGTH; i++) {
        scores[i] = g_rand_double_range(random, -0.01, 0.01);
    }
}

static void add_from(double scores[LENGTH], int start, double change)
{
    for (int i = start; i < LENGTH; i++) {
        scores[i] += change;
    }
}

static Trial trial_of(const double *past, size_t count, const double *runs, guint run_count)
{
    Noise noise = noise_of(past, count);
    return (Trial){.past = past,
                   .noise = noise,
                   .level = noise.level,
                   .scores = runs,
                   .run_count = run_count,
                   .threshold = NAN};
}

static Judgement judge(Trial trial, guint member_count)
{
    Judgement judgement = {0};
    TrialSet set = {&trial, 1, (guint)trial.noise.count, member_count};
    gate_judge_trials(&set, &judgement);
    return judgement;
}

static Reason reason_of(const double past[LENGTH], const double *runs, guint run_count)
{
    return judge(trial_of(past, LENGTH, runs, run_count), 1).reason;
}

static Verdict verdict_of(const double scores[LENGTH], double candidate)
{
    Trial trial = trial_of(scores, LENGTH, &candidate, 1);
    return gate_judge_alone(&trial).verdict;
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
    add_from(scores, LENGTH - 4, -0.5);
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
        g_assert_cmpfloat_with_epsilon(noise_of(seconds, LENGTH).spread,
                                       noise_of(microseconds, LENGTH).spread, 1e-9);
        g_autoptr(GArray) changes = change_points(microseconds, LENGTH);
        g_assert_cmpuint(changes->len, ==, 1);
        g_assert_cmpuint(g_array_index(changes, size_t, 0), ==, 10 + seed % 20);
    }
}

static void more_members_widen_the_bound_and_a_rerun_narrows_it(void)
{
    double past[LENGTH];
    fill_quiet(past, 4);
    const double runs[] = {0, 0};
    double bound = judge(trial_of(past, LENGTH, runs, 1), 1).bound_worse;
    g_assert_cmpfloat(judge(trial_of(past, LENGTH, runs, 1), 64).bound_worse, >, bound);
    g_assert_cmpfloat(judge(trial_of(past, LENGTH, runs, 2), 1).bound_worse, <, bound);
}

static void reruns_decide_in_any_order(void)
{
    const struct {
        double runs[4];
        guint count;
        Reason reason;
        bool is_suspect;
    } rows[] = {
        {{0}, 1, REASON_WITHIN_NOISE, false},
        {{0.025}, 1, REASON_SECOND_LOOK, true},
        {{0.025, 0.025}, 2, REASON_CONFIRMED, false},
        {{0.3}, 1, REASON_SLOWER_ONCE, true},
        {{0.3, 0.3}, 2, REASON_CONFIRMED, false},
        {{0.3, 0}, 2, REASON_CLEARED, false},
        {{0, 0.3}, 2, REASON_CLEARED, false},
        {{0.3, 0, 0.3}, 3, REASON_DISPUTED, true},
        {{0.3, 0.3, 0.3, 0}, 4, REASON_DISPUTED, false},
        {{0.3, 0.3, 0, 0}, 4, REASON_CLEARED, false},
        {{-1}, 1, REASON_WITHIN_NOISE, false},
        {{-2}, 1, REASON_IMPLAUSIBLE, true},
        {{-2, 0}, 2, REASON_WITHIN_NOISE, false},
        {{-2, -2}, 2, REASON_IMPLAUSIBLE, false},
    };
    double past[LENGTH];
    fill_quiet(past, 5);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Judgement judgement = judge(trial_of(past, LENGTH, rows[i].runs, rows[i].count), 1);
        g_assert_cmpint(judgement.reason, ==, rows[i].reason);
        g_assert_cmpint(judgement.is_suspect, ==, rows[i].is_suspect);
    }
}

static void slower_runs_become_the_level_sooner_than_faster_ones(void)
{
    const struct {
        double step;
        double candidate;
        int run_count; /* since the step */
        Reason reason;
    } rows[] = {
        {0.15, 0.15, 1, REASON_INHERITED}, {0.15, 0.15, 2, REASON_LATELY_SLOWER},
        {-0.1, 0, 2, REASON_WITHIN_NOISE}, {-0.5, 0, 2, REASON_UNSETTLED},
        {-0.1, 0, 3, REASON_CONFIRMED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        double past[LENGTH];
        fill_quiet(past, 6);
        add_from(past, LENGTH - rows[i].run_count, rows[i].step);
        const double runs[] = {rows[i].candidate, rows[i].candidate};
        g_assert_cmpint(reason_of(past, runs, 2), ==, rows[i].reason);
    }
}

static void a_revert_restores_the_level_at_once(void)
{
    double past[LENGTH];
    fill_quiet(past, 7);
    add_from(past, LENGTH - 6, 0.15);
    add_from(past, LENGTH - 1, -0.15);
    g_assert_cmpfloat_with_epsilon(noise_of(past, LENGTH).level, 0, 0.005);
    g_assert_cmpint(reason_of(past, (double[]){0.15, 0.15}, 2), ==, REASON_UNSETTLED);
}

static void no_noise_excuses_a_run_far_beyond_the_slowest(void)
{
    const double past[] = {0.08, -0.1, 0, 0.1, -0.07, 0.02};
    for (size_t count = 1; count <= G_N_ELEMENTS(past); count++) {
        Trial trial = trial_of(past, count, (double[]){0.3}, 1);
        trial.scatter = 0.5;
        g_assert_cmpint(judge(trial, 64).reason, ==, REASON_SLOWER_ONCE);
    }
}

static void a_threshold_under_the_noise_takes_reruns(void)
{
    double past[LENGTH];
    fill_quiet(past, 8);
    const double runs[] = {0, 0, 0, 0};
    Trial trial = trial_of(past, LENGTH, runs, 1);
    trial.threshold = 0.009;
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_TOO_NOISY);
    g_assert_true(judge(trial, 1).is_suspect);
    trial.run_count = 4;
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_WITHIN_NOISE);

    trial = trial_of(past, LENGTH, (double[]){0.2, 0.2}, 2);
    trial.threshold = 0.3;
    g_assert_cmpint(judge(trial, 1).verdict, ==, VERDICT_SAME);
}

static void a_constant_history_hides_nothing(void)
{
    const double past[LENGTH] = {0};
    Trial trial = trial_of(past, LENGTH, (double[]){0}, 1);
    trial.threshold = 0;
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_WITHIN_NOISE);
    g_assert_cmpint(reason_of(past, (double[]){0.02, 0.02}, 2), ==, REASON_CONFIRMED);
}

static void a_short_history_fails_only_on_the_users_word(void)
{
    const double past[] = {0, 0};
    g_assert_cmpint(judge(trial_of(past, 2, (double[]){0.04}, 1), 1).verdict, ==, VERDICT_SAME);
    Trial trial = trial_of(past, 2, (double[]){0.06, 0.06}, 2);
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_SHORT_HISTORY);
    trial.level_runs = 1;
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_CONFIRMED);
    trial.run_count = 1;
    trial.threshold = 0.03;
    g_assert_cmpint(judge(trial, 1).reason, ==, REASON_OVER_THRESHOLD);
}

/* Every case changes alike. In the history, whole runs move by up to `wobble` either way. */
static Reason suite_reason(double change, double wobble, double threshold)
{
    double shared[LENGTH];
    double past[SUITE_SIZE][LENGTH];
    g_autofree Trial *trials = g_new(Trial, SUITE_SIZE);
    g_autofree Judgement *judgements = g_new(Judgement, SUITE_SIZE);
    fill_quiet(shared, SUITE_SIZE);
    for (guint32 i = 0; i < SUITE_SIZE; i++) {
        fill_quiet(past[i], i);
        for (int point = 0; point < LENGTH; point++) {
            past[i][point] += 100 * wobble * shared[point];
        }
        trials[i] = trial_of(past[i], LENGTH, &change, 1);
        trials[i].threshold = threshold;
    }
    TrialSet set = {trials, SUITE_SIZE, LENGTH, 1};
    Breadth breadth = gate_judge_trials(&set, judgements);
    g_assert_cmpuint(breadth.case_count, ==, SUITE_SIZE);
    g_assert_cmpint(judgements[0].verdict == VERDICT_SLOWER, ==,
                    breadth.reason == REASON_SUITE_SLOWER);
    return breadth.reason;
}

static void a_small_change_in_every_case_shows_in_the_suite(void)
{
    g_assert_cmpint(suite_reason(0, 0, NAN), ==, REASON_WITHIN_NOISE);
    g_assert_cmpint(suite_reason(0.015, 0, NAN), ==, REASON_SUITE_SUSPECT);
    g_assert_cmpint(suite_reason(0.025, 0, NAN), ==, REASON_SUITE_SLOWER);
    g_assert_cmpint(suite_reason(0.025, 0.04, NAN), ==, REASON_WITHIN_NOISE);
    g_assert_cmpint(suite_reason(0.025, 0, 0.05), ==, REASON_WITHIN_NOISE);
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

void add_noise_tests(void)
{
    ADD_TEST("noise", the_quick_proof_of_no_step_agrees_with_the_search);
    ADD_TEST("noise", a_lone_outlier_hides_no_regression);
    ADD_TEST("noise", a_second_mode_is_noise);
    ADD_TEST("noise", an_earlier_step_is_not_noise);
    ADD_TEST("noise", the_unit_changes_nothing);
    ADD_TEST("gate", more_members_widen_the_bound_and_a_rerun_narrows_it);
    ADD_TEST("gate", reruns_decide_in_any_order);
    ADD_TEST("gate", slower_runs_become_the_level_sooner_than_faster_ones);
    ADD_TEST("gate", a_revert_restores_the_level_at_once);
    ADD_TEST("gate", no_noise_excuses_a_run_far_beyond_the_slowest);
    ADD_TEST("gate", a_threshold_under_the_noise_takes_reruns);
    ADD_TEST("gate", a_constant_history_hides_nothing);
    ADD_TEST("gate", a_short_history_fails_only_on_the_users_word);
    ADD_TEST("gate", a_small_change_in_every_case_shows_in_the_suite);
    ADD_TEST("stats", robust_summaries_ignore_the_ends);
}
