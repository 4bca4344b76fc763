#include "points.h"

#include "../stats/segments.h"
#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"

#include <math.h>

Points points_of(const Series *series, guint run_count, const bool *is_used)
{
    Points points = {series, g_new(double, run_count + 1), g_new(guint, run_count + 1), 0, 0};
    for (guint run = 0; run < run_count; run++) {
        if (series->values[run] > 0 && (is_used == NULL || is_used[run])) {
            points.scores[points.count] = score_of(series->values[run], series->higher_is_better);
            points.positions[points.count++] = run;
        }
    }
    points.scale = scale_from_neighbours(points.scores, points.count);
    return points;
}

void points_clear(Points *points)
{
    g_free(points->scores);
    g_free(points->positions);
}

guint points_before(const Points *points, guint position)
{
    guint count = 0;
    while (count < points->count && points->positions[count] < position) {
        count++;
    }
    return count;
}

double points_level(const Points *points, guint start, guint end)
{
    return start < end ? stats_median(points->scores + start, end - start) : NAN;
}

Fit points_fit(const Points *points, guint start, guint end, bool is_ramp)
{
    double mean = 0;
    for (guint i = start; i < end; i++) {
        mean += points->scores[i] / (end - start);
    }
    Fit best = {start + 1, 0};
    for (guint cut = start + 1; cut < end; cut++) {
        double sum = 0;
        double squares = 0;
        double product = 0;
        for (guint i = cut; i < end; i++) {
            double shape = is_ramp ? i - cut + 1 : 1;
            sum += shape;
            squares += shape * shape;
            product += shape * (points->scores[i] - mean) / points->scale;
        }
        double gain = product * fabs(product) / (squares - sum * sum / (end - start));
        if (gain > best.gain) {
            best = (Fit){cut, gain};
        }
    }
    return best;
}
