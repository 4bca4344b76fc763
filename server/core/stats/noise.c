/*
 * The level of a series and its noise. Benchmark noise is lopsided and often has two modes, so its
 * slower side is described apart from its usual size.
 */
#include "gemmwatch/noise.h"

#include "gate/policy.h"
#include "gemmwatch/stats.h"
#include "segments.h"

#include <math.h>

typedef struct {
    size_t start;
    size_t count;
    double level;
} Stretch;

double score_of(double value, bool higher_is_better)
{
    double score = value > 0 ? log(value) : NAN;
    return higher_is_better ? -score : score;
}

double score_to_value(double score, bool higher_is_better)
{
    return exp(higher_is_better ? -score : score);
}

/* The largest value for a rank of 1, the next for 2, and so on; but no less than 0. */
static double largest_of(const double *values, size_t count, size_t rank)
{
    double largest[2 + HISTORY_USED_POINTS / RARE_ONE_IN] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t place = rank - 1; place > 0; place--) {
            largest[place] = MAX(largest[place], MIN(largest[place - 1], values[i]));
        }
        largest[0] = MAX(largest[0], values[i]);
    }
    return largest[rank - 1];
}

static size_t find_stretches(const double *scores, size_t count, double scale, Stretch *stretches)
{

    SegmentModel model = {
        .scale = scale, .degrees_of_freedom = 3, .penalty = LEVEL_CUT_PENALTY, .min_length = 2};
    g_autoptr(GArray) cuts = segments_find(scores, count, model);
    for (guint end = 1; end < cuts->len; end++) {
        size_t start = g_array_index(cuts, size_t, end - 1);
        stretches[end - 1] = (Stretch){start, g_array_index(cuts, size_t, end) - start,
                                       segments_level(scores, cuts, end)};
    }
    return cuts->len - 1;
}

/* Each stretch's level was fitted to its points, which takes one point's worth from the noise. */
static void measure_residuals(Noise *noise, const double *residuals, size_t stretch_count)
{
    double outlier = OUTLIER_SCALES * noise->scale;
    double common = largest_of(residuals, noise->count, 1 + MAX(1, noise->count / RARE_ONE_IN));
    double spike = fmax(outlier, RARE_SPIKE_RATIO * common);
    double usual_squares = 0;
    double squares = 0;
    for (size_t i = 0; i < noise->count; i++) {
        double usual = MIN(fabs(residuals[i]), outlier);
        double slower = MIN(residuals[i], spike);
        usual_squares += usual * usual;
        squares +=
            slower > 0 ? SLOWER_WEIGHT * slower * slower : (2 - SLOWER_WEIGHT) * usual * usual;
    }
    double freedom = (double)MAX(noise->count - stretch_count, 1);
    noise->scale = fmax(sqrt(usual_squares / freedom), SCALE_MIN);
    noise->spread = fmax(sqrt(squares / freedom), noise->scale);
}

/* Whether the series has come to `slow` from `fast`, or begun there, on separate occasions. */
static bool has_recurred(const double *scores, size_t count, double fast, double slow)
{
    double margin = MODE_MARGIN * (slow - fast);
    int visit_count = 0;
    bool is_slow = false;
    for (size_t i = 0; i < count; i++) {
        bool was_slow = is_slow;
        is_slow = scores[i] > (was_slow ? fast + margin : slow - margin);
        visit_count += is_slow && !was_slow;
    }
    return visit_count >= MODE_VISITS;
}

/* The latest established stretch before `slow` that is clearly faster, and that `score` is at. */
static const Stretch *find_reverted_to(const Stretch *stretches, const Stretch *slow, double score,
                                       double apart)
{
    for (const Stretch *stretch = slow; stretch-- > stretches;) {
        double gap = slow->level - stretch->level;
        if (stretch->count >= LEVEL_ESTABLISHED_POINTS && gap > apart) {
            return score < stretch->level + MODE_MARGIN * gap && score > stretch->level - gap
                       ? stretch
                       : NULL;
        }
    }
    return NULL;
}

/*
 * How far `level` lies above a clearly faster level that held until lately, or 0. Cuts are cheap,
 * so noise may have split either side of the step into several stretches.
 */
