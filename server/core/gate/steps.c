/* Cuts a series at its clear jumps, and then at the change points between those. */
#include "points.h"

#include "gate/policy.h"
#include "gemmwatch/noise.h"

#include <math.h>

static double clear_size(const Points *points, size_t series_count)
{
    double shortness = (double)HISTORY_MIN_POINTS / MAX(points->count, 1);
    double widening = SHORT_SERIES_WIDENING * log10((double)MAX(series_count, 1));
    return fmax(CLEAR_MIN, CLEAR_SCALES * points->scale * (1 + widening * pow(shortness, 3)));
}

/* The second furthest that the runs before `end` went from `level`, in the direction of `sign`. */
static double second_reach(const Points *points, guint start, guint end, double level, double sign)
{
    double furthest = 0;
    double second = 0;
    for (guint i = MAX(start + HISTORY_SETTLED_POINTS, end) - HISTORY_SETTLED_POINTS; i < end;
         i++) {
        double distance = sign * (points->scores[i] - level);
        second = MAX(second, MIN(furthest, distance));
        furthest = MAX(furthest, distance);
    }
    return second;
}

/* Whether the runs at `cut` and after it have both left the stretch that began at `start`. */
static bool is_jump(const Points *points, guint start, guint cut, double bound)
{
    const double *next = points->scores + cut;
    double sign = next[0] > next[-1] ? 1 : -1;
    bool is_return = start > 0 && cut < start + CHANGE_MIN_POINTS &&
                     sign * (points->scores[start] - points->scores[start - 1]) < 0;
    bound *= is_return ? RETURN_SHARE : 1;
    if (fabs(next[0] - next[-1]) < bound / 2) {
        return false;
    }
    double level = points_level(points, MAX(start + LEVEL_POINTS, cut) - LEVEL_POINTS, cut);
    double size = fmin(sign * (next[0] - level), sign * (next[1] - level));
    return size >= bound && size >= MODE_CLEARANCE * second_reach(points, start, cut, level, sign);
}

static bool is_flat(const double *scores, guint count, double scale)
{
    double sum = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (guint i = 0; i < count; i++) {
        sum += scores[i] - (i >= CHANGE_MIN_POINTS ? scores[i - CHANGE_MIN_POINTS] : 0);
        if (i + 1 >= CHANGE_MIN_POINTS) {
            lowest = MIN(lowest, sum);
            highest = MAX(highest, sum);
        }
    }
    return (highest - lowest) / CHANGE_MIN_POINTS < fmax(STEP_MIN, FLAT_SCALES * scale);
}

/* Appends the change points of a stretch, and then its end. */
static void cut_stretch(const Points *points, guint start, guint end, GArray *cuts)
{
    if (!is_flat(points->scores + start, end - start, points->scale)) {
        g_autoptr(GArray) found = change_points(points->scores + start, end - start);
        for (guint i = 0; i < found->len; i++) {
            guint cut = start + (guint)g_array_index(found, size_t, i);

            /* A change point with only just enough runs after it may be too early, to get them. */
            if (cut + CHANGE_MIN_POINTS < points->count) {
                g_array_append_val(cuts, cut);
            }
        }
    }
    g_array_append_val(cuts, end);
}

/* The newest run alone can end a clear slowdown, since it returns to a level that is known. */
static void cut_revert(const Points *points, double bound, GArray *cuts)
{
    if (cuts->len < 3) {
        return;
    }
    const guint *last = &g_array_index(cuts, guint, cuts->len - 3);
    guint newest = points->count - 1;
    double good = points_level(points, last[0], last[1]);
    double size = points_level(points, last[1], newest) - good;
    double limit = good + SURE_SHARE * size;
    if (newest >= last[1] + 2 && size >= bound && points->scores[newest] <= limit &&
        points->scores[newest - 1] > limit) {
        g_array_insert_val(cuts, cuts->len - 1, newest);
    }
}

/* From 0 to the count of points, with both of those. */
static GArray *find_cuts(const Points *points, double bound)
{
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(guint));
    guint start = 0;
    g_array_append_val(cuts, start);
    for (guint cut = HISTORY_MIN_POINTS; cut + 1 < points->count; cut++) {
        if (cut >= start + 2 && is_jump(points, start, cut, bound)) {
            cut_stretch(points, start, cut, cuts);
            start = cut;
        }
    }
    cut_stretch(points, start, points->count, cuts);
    cut_revert(points, bound, cuts);
    return cuts;
}

void points_find_steps(const Points *points, size_t series_count, GArray *steps)
{
    double bound = clear_size(points, series_count);
    g_autoptr(GArray) cuts = find_cuts(points, bound);
    for (guint i = 1; i + 1 < cuts->len; i++) {
        const guint *cut = &g_array_index(cuts, guint, i);
        double before = points_level(points, cut[-1], cut[0]);
        double after = points_level(points, cut[0], cut[1]);
        double jump = points->scores[*cut] - points->scores[*cut - 1];
        Step step = {.series = points->series,
                     .last_before = points->positions[*cut - 1],
                     .first_after = points->positions[*cut],
                     .before = score_to_value(before, points->series->higher_is_better),
                     .after = score_to_value(after, points->series->higher_is_better),
                     .is_worse = after > before,
                     .is_clear =
                         fabs(after - before) >= bound && jump / (after - before) > ABRUPT_SHARE};
        if (fabs(after - before) >= STEP_MIN) {
            g_array_append_val(steps, step);
        }
    }
}

void series_find_steps(const Series *series, guint run_count, size_t series_count, GArray *steps)
{
    g_auto(Points) points = points_of(series, run_count, NULL);
    points_find_steps(&points, series_count, steps);
}
