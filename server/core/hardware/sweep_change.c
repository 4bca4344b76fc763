/*
 * Whether latency or bandwidth moved between two sweeps. The two fits are not subtracted, since
 * each misses its points by more than most changes. Instead each size's ratio of times is explained
 * by one factor on the baseline's latency and another on the rest, and the misses cancel.
 */
#include "gemmwatch/sweep.h"

#include <math.h>

#define SMALLEST_MOVEMENT 0.05
#define STANDARD_ERRORS 3

enum {
    SHARED_SIZES_MIN = 4
};

/* How many parameters one of them leaves unstated, or -1 if they disagree. */
static int difference(const Case *left, const Case *right)
{
    int unstated = 0;
    const Case *both[] = {left, right};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side]->params.count; i++) {
            const Field *field = &both[side]->params.items[i];
            const char *other = case_param_or_default(both[!side], field->name);
            if (other != NULL && !g_str_equal(other, field->text)) {
                return -1;
            }
            unstated += other == NULL;
        }
    }
    return g_str_equal(left->op, right->op) ? unstated : -1;
}

static const Sweep *only_closest(const Sweep *sweep, const GPtrArray *others)
{
    const Sweep *closest = NULL;
    int least = G_MAXINT;
    for (guint i = 0; i < others->len; i++) {
        const Sweep *other = others->pdata[i];
        int unstated = difference(&sweep->subject, &other->subject);
        int distance = 2 * unstated + (g_strcmp0(sweep->config, other->config) != 0);
        if (unstated >= 0 && distance <= least) {
            closest = distance < least ? other : NULL;
            least = distance;
        }
    }
    return closest;
}

/* For each size that both fitted, x is the share of the baseline's time that is not latency. */
static GArray *shared_ratios(const Sweep *sweep, const Sweep *baseline)
{
    GArray *ratios = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0, j = 0; i < sweep->points->len && j < baseline->points->len;) {
        const SweepPoint *after = &g_array_index(sweep->points, SweepPoint, i);
        const SweepPoint *before = &g_array_index(baseline->points, SweepPoint, j);
        if (after->size_bytes == before->size_bytes && after->flag == FLAG_NONE &&
            before->flag == FLAG_NONE) {
            Point ratio = {1 - baseline->latency_s / before->time_s,
                           after->time_s / before->time_s};
            g_array_append_val(ratios, ratio);
        }
        i += after->size_bytes <= before->size_bytes;
        j += before->size_bytes <= after->size_bytes;
    }
    return ratios;
}

/* The factor on the time where its share is `x`, with the least that stands out from the scatter.
 */
static Movement movement_at(const GArray *ratios, double x)
{
    const Point *points = (const Point *)ratios->data;
    double count = ratios->len;
    Segments fit = segments_fit_ordinary(points, ratios->len);
    double mean_x = 0;
    for (guint i = 0; i < ratios->len; i++) {
        mean_x += points[i].x / count;
    }
    double spread = 0;
    double squares = 0;
    for (guint i = 0; i < ratios->len; i++) {
        spread += pow(points[i].x - mean_x, 2);
        squares += pow(points[i].y - segments_at(&fit, points[i].x), 2);
    }
    double error = sqrt(squares / (count - 2) * (1 / count + pow(x - mean_x, 2) / spread));
    return (Movement){segments_at(&fit, x) - 1, fmax(SMALLEST_MOVEMENT, STANDARD_ERRORS * error)};
}

SweepChange sweep_compare(const Sweep *sweep, const GPtrArray *baselines)
{
    const Sweep *baseline = only_closest(sweep, baselines);
    SweepChange change = {baseline, {NAN, NAN}, {NAN, NAN}};
    if (baseline == NULL) {
        return change;
    }
    g_autoptr(GArray) ratios = shared_ratios(sweep, baseline);
    if (ratios->len < SHARED_SIZES_MIN || isnan(baseline->latency_s)) {
        return change;
    }
    change.latency = movement_at(ratios, 0);
    Movement transfer = movement_at(ratios, 1);
    double factor = 1 + transfer.effect;
    if (factor > 0 && !isnan(baseline->bytes_per_s + sweep->bytes_per_s)) {
        change.bandwidth =
            (Movement){1 / factor - 1, fmax(SMALLEST_MOVEMENT, transfer.smallest_change / factor)};
    }
    return change;
}

const char *movement_verdict(const Movement *movement)
{
    if (isnan(movement->effect)) {
        return NULL;
    }
    if (fabs(movement->effect) <= movement->smallest_change) {
        return "same";
    }
    return movement->effect > 0 ? "higher" : "lower";
}
