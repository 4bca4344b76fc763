/*
 * Benchmark noise is lopsided and often has two modes, so a multiple of its deviation is a poor
 * bound. How far recent runs have actually strayed, on that side, is a much better one.
 */
#include "gemmwatch/noise.h"

#include "gemmwatch/stats.h"
#include "segments.h"

#include <math.h>

#define LONE_OUTLIER_RATIO 2.0 /* beyond this times every other residual, one is not believed */
#define REACH_MIN_SCALES 1.5
#define REACH_MARGIN 1.25
#define RECORD_MARGIN 1.75
#define RARE_SHARE 0.15

/* The share of clean runs in which normal noise may carry some case over its bound. */
#define RUN_FALSE_ALARMS 0.02

enum {
    RECENT_POINTS = HISTORY_SETTLED_POINTS
};

double score_of(double value, bool higher_is_better)
{
    double score = value > 0 ? log(value) : NAN;
    return higher_is_better ? -score : score;
}

double score_to_value(double score, bool higher_is_better)
{
    return exp(higher_is_better ? -score : score);
}

/* `sign` is 1 for the worse side and -1 for the better. */
static double reach_of(const double *residuals, size_t count, double sign, double scale,
                       double *record)
{
    double largest = 0;
    double second = 0;
    double recent = 0;
    for (size_t i = 0; i < count; i++) {
        double residual = sign * residuals[i];
        second = MAX(second, MIN(largest, residual));
        largest = MAX(largest, residual);
        recent = i + RECENT_POINTS >= count ? MAX(recent, residual) : recent;
    }

    /* In a short series, one point far out may as well be a second mode. */
    double believed = LONE_OUTLIER_RATIO * second * MAX(1, (double)RECENT_POINTS / (double)count);
    double least = REACH_MIN_SCALES * scale;
    *record = MAX(least, MIN(largest, believed));
    return MAX(least, MIN(recent, believed));
}

Noise noise_of(const double *scores, size_t count)
{
    Noise noise = {.count = MIN(count, HISTORY_USED_POINTS)};
    scores += count - noise.count;
    noise.scale = scale_from_neighbours(scores, noise.count);

    /* Fine enough that two runs at a new level make it the level. */
    SegmentModel model = {
        .scale = noise.scale, .degrees_of_freedom = 3, .penalty = 2, .min_length = 2};
    g_autoptr(GArray) cuts = segments_find(scores, noise.count, model);
    g_autofree double *residuals = segments_residuals(scores, cuts);
    noise.level = segments_level(scores, cuts, cuts->len - 1);

    /* A level from few points is less sure, and few points have shown less of the noise. */
    double level_points = (double)(noise.count - g_array_index(cuts, size_t, cuts->len - 2));
    double margin =
        REACH_MARGIN * (1 + 1 / level_points) * MAX(1, (double)RECENT_POINTS / (double)noise.count);
    noise.reach_worse =
        margin * reach_of(residuals, noise.count, 1, noise.scale, &noise.record_worse);
    noise.reach_better =
        margin * reach_of(residuals, noise.count, -1, noise.scale, &noise.record_better);

    double least = REACH_MIN_SCALES * noise.scale;
    noise.common_worse =
        fmin(noise.reach_worse,
             2 * margin * fmax(least, stats_quantile(residuals, noise.count, 1 - RARE_SHARE)));
    noise.common_better =
        fmin(noise.reach_better,
             2 * margin * fmax(least, -stats_quantile(residuals, noise.count, RARE_SHARE)));
    return noise;
}

static double bound_in_scales(double case_count)
{
    return case_count > 1 ? sqrt(2 * log(case_count / RUN_FALSE_ALARMS)) : 0;
}

double noise_lowest_limit(const double *scores, size_t count, double case_count)
{
    size_t used = MIN(count, HISTORY_USED_POINTS);
    scores += count - used;
    double lowest = INFINITY;
    for (size_t i = 0; i < used; i++) {
        lowest = MIN(lowest, scores[i]);
    }
    return lowest + scale_from_neighbours(scores, used) * bound_in_scales(case_count);
}

double noise_common_bound(const Noise *noise, bool is_worse, double case_count)
{
    double common = is_worse ? noise->common_worse : noise->common_better;
    if (case_count <= 1) {
        return common;
    }
    return fmax(common * (1 + log10(case_count) / 2), noise->scale * bound_in_scales(case_count));
}

double noise_bound(const Noise *noise, bool is_worse, double case_count)
{
    double reach = is_worse ? noise->reach_worse : noise->reach_better;
    if (case_count <= 1) {
        return reach;
    }
    double record = is_worse ? noise->record_worse : noise->record_better;
    return fmax(fmax(reach, RECORD_MARGIN * record),
                noise_common_bound(noise, is_worse, case_count));
}
