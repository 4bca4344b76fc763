/*
 * How the times of two sweeps differ. The ratios of their times, size by size, give the verdict.
 * The two fits are not subtracted, since each misses its points by more than most changes. Instead
 * the ratios are explained by one factor on the baseline's latency and another on the rest.
 */
#include "gemmwatch/sweep.h"

#include "gemmwatch/stats.h"

#include <math.h>

#define SMALLEST_MOVEMENT 0.05
#define STANDARD_ERRORS 4

/* Where noise could hide a change of this size, nothing is called the same. */
#define HIDDEN_MOVEMENT_MAX 0.15

/* The scatter of one size's ratio: the least that is believed, and what too few sizes assume. */
#define NOISE_LEAST 0.01
#define NOISE_ASSUMED 0.1

/* Latency or bandwidth is judged only if it takes this share of the baseline's time somewhere. */
#define VISIBLE_SHARE 0.25

enum {
    SHARED_SIZES_MIN = 4
};

static const Movement unknown = {NAN, NAN};

typedef struct {
    double size_bytes;
    double ratio;
    double transfer_share; /* of the baseline's time; the rest is its latency */
    bool is_outlier;       /* of either fit */
} SharedSize;

/* An outlier of one fit stays, since it may be the very change that is looked for. */
static bool is_comparable(const SweepPoint *point)
{
    return point->flag == FLAG_NONE || point->flag == FLAG_OUTLIER;
}

static GArray *shared_sizes(const Sweep *sweep, const Sweep *baseline)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(SharedSize));
    for (guint i = 0, j = 0; i < sweep->points->len && j < baseline->points->len;) {
        const SweepPoint *after = &g_array_index(sweep->points, SweepPoint, i);
        const SweepPoint *before = &g_array_index(baseline->points, SweepPoint, j);
        if (after->size_bytes == before->size_bytes && is_comparable(after) &&
            is_comparable(before)) {
            SharedSize size = {after->size_bytes, after->time_s / before->time_s,
                               fmax(0, 1 - fmax(0, baseline->latency_s) / before->time_s),
                               after->flag == FLAG_OUTLIER || before->flag == FLAG_OUTLIER};
            g_array_append_val(sizes, size);
        }
        i += after->size_bytes <= before->size_bytes;
        j += before->size_bytes <= after->size_bytes;
    }
    return sizes;
}

static const SharedSize *size_at(const GArray *sizes, guint position)
{
    return &g_array_index(sizes, SharedSize, position);
}

/* From the steps between neighbours, which a change over a range of sizes leaves mostly alone. */
static double noise_of(const Point *log_ratios, size_t count)
{
    if (count < SHARED_SIZES_MIN) {
        return NOISE_ASSUMED;
    }
    g_autofree double *steps = g_new(double, count - 1);
    for (size_t i = 1; i < count; i++) {
        steps[i - 1] = fabs(log_ratios[i].y - log_ratios[i - 1].y);
    }
    return fmax(NOISE_LEAST, stats_median(steps, count - 1) / NORMAL_MEDIAN_DEVIATION / G_SQRT2);
}

static TimesVerdict judge(double log_ratio, double bound)
{
    double distance = fabs(log_ratio);
    if (distance > fmax(bound, log1p(SMALLEST_MOVEMENT))) {
        return log_ratio > 0 ? TIMES_SLOWER : TIMES_FASTER;
    }
    return distance <= log1p(SMALLEST_MOVEMENT) && bound <= HIDDEN_MOVEMENT_MAX
               ? TIMES_SAME
               : TIMES_INCONCLUSIVE;
}

static bool has_moved(TimesVerdict verdict)
{
    return verdict != TIMES_SAME && verdict != TIMES_INCONCLUSIVE;
}

/* One size may have met a hiccup, so it counts only if a neighbour moved the same way. */
static void doubt_lone_sizes(SizeRanges *ranges)
{
    for (size_t i = 0; i < ranges->count; i++) {
        SizeRange *range = &ranges->items[i];
        bool has_company = range->size_count > 1;
        for (size_t j = i > 0 ? i - 1 : 1; j <= i + 1 && j < ranges->count; j += 2) {
            double along = log(ranges->items[j].ratio) * (range->ratio > 1 ? 1 : -1);
            has_company |= along > log1p(SMALLEST_MOVEMENT) && has_moved(ranges->items[j].verdict);
        }
        if (has_moved(range->verdict) && !has_company) {
            range->verdict = TIMES_INCONCLUSIVE;
        }
    }
}

