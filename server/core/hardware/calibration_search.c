/* A compass search. The model takes a maximum, so it has kinks where a gradient would mislead. */
#include "calibration.h"

#include <math.h>

/* Errors count as squares below this, and beyond it only by size, so that a few cannot govern. */
#define SMOOTHING 0.03

/* Steps are factors, as logarithms. */
#define FIRST_STEP 0.7
#define STEP_SHRINK 0.4
#define SMALLEST_GAIN 1e-7

enum {
    STEP_SIZES = 9,
    ROUNDS_PER_STEP = 30,
};

Prediction knobs_predict(const Knobs *knobs, const Work *work)
{
    Rates rates = {.memory_bytes_per_s = knobs->values[KNOB_MEMORY + work->type],
                   .static_s = knobs->values[KNOB_STATIC],
                   .exposed_share = fmin(knobs->values[KNOB_EXPOSED], EXPOSED_SHARE_MAX)};
    if (work->type != PEAK_NONE) {
        rates.flop_per_s = knobs->values[KNOB_FLOP + work->type];
    } else {
        rates.link_bytes_per_s = knobs->values[KNOB_LINK + work->level];
        rates.hop_s = knobs->values[KNOB_HOP + work->level];
    }
    return prediction_of(work, &rates);
}

static double loss_of(const Knobs *knobs, const GArray *samples)
{
    double sum = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        double error = log(knobs_predict(knobs, &sample->work).time_s / sample->time_s);
        sum += sqrt(error * error + SMOOTHING * SMOOTHING);
    }
    return sum / samples->len;
}

static bool try_factor(Knobs *knobs, int knob, double factor, const GArray *samples, double *loss)
{
    Knobs tried = *knobs;
    tried.values[knob] *= factor;
    double tried_loss = loss_of(&tried, samples);
    if (!(tried_loss < *loss - SMALLEST_GAIN)) {
        return false;
    }
    *knobs = tried;
    *loss = tried_loss;
    return true;
}

double knobs_search(Knobs *knobs, const GArray *samples)
{
    double loss = loss_of(knobs, samples);
    for (int size = 0; size < STEP_SIZES; size++) {
        double factor = exp(FIRST_STEP * pow(STEP_SHRINK, size));
        bool has_moved = true;
        for (int round = 0; has_moved && round < ROUNDS_PER_STEP; round++) {
            has_moved = false;
            for (int knob = 0; knob < KNOB_COUNT; knob++) {
                has_moved |=
                    knobs->is_free[knob] && (try_factor(knobs, knob, factor, samples, &loss) ||
                                             try_factor(knobs, knob, 1 / factor, samples, &loss));
            }
        }
    }
    return loss;
}
