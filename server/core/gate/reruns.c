#include "gemmwatch/reruns.h"

#include "gate/policy.h"

Standing standing_of(const size_t *counts, size_t suspect_count)
{
    size_t slower = counts[REASON_CONFIRMED] + counts[REASON_SUITE_SLOWER] +
                    counts[REASON_OVER_THRESHOLD] + counts[REASON_OVER_BUDGET];
    size_t doubtful = counts[REASON_DISPUTED] + counts[REASON_INHERITED] +
                      counts[REASON_SHORT_HISTORY] + counts[REASON_UNSETTLED] +
                      counts[REASON_BUDGET_UNDECIDED];
    return (Standing){.has_failed = counts[REASON_FAILED] > 0,
                      .is_slower = slower > 0,
                      .has_suspects = suspect_count > 0,
                      .needs_baseline = doubtful > 0};
}

/*
 * Whatever disturbed one run may well have disturbed the next. So before the gate fails, the slow
 * cases get more chances to be fast, after longer and longer pauses.
 */
static RerunPlan plan_alone(const Standing *standing, guint run_count)
{
    guint reruns = run_count - 1;
    bool is_early = reruns > 0 && run_count < SUSPECT_RUNS_MAX;
    bool is_open = standing->is_slower && reruns > 0
                       ? is_early
                       : standing->has_suspects && run_count < NOISY_RUNS_MAX;
    bool waits = is_open && is_early && (standing->is_slower || standing->needs_baseline);
    return (RerunPlan){.repeats = is_open, .pauses = waits ? reruns * reruns : 0};
}

/* A baseline that was fast between the candidate's runs rules a disturbance out. */
static RerunPlan plan_in_turn(const Standing *standing, guint run_count)
{
    bool is_open = run_count == 1 ? standing->has_suspects
                                  : !standing->is_slower &&
                                        (standing->has_suspects || standing->needs_baseline);

    /* Each round is a job, with a checkout and a build, so it doubles the evidence. */
    return (RerunPlan){.repeats = is_open && run_count < IN_TURN_RUNS_MAX ? run_count + 1 : 0};
}

RerunPlan rerun_plan(const RerunEvidence *evidence)
{
    const Standing *standing = &evidence->standing;
    switch (evidence->kind) {
    case RERUN_ALONE:
        return plan_alone(standing, evidence->run_count);
    case RERUN_IN_TURN:
        return plan_in_turn(standing, evidence->run_count);
    default:
        return (RerunPlan){.repeats = standing->has_suspects && !standing->is_slower &&
                                      !standing->has_failed &&
                                      evidence->run_count < PAIRED_RUNS_MAX};
    }
}