/* The ranges of the ratios, once `factors`, a line against the transfer's share, is taken out. */
static SizeRanges find_ranges(const GArray *sizes, const Line *factors)
{
    g_autofree Point *points = g_new(Point, sizes->len);
    for (guint i = 0; i < sizes->len; i++) {
        const SharedSize *size = size_at(sizes, i);
        points[i] =
            (Point){size->size_bytes, log(size->ratio / line_at(factors, size->transfer_share))};
    }
    double bound = STANDARD_ERRORS * noise_of(points, sizes->len);
    Segments levels = segments_fit_levels(points, sizes->len, bound * bound);
    SizeRanges ranges = {.count = levels.count};
    for (size_t i = 0, next = 0; i < levels.count; i++) {
        const Line *level = &levels.lines[i];
        guint count = 0;
        for (; next < sizes->len && points[next].x <= level->last_x; next++) {
            count++;
        }
        ranges.items[i] = (SizeRange){level->first_x, level->last_x, count, exp(level->intercept),
                                      judge(level->intercept, bound / sqrt(count))};
    }
    doubt_lone_sizes(&ranges);
    return ranges;
}

static TimesVerdict combine(TimesVerdict left, TimesVerdict right)
{
    if (has_moved(left) && has_moved(right)) {
        return left == right ? left : TIMES_MIXED;
    }
    return has_moved(right) || left == TIMES_SAME ? right : left;
}

static TimesVerdict verdict_of(const SizeRanges *ranges)
{
    TimesVerdict verdict = TIMES_SAME;
    for (size_t i = 0; i < ranges->count; i++) {
        verdict = combine(verdict, ranges->items[i].verdict);
    }
    return verdict;
}

static bool is_hiccup(const SizeRange *range)
{
    return range->size_count == 1 && range->verdict == TIMES_INCONCLUSIVE;
}

static void drop_hiccups(GArray *sizes, const SizeRanges *ranges)
{
    const SizeRange *range = ranges->items;
    guint kept = 0;
    for (guint i = 0; i < sizes->len; i++) {
        SharedSize size = *size_at(sizes, i);
        range += size.size_bytes > range->max_bytes;
        if (!size.is_outlier && !is_hiccup(range)) {
            g_array_index(sizes, SharedSize, kept++) = size;
        }
    }
    g_array_set_size(sizes, kept);
}

static bool shows_latency(const GArray *sizes)
{
    return 1 - size_at(sizes, 0)->transfer_share >= VISIBLE_SHARE;
}

static bool shows_bandwidth(const GArray *sizes)
{
    return size_at(sizes, sizes->len - 1)->transfer_share >= 2 * VISIBLE_SHARE;
}

/* The ratio against the transfer's share: at 0 it is latency's factor, and at 1 the transfer's. */
typedef struct {
    Line line;
    double relative_errors[2];
} Factors;

static Factors fit_factors(const GArray *sizes)
{
    double count = sizes->len;
    g_autofree Point *points = g_new(Point, sizes->len);
    Point mean = {0};
    for (guint i = 0; i < sizes->len; i++) {
        points[i] = (Point){size_at(sizes, i)->transfer_share, size_at(sizes, i)->ratio};
        mean = (Point){mean.x + points[i].x / count, mean.y + points[i].y / count};
    }
    bool has_slope = shows_latency(sizes) && shows_bandwidth(sizes);
    Factors factors = {.line = has_slope ? segments_fit_ordinary(points, sizes->len).lines[0]
                                         : (Line){.intercept = mean.y}};
    double spread = 0;
    double squares = 0;
    for (guint i = 0; i < sizes->len; i++) {
        spread += pow(points[i].x - mean.x, 2);
        squares += pow(points[i].y - line_at(&factors.line, points[i].x), 2);
    }
    for (int end = 0; end < 2; end++) {
        double leverage = 1 / count + (has_slope ? pow(end - mean.x, 2) / spread : 0);
        factors.relative_errors[end] =
            sqrt(squares / (count - 2) * leverage) / line_at(&factors.line, end);
    }
    return factors;
}

static Movement movement_of(double factor, double relative_error)
{
    double bound = STANDARD_ERRORS * relative_error;
    TimesVerdict verdict = judge(log(factor), bound);
    Movement movement = {factor - 1,
                         fmax(SMALLEST_MOVEMENT, factor < 1 ? -expm1(-bound) : expm1(bound))};
    return verdict == TIMES_INCONCLUSIVE ? unknown : movement;
}

static bool is_movement(const Movement *movement)
{
    return fabs(movement->effect) > movement->smallest_change;
}

/* The largest size must bear it out: the middle ones can tilt the line, and it may be a hiccup. */
static Movement bandwidth_of(const GArray *sizes, const SizeRanges *ranges, const Factors *factors)
{
    const SharedSize *largest = size_at(sizes, sizes->len - 1);
    Movement movement = movement_of(1 / line_at(&factors->line, 1), factors->relative_errors[1]);
    bool has_stayed =
        fabs(log(largest->ratio)) < largest->transfer_share * log1p(SMALLEST_MOVEMENT);
    bool is_borne_out = largest->size_bytes == ranges->items[ranges->count - 1].max_bytes &&
                        !(has_stayed && is_movement(&movement));
    return shows_bandwidth(sizes) && is_borne_out ? movement : unknown;
}

