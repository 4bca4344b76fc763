#include "bisect_search.h"

#include "gate/policy.h"
#include "gemmwatch/reruns.h"
#include "gemmwatch/stats.h"

#include <math.h>

#define UNDISTURBED_SHARE 0.25 /* noise slows far more often than it speeds up */
#define CLEAR_MARGIN (1.0 / 6) /* either side of halfway, as a share of the step */

const char *const commit_verdict_names[] = {"untried", "good", "bad", "noisy", "skipped"};

static void clear_commit(gpointer data)
{
    BisectCommit *commit = data;
    g_free(commit->hash);
    g_array_unref(commit->scores);
    g_array_unref(commit->run_ids);
    g_array_unref(commit->job_ids);
    g_free(commit->skip_reason);
}

GArray *bisect_line_new(void)
{
    GArray *line = g_array_new(FALSE, FALSE, sizeof(BisectCommit));
    g_array_set_clear_func(line, clear_commit);
    return line;
}

void bisect_line_add(GArray *line, const char *hash)
{
    BisectCommit commit = {.hash = g_strdup(hash),
                           .scores = g_array_new(FALSE, FALSE, sizeof(double)),
                           .run_ids = g_array_new(FALSE, FALSE, sizeof(gint64)),
                           .job_ids = g_array_new(FALSE, FALSE, sizeof(gint64)),
                           .interleaved_with = -1};
    g_array_append_val(line, commit);
}

static BisectCommit *at(const GArray *line, int position)
{
    return &g_array_index(line, BisectCommit, position);
}

static double level_of(const BisectCommit *commit)
{
    return stats_quantile((const double *)commit->scores->data, commit->scores->len,
                          UNDISTURBED_SHARE);
}

/* Whether a commit that is still in doubt gets more runs. */
static bool is_worth_rerunning(const BisectCommit *commit)
{
    RerunEvidence evidence = {{.has_suspects = true}, RERUN_ALONE, MAX(commit->scores->len, 1)};
    return commit->skip_reason == NULL && rerun_plan(&evidence).repeats > 0;
}

/* Once it has had all its runs, by the gate's rule: bad in over three quarters, good in half. */
static CommitVerdict judge(BisectCommit *commit, double good_level, double step)
{
    guint count = commit->scores->len;
    if (count == 0) {
        return commit->skip_reason != NULL ? COMMIT_SKIPPED : COMMIT_UNTRIED;
    }
    guint slow = 0;
    guint unclear = 0;
    for (guint i = 0; i < count; i++) {
        double share = (g_array_index(commit->scores, double, i) - good_level) / step;
        slow += share > 0.5;
        unclear += fabs(share - 0.5) < CLEAR_MARGIN;
    }
    bool is_unanimous = (slow == 0 || slow == count) && unclear == 0;
    if (!is_unanimous && is_worth_rerunning(commit)) {
        return COMMIT_NOISY;
    }
    if (slow > CONFIRMING_SHARE * count || 2 * slow <= count) {
        return 2 * slow <= count ? COMMIT_GOOD : COMMIT_BAD;
    }
    if (commit->skip_reason == NULL) {
        commit->skip_reason = g_strdup("its runs disagree");
    }
    return COMMIT_SKIPPED;
}

/* The commit still to be judged that is nearest the middle, or -1. */
static int choose_between(const GArray *line, int good, int bad)
{
    int best = -1;
    for (int i = good + 1; i < bad; i++) {
        if (at(line, i)->verdict == COMMIT_NOISY) {
            return i;
        }
        if (at(line, i)->verdict == COMMIT_UNTRIED &&
            (best < 0 || ABS(2 * i - good - bad) < ABS(2 * best - good - bad))) {
            best = i;
        }
    }
    return best;
}

/* The ends come first: they show that the code is the cause, and give the scale for the rest. */
static BisectPlan judge_all(GArray *line, double expected_score)
{
    int last = (int)line->len - 1;
    BisectPlan plan = {.bad = last, .next = -1, .next_baseline = -1};
    double good_level = level_of(at(line, 0));
    double step = level_of(at(line, last)) - good_level;
    bool is_step_seen = step >= expected_score / 2;
    for (int i = 0; i <= last; i++) {
        at(line, i)->verdict = is_step_seen ? judge(at(line, i), good_level, step)
                                            : judge(at(line, i), 0, expected_score);
    }
    plan.is_reproduced = is_step_seen && at(line, 0)->verdict == COMMIT_GOOD &&
                         at(line, last)->verdict == COMMIT_BAD;
    if (!plan.is_reproduced && is_worth_rerunning(at(line, last)) &&
        at(line, 0)->skip_reason == NULL) {
        plan.next = last;
        plan.next_baseline = 0;
    }
    return plan;
}

BisectPlan bisect_search(GArray *line, double expected_score)
{
    BisectPlan plan = judge_all(line, expected_score);
    if (!plan.is_reproduced) {
        return plan;
    }

    /* Where they conflict a fast commit is believed, since nothing makes a slow kernel fast. */
    for (int i = plan.bad - 1; i > 0 && plan.good == 0; i--) {
        plan.good = at(line, i)->verdict == COMMIT_GOOD ? i : 0;
        plan.bad = at(line, i)->verdict == COMMIT_BAD ? i : plan.bad;
    }
    plan.next = choose_between(line, plan.good, plan.bad);

    /* A disturbance may have outlasted one commit's runs, so the answer is put to a last test. */
    if (plan.next < 0 && at(line, plan.bad)->interleaved_with != plan.good) {
        plan.next = plan.bad;
        plan.next_baseline = plan.good;
    }
    return plan;
}
