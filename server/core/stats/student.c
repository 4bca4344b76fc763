/* The two parts of a t test on a trimmed mean (Tukey and McLaughlin, 1963). */
#include "gemmwatch/stats.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

enum {
    HALVINGS = 50
};

double stats_trimmed_mean(const double *values, size_t count, size_t trimmed, double *error)
{
    *error = NAN;
    if (count <= 2 * trimmed) {
        return NAN;
    }
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    stats_sort(sorted, count);
    Mean middle = {0};
    Mean clamped = {0};
    for (size_t i = 0; i < count; i++) {
        size_t nearest = CLAMP(i, trimmed, count - trimmed - 1);
        sorted[i] = sorted[nearest];
        mean_add(&middle, nearest == i ? sorted[i] : NAN);
        mean_add(&clamped, sorted[i]);
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += pow(sorted[i] - mean_value(&clamped), 2);
    }
    *error = middle.count > 1 ? sqrt(squares / (double)(middle.count * (middle.count - 1))) : NAN;
    return mean_value(&middle);
}

/* The chance that |t| is below sqrt(freedom) * tan(angle), which is a finite series. */
static double central_share(double angle, size_t freedom)
{
    bool is_odd = freedom % 2 == 1;
    double term = is_odd ? cos(angle) : 1;
    double sum = 0;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= pow(cos(angle), 2) * (double)(power + 1) / (double)(power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double stats_t_quantile(double tail, size_t freedom)
{
    double low = 0;
    double high = G_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(central_share(middle, freedom) < 1 - 2 * tail ? &low : &high) = middle;
    }
    return freedom > 0 ? sqrt((double)freedom) * tan(low) : NAN;
}