/* It leaves both unknown unless the two factors account for every range that changed. */
static void split_change(const GArray *sizes, SweepChange *change)
{
    Factors factors = fit_factors(sizes);
    double latency = line_at(&factors.line, 0);
    double transfer = line_at(&factors.line, 1);
    if (!(latency > 0 && transfer > 0)) {
        return;
    }
    SizeRanges left_over = find_ranges(sizes, &factors.line);
    if (has_moved(verdict_of(&left_over))) {
        return;
    }
    if (shows_latency(sizes)) {
        change->latency = movement_of(latency, factors.relative_errors[0]);
    }

    change->bandwidth = bandwidth_of(sizes, &change->ranges, &factors);
    bool is_accounted_for = is_movement(&change->latency) || is_movement(&change->bandwidth);
    for (size_t i = 0; i < change->ranges.count && !is_accounted_for; i++) {
        if (change->ranges.items[i].verdict != TIMES_SAME && !is_hiccup(&change->ranges.items[i])) {
            change->latency = change->bandwidth = unknown;
        }
    }
}

/* Failing a split, the two fits' figures count if that end of the sweep changed the same way. */
static Movement movement_at_end(const SizeRange *range, double factor, bool is_rate)
{
    Movement movement = {factor - 1, SMALLEST_MOVEMENT};
    TimesVerdict expected = (factor > 1) != is_rate ? TIMES_SLOWER : TIMES_FASTER;
    return range->verdict == expected && is_movement(&movement) ? movement : unknown;
}

static void explain(const Sweep *sweep, const GArray *sizes, SweepChange *change)
{
    const Sweep *baseline = change->baseline;
    const SizeRange *first = &change->ranges.items[0];
    const SizeRange *last = &change->ranges.items[change->ranges.count - 1];
    split_change(sizes, change);
    if (isnan(change->latency.effect) && shows_latency(sizes)) {
        change->latency = movement_at_end(first, sweep->latency_s / baseline->latency_s, false);
    }
    if (isnan(change->bandwidth.effect) && shows_bandwidth(sizes)) {
        change->bandwidth = movement_at_end(last, sweep->bytes_per_s / baseline->bytes_per_s, true);
    }
    if (is_movement(&change->latency)) {
        change->verdict =
            combine(change->verdict, change->latency.effect > 0 ? TIMES_SLOWER : TIMES_FASTER);
    }
    if (is_movement(&change->bandwidth)) {
        change->verdict =
            combine(change->verdict, change->bandwidth.effect < 0 ? TIMES_SLOWER : TIMES_FASTER);
    }
}

/* It must have a size that can be compared. */
static double largest_size_bytes(const Sweep *sweep)
{
    guint end = sweep->points->len;
    while (!is_comparable(&g_array_index(sweep->points, SweepPoint, end - 1))) {
        end--;
    }
    return g_array_index(sweep->points, SweepPoint, end - 1).size_bytes;
}

static bool has_failed(const Sweep *sweep)
{
    return sweep->failed_count > 0 || sweep->has_failed_test;
}

SweepChange sweep_compare(const Sweep *sweep, const Sweep *baseline)
{
    SweepChange change = {baseline, .latency = unknown, .bandwidth = unknown};
    g_autoptr(GArray) sizes = baseline != NULL ? shared_sizes(sweep, baseline) : NULL;
    if (sizes == NULL || sizes->len == 0) {
        return change;
    }
    change.ranges = find_ranges(sizes, &(Line){.intercept = 1});
    change.verdict = verdict_of(&change.ranges);
    double baseline_end_bytes = largest_size_bytes(baseline);
    bool is_short = baseline_end_bytes > size_at(sizes, sizes->len - 1)->size_bytes;
    bool is_baseline_short = baseline_end_bytes < largest_size_bytes(sweep);
    change.is_incomplete = is_short || has_failed(sweep);
    change.has_failed_baseline = has_failed(baseline);
    change.baseline_end_bytes = is_baseline_short ? baseline_end_bytes : 0;
    if (change.is_incomplete || change.has_failed_baseline || is_baseline_short) {
        change.verdict = combine(change.verdict, TIMES_INCONCLUSIVE);
    }
    drop_hiccups(sizes, &change.ranges);
    if (sizes->len >= SHARED_SIZES_MIN) {
        explain(sweep, sizes, &change);
    }

    /* A sick link may show only at the sizes that one of them never reached. */
    if ((is_short || is_baseline_short) && !is_movement(&change.bandwidth)) {
        change.bandwidth = unknown;
    }
    return change;
}

const char *movement_verdict(const Movement *movement)
{
    if (isnan(movement->effect)) {
        return NULL;
    }
    if (!is_movement(movement)) {
        return "same";
    }
    return movement->effect > 0 ? "higher" : "lower";
}
