/* The parts of a calibration. */
#ifndef CORE_HARDWARE_CALIBRATION_H
#define CORE_HARDWARE_CALIBRATION_H

#include "gemmwatch/roofline.h"

typedef struct {
    const Case *subject;
    guint node_count;
    double time_s;
    Work work;
} Sample;

/* calibration_samples.c: a Sample for each case that the model covers. May add to the grid. */
GArray *calibration_samples(Device *device, History *matrix, GPtrArray *notes);

/* calibration_fit.c: each sets the figures that its kind of sample can show. `notes` may be NULL.
 */
void calibrate_gemms(Device *device, const GArray *samples, GPtrArray *notes);
void calibrate_links(Device *device, const GArray *samples, GPtrArray *notes);

/* The rates that are fitted, as positions in one array, so that one search serves them all. */
enum {
    KNOB_FLOP = 0,
    KNOB_LINK = KNOB_FLOP + PEAK_TYPE_COUNT,
    KNOB_HOP = KNOB_LINK + LEVEL_KIND_COUNT,
    KNOB_MEMORY = KNOB_HOP + LEVEL_KIND_COUNT, /* by type; PEAK_NONE is for collectives */
    KNOB_STATIC = KNOB_MEMORY + PEAK_TYPE_COUNT + 1,
    KNOB_EXPOSED,
    KNOB_COUNT,
};

typedef struct {
    double values[KNOB_COUNT];
    bool is_free[KNOB_COUNT];
} Knobs;

/* An overlap of nothing at all is not a figure that a profile can hold. */
#define EXPOSED_SHARE_MAX 0.99

/* calibration_search.c */
Prediction knobs_predict(const Knobs *knobs, const Work *work);

/* Moves the free knobs to where the samples' relative errors are least, and gives their mean. */
double knobs_search(Knobs *knobs, const GArray *samples);

#endif
