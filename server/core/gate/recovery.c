/* Follows a shift through the runs after it, so that a burst of runs ends as single ones would. */
#include "scan.h"

#include "gate/policy.h"

#include <math.h>

/* 0 at the good level and 1 at the bad one, or NAN where the run does not say. */
static double progress_at(const Scan *scan, const Series *series, const Shift *shift, int run)
{
    double value = series->values[run];
    if (!scan->is_own[run]) {
        return NAN;
    }
    if (!isnan(shift->before)) {
        bool is_comparable = value > 0 && g_strcmp0(series->unit, shift->unit) == 0;
        return is_comparable ? shift_progress(shift, value) : NAN;
    }
    if (series->failures != NULL && series->failures[run]) {
        return 1;
    }
    return isnan(value) ? NAN : 0;
}

static bool is_clear_shift(const Scan *scan, const Series *series, const Shift *shift)
{
    g_auto(Points) points = points_of(series, scan->run_count, scan->is_own);
    return isnan(shift->before) || shift_size(shift) >= CLEAR_SCALES * points.scale;
}

Recovery recovery_of(const Scan *scan, const Series *series, const Shift *shift, int first_bad,
                     AlertState state)
{
    bool is_clear = is_clear_shift(scan, series, shift);
    bool trusts_one_run = is_clear && (state == ALERT_OPEN || state == ALERT_RESOLVED);
    int good_needed = state == ALERT_EXPECTED ? LASTING_POINTS : SURE_POINTS;
    int bad_needed = isnan(shift->before) ? 1 : SURE_POINTS - is_clear;
    /* A small slowdown that returns is a new step only after a stretch long enough to be found. */
    int lasting = shift_size(shift) < ALERT_LARGE ? SMALL_STEP_POINTS : LASTING_POINTS;
    Recovery recovery = {.back = -1, .over = G_MAXINT};
    int good_streak = 0;
    int bad_streak = 0;
    int good_count = 0;
    int relapses = 0;
    for (int run = first_bad; run < (int)scan->run_count && recovery.over > run; run++) {
        double progress = progress_at(scan, series, shift, run);
        if (isnan(progress)) {
            continue;
        }
        bool is_good = progress < 0.5;
        good_streak = is_good ? good_streak + 1 : 0;
        bad_streak = is_good ? 0 : bad_streak + 1;
        recovery.is_measured = true;
        recovery.is_slow = bad_streak >= bad_needed;
        good_count = recovery.is_slow ? 0 : good_count + is_good;
        bool is_sure = trusts_one_run && relapses < RELAPSES_MAX && progress <= SURE_SHARE;
        if (recovery.back < 0 && (is_sure || good_streak >= good_needed)) {
            recovery.back = run;
        } else if (recovery.back >= 0 && recovery.is_slow) {
            recovery.back = -1;
            relapses++;
        }
        if (recovery.back >= 0 && good_count >= lasting) {
            recovery.over = run;
        }
    }
    recovery.has_relapsed = is_clear && relapses > 0 && recovery.back < 0;
    return recovery;
}