static double find_rise(const Stretch *stretches, const Stretch *level, size_t point_count,
                        double apart)
{
    const Stretch *left = level;
    for (const Stretch *stretch = level;
         stretch-- > stretches && point_count - left->start < SMALL_STEP_POINTS;) {
        if (level->level - stretch->level <= apart) {
            left = stretch;
        } else if (left->start - stretch->start >= LEVEL_ESTABLISHED_POINTS) {
            return level->level - stretch->level;
        }
    }
    return 0;
}

/* Slower runs become the level sooner than faster ones, unless those only undo a slow stretch. */
static void choose_level(Noise *noise, const double *scores, const Stretch *stretches, size_t count)
{
    const Stretch *last = &stretches[count - 1];
    bool is_young = count > 1 && last->count < LEVEL_ESTABLISHED_POINTS;
    const Stretch *held = is_young && last->level < last[-1].level ? last - 1 : last;
    double newest = held == last ? scores[noise->count - 1] : last->level;
    double apart = LEVEL_APART_SPREADS * noise->spread;
    bool is_mode = has_recurred(scores, noise->count, newest, held->level);
    const Stretch *reverted_to = is_mode ? NULL : find_reverted_to(stretches, held, newest, apart);
    const Stretch *chosen = reverted_to != NULL ? reverted_to : held;
    noise->level = chosen->level;
    noise->level_count = chosen->count;
    noise->rise = find_rise(stretches, chosen, noise->count, apart);
    if (reverted_to != NULL ||
        (!is_mode && held != last && held->level - newest > fmax(apart, log1p(LUCK_MAX)))) {
        noise->unsettled_from = held->level - noise->level;
        noise->unsettled_to = newest - noise->level;
    }
}

/* A slower level that was left once is past. One that keeps returning is a mode of the noise. */
static void measure_recent(Noise *noise, const double *scores, const double *residuals)
{
    size_t count = MIN(noise->count, RECENT_POINTS);
    size_t start = noise->count - count;
    double changes[RECENT_POINTS] = {0};
    double dips[RECENT_POINTS] = {0};
    for (size_t i = 0; i < count; i++) {
        changes[i] = scores[start + i] - noise->level;
        dips[i] = -residuals[start + i];
        noise->fastest = MIN(noise->fastest, changes[i]);
    }
    double slow = noise->level + largest_of(changes, count, 2);
    bool has_mode = has_recurred(scores, noise->count, noise->level, slow);
    bool may_return = has_mode && noise->level_count < MODE_ABSENT_POINTS;
    bool are_steps_sure = !has_mode && noise->count >= SETTLED_POINTS;
    noise->slowest = largest_of(are_steps_sure ? residuals + start : changes, count, 1);
    noise->ceiling = largest_of(may_return ? changes : residuals + start, count, 2);
    noise->frequent =
        largest_of(may_return ? changes : residuals + start, count, count < RECENT_POINTS ? 2 : 3);
    noise->dip = largest_of(dips, count, 2);
    noise->last = scores[noise->count - 1] - noise->level;
}

/* So few points show no steps, and only the last of them can be taken for the present. */
static void measure_short_history(Noise *noise, const double *scores)
{
    noise->level_count = MIN(noise->count, LEVEL_ESTABLISHED_POINTS);
    size_t start = noise->count - noise->level_count;
    noise->level = stats_median(scores + start, noise->level_count);
    noise->spread = noise->scale;
    for (size_t i = start; i < noise->count; i++) {
        noise->last = scores[i] - noise->level;
        noise->slowest = MAX(noise->slowest, noise->last);
        noise->fastest = MIN(noise->fastest, noise->last);
    }
}

Noise noise_of(const double *scores, size_t count)
{
    Noise noise = {.count = MIN(count, HISTORY_USED_POINTS)};
    scores += count - noise.count;
    noise.scale = scale_from_neighbours(scores, noise.count);
    if (noise.count < HISTORY_MIN_POINTS) {
        measure_short_history(&noise, scores);
        return noise;
    }

    Stretch stretches[HISTORY_USED_POINTS] = {0};
    double residuals[HISTORY_USED_POINTS] = {0};
    size_t stretch_count = find_stretches(scores, noise.count, noise.scale, stretches);
    for (const Stretch *stretch = stretches; stretch < stretches + stretch_count; stretch++) {
        for (size_t i = stretch->start; i < stretch->start + stretch->count; i++) {
            residuals[i] = scores[i] - stretch->level;
        }
    }
    measure_residuals(&noise, residuals, stretch_count);
    choose_level(&noise, scores, stretches, stretch_count);
    measure_recent(&noise, scores, residuals);
    return noise;
}
