/* Moves of the whole suite, which may be too slow or too small to show in any one series. */
#include "scan.h"

#include "../stats/segments.h"
#include "gate/policy.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"

#include <math.h>

/* The index's points that give the level before a move, and those that give the level after. */
typedef struct {
    guint start;
    guint good_end;
    guint bad_start;
    guint end;
    bool is_abrupt;
} Move;

/* Each series is held against its own first runs, so one that joins late shifts no other. */
static double *offsets_of_sample(const Scan *scan, guint count)
{
    double *offsets = g_new(double, (size_t)count * scan->run_count + 1);
    for (size_t i = 0; i < (size_t)count * scan->run_count; i++) {
        offsets[i] = NAN;
    }
    for (guint i = 0; i < count; i++) {
        const Series *series = scan->judged->pdata[(size_t)i * scan->judged->len / count];
        g_auto(Points) points = points_of(series, scan->run_count, scan->is_own);
        double level = points_level(&points, 0, MIN(points.count, HISTORY_SETTLED_POINTS));
        for (guint j = 0; j < points.count; j++) {
            offsets[(size_t)points.positions[j] * count + i] = points.scores[j] - level;
        }
    }
    return offsets;
}

Points suite_index(const Scan *scan)
{
    guint count = MIN(scan->judged->len, SUITE_SAMPLE_SERIES);
    g_autofree double *offsets = offsets_of_sample(scan, count);
    g_autofree double *present = g_new0(double, scan->run_count + 1);
    double most = 0;
    for (guint run = 0; run < scan->run_count; run++) {
        present[run] = (double)stats_keep_present(offsets + (size_t)run * count, count);
        most = fmax(most, present[run]);
    }
    Points index = {.scores = g_new(double, scan->run_count + 1),
                    .positions = g_new(guint, scan->run_count + 1)};
    for (guint run = 0; run < scan->run_count; run++) {
        /* A rerun or a bisection measures only what was slow, and is no sample of the suite. */
        if (present[run] >= fmax(SUITE_MIN_CASES, most / 2) &&
            scan_run(scan, (int)run)->rerun_of == NULL) {
            index.scores[index.count] =
                stats_median(offsets + (size_t)run * count, (size_t)present[run]);
            index.positions[index.count++] = run;
        }
    }
    index.scale = scale_from_neighbours(index.scores, index.count);
    return index;
}

static double mean_level(const Points *index, guint start, guint end)
{
    return stats_midmean(index->scores + start, end - start);
}

static bool is_real(const Points *index, const Move *move)
{
    double before = mean_level(index, move->start, move->good_end);
    double size = mean_level(index, move->bad_start, move->end) - before;
    double error = index->scale * sqrt(1.0 / (move->good_end - move->start) + 1.0 / LEVEL_POINTS);
    double widening = fmax(1, sqrt((double)DRIFT_POINTS / index->count));
    return size >= fmax(SUITE_MOVE_MIN, SUITE_MOVE_ERRORS * error * widening) &&
           stats_quantile(index->scores + move->bad_start, LEVEL_POINTS, 0.1) > before + size / 3;
}

/* Closes the gap between the two levels, if a step fits much better than a ramp. */
static void place_if_abrupt(const Points *index, Move *move)
{
    Fit step = points_fit(index, move->start, move->end, false);
    if (step.gain > points_fit(index, move->start, move->end, true).gain + ABRUPT_GAIN) {
        move->good_end = move->bad_start = step.cut;
        move->is_abrupt = true;
    }
}

static double level_between(const Points *points, const Points *index, guint start, guint end)
{
    return points_level(points, points_before(points, index->positions[start]),
                        points_before(points, index->positions[end - 1] + 1));
}

static void add_findings(const Scan *scan, const Points *index, const Move *move, GArray *findings)
{
    guint bad = move->is_abrupt ? move->bad_start : move->end - 1;
    double size = mean_level(index, move->bad_start, move->end) -
                  mean_level(index, move->start, move->good_end);
    for (guint i = 0; i < scan->judged->len; i++) {
        const Series *series = scan->judged->pdata[i];
        g_auto(Points) points = points_of(series, scan->run_count, scan->is_own);
        double before = level_between(&points, index, move->start, move->good_end);
        double after = level_between(&points, index, move->bad_start, move->end);
        Finding finding = {.kind = move->is_abrupt ? ALERT_STEP : ALERT_DRIFT,
                           .series = series,
                           .suite_size = scan->judged->len,
                           .good = (int)index->positions[move->good_end - 1],
                           .bad = (int)index->positions[bad],
                           .last_bad = (int)index->positions[move->end - 1],
                           .before = score_to_value(before, series->higher_is_better),
                           .after = score_to_value(after, series->higher_is_better)};
        if (after - before >= size / 2) {
            g_array_append_val(findings, finding);
        }
    }
}

void suite_find_moves(const Scan *scan, const Points *index, GArray *findings)
{
    guint first = 0;
    bool was_drift = false;
    for (guint end = 2 * LEVEL_POINTS; end <= index->count; end++) {
        Move move = {.start = MAX(first + DRIFT_POINTS, end) - DRIFT_POINTS,
                     .bad_start = end - LEVEL_POINTS,
                     .end = end};
        move.good_end = MIN(move.start + HISTORY_SETTLED_POINTS, move.bad_start);
        if (move.good_end >= move.start + LEVEL_POINTS && is_real(index, &move)) {
            /* A few runs of a drift that goes on are too short to tell from a step. */
            if (!was_drift || move.start > first) {
                place_if_abrupt(index, &move);
            }
            was_drift = !move.is_abrupt;
            add_findings(scan, index, &move, findings);
            first = move.bad_start;
        }
    }
}
