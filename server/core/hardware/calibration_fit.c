/* Fits rates to samples, keeps those that the samples do show, and writes them into a profile. */
#include "calibration.h"

#include "gemmwatch/text.h"

#include <math.h>

/* A figure is shown by this many cases in which it makes up this much of the time. */
#define SHOWING_SHARE 0.1
enum {
    SHOWING_CASES = 3
};

#define CLEARLY_LESS_LOSS 0.97

static const Sample *sample_at(const GArray *samples, guint position)
{
    return &g_array_index(samples, Sample, position);
}

static int rate_knob(const Work *work)
{
    return work->type != PEAK_NONE ? KNOB_FLOP + (int)work->type : KNOB_LINK + (int)work->level;
}

/* The highest rates that any sample reached, and the shortest time. */
static Knobs best_seen(const GArray *samples)
{
    Knobs best = {.values[KNOB_STATIC] = INFINITY};
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = sample_at(samples, i);
        const Work *work = &sample->work;
        double amount =
            work->type != PEAK_NONE ? work->flop : work->ring.link_bytes / work->link_share;
        double *rate = &best.values[rate_knob(work)];
        *rate = fmax(*rate, amount / sample->time_s);
        double *memory_rate = &best.values[KNOB_MEMORY + work->type];
        *memory_rate = fmax(*memory_rate, work->memory_bytes / sample->time_s);
        best.values[KNOB_STATIC] = fmin(best.values[KNOB_STATIC], sample->time_s);
        best.is_free[rate_knob(work)] = true;
    }
    return best;
}

/* Whether the knob governs enough samples for its fitted value to mean something. */
static bool is_shown(const Knobs *knobs, int knob, const GArray *samples, double prior_static_s)
{
    guint count = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = sample_at(samples, i);
        Prediction prediction = knobs_predict(knobs, &sample->work);
        double part_s = 0;
        if (knob == KNOB_STATIC) {
            part_s = fmax(prediction.static_s, prior_static_s);
        } else if (prediction.bound == BOUND_MEMORY) {
            part_s = knob == KNOB_MEMORY + (int)sample->work.type ? prediction.memory_s : 0;
        } else if (knob == rate_knob(&sample->work)) {
            part_s = prediction.compute_s + prediction.link_s;
        }
        count += part_s >= SHOWING_SHARE * sample->time_s;
    }
    return count >= SHOWING_CASES;
}

/* A knob that nothing shows goes back to its prior value, if it has one, and the rest make up. */
static void keep_what_is_shown(Knobs *knobs, const Knobs *prior, const GArray *samples)
{
    Knobs fitted = *knobs;
    for (int knob = 0; knob < KNOB_COUNT; knob++) {
        bool is_hop = knob >= KNOB_HOP && knob < KNOB_MEMORY;
        if (fitted.is_free[knob] && !is_hop &&
            !is_shown(&fitted, knob, samples, prior->values[KNOB_STATIC])) {
            knobs->is_free[knob] = false;
            knobs->values[knob] =
                isnan(prior->values[knob]) ? fitted.values[knob] : prior->values[knob];
        }
    }
    knobs_search(knobs, samples);
}

/* Where nobody has confirmed a peak, the best that was seen stands in for it. */
static Quantity efficiency_against(Quantity *peak, Dimension dimension, double attained,
                                   double best)
{
    double highest = fmax(attained, best);
    if (peak->unit == NULL || (!quantity_is_confirmed(peak) && quantity_value(peak) < highest)) {
        *peak = quantity_of(highest, dimension, QUANTITY_CALIBRATED);
    }
    return quantity_of(fmin(attained / quantity_value(peak), EFFICIENCY_MAX), DIMENSION_FRACTION,
                       QUANTITY_CALIBRATED);
}

/* A peak that is missing, and that the cases do not show, is at least what they reached. */
static void assume_if_missing(Quantity *peak, Quantity *efficiency, Dimension dimension,
                              double best)
{
    if (peak->unit == NULL && best > 0) {
        *peak = quantity_of(best, dimension, QUANTITY_ASSUMED);
        *efficiency = quantity_of(1, DIMENSION_FRACTION, QUANTITY_ASSUMED);
    }
}

static void write_static_cost(Device *device, CostKind kind, const Knobs *knobs, GPtrArray *notes)
{
    if (knobs->is_free[KNOB_STATIC]) {
        double rounded_s = round(knobs->values[KNOB_STATIC] * 1e9) / 1e9;
        device->static_costs[kind] = quantity_of(rounded_s, DIMENSION_TIME, QUANTITY_CALIBRATED);
    } else {
        text_list_add(notes, "no case is small enough to show the static cost of %s work",
                      cost_kind_names[kind]);
    }
}

static void write_compute(Device *device, const Knobs *knobs, const Knobs *best, GPtrArray *notes)
{
    for (int type = 0; type < PEAK_TYPE_COUNT; type++) {
        int knob = KNOB_FLOP + type;
        if (knobs->is_free[knob]) {
            device->type_efficiencies[type] =
                efficiency_against(&device->matrix_peaks[type], DIMENSION_OP_RATE,
                                   knobs->values[knob], best->values[knob]);
        } else if (best->is_free[knob]) {
            text_list_add(notes, "too few %s cases are bound by compute to show its efficiency",
                          peak_type_names[type]);
            assume_if_missing(&device->matrix_peaks[type], &device->type_efficiencies[type],
                              DIMENSION_OP_RATE, best->values[knob]);
        }
    }

    /* The one figure that msmodeling has, and that types with no results go by. */
    static const PeakType preferred[] = {PEAK_BF16, PEAK_FP16, PEAK_FP8,  PEAK_INT8,
                                         PEAK_TF32, PEAK_FP32, PEAK_FP64, PEAK_FP4};
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++) {
        if (knobs->is_free[KNOB_FLOP + preferred[i]]) {
            device->compute_efficiency = device->type_efficiencies[preferred[i]];
            return;
        }
    }
}

static Knobs prior_knobs(const Device *device, CostKind kind)
{
    Knobs prior = {0};
    for (PeakType type = 0; type < PEAK_NONE; type++) {
        prior.values[KNOB_FLOP + type] = quantity_value(&device->matrix_peaks[type]) *
                                         quantity_value(device_compute_efficiency(device, type));
    }
    for (int level = 0; level < LEVEL_KIND_COUNT; level++) {
        prior.values[KNOB_LINK + level] = quantity_value(&device->grid[level].bandwidth) *
                                          quantity_value(&device->grid[level].efficiency);
        prior.values[KNOB_HOP + level] = quantity_value(&device->grid[level].latency);
    }
    for (PeakType type = 0; type <= PEAK_NONE; type++) {
        double rate = quantity_value(&device->memory_bandwidth) *
                      quantity_value(device_memory_efficiency(device, type));
        prior.values[KNOB_MEMORY + type] = isnan(rate) ? INFINITY : rate;
    }
    prior.values[KNOB_STATIC] = quantity_value(&device->static_costs[kind]);
    return prior;
}

/* A spare knob will always explain some noise, so memory must explain clearly more than that. */
static void drop_needless_memory(Knobs *knobs, const Knobs *prior, const GArray *samples)
{
    double loss = knobs_search(knobs, samples);
    for (int knob = KNOB_MEMORY; knob < KNOB_STATIC; knob++) {
        Knobs without = *knobs;
        without.is_free[knob] = false;
        without.values[knob] = INFINITY;
        double loss_without = knobs->is_free[knob] ? knobs_search(&without, samples) : INFINITY;
        if (loss > CLEARLY_LESS_LOSS * loss_without) {
            *knobs = without;
            loss = loss_without;
        }
    }
    for (int knob = KNOB_MEMORY; knob < KNOB_STATIC; knob++) {
        knobs->values[knob] = knobs->is_free[knob] ? knobs->values[knob] : prior->values[knob];
    }
}

/* Converting a type can slow its reading. The fastest type shows what the memory itself can do. */
static void write_memory(Device *device, const Knobs *knobs, const Knobs *best, GPtrArray *notes)
{
    double fastest = 0;
    double highest_seen = 0;
    for (int knob = KNOB_MEMORY; knob < KNOB_STATIC; knob++) {
        fastest = knobs->is_free[knob] ? fmax(fastest, knobs->values[knob]) : fastest;
        highest_seen = fmax(highest_seen, best->values[knob]);
    }
    if (fastest == 0) {
        text_list_add(notes, "too few cases are bound by memory to show its efficiency; measure "
                             "some with m=1");
        return;
    }
    device->memory_efficiency =
        efficiency_against(&device->memory_bandwidth, DIMENSION_BYTE_RATE, fastest, highest_seen);
    for (int type = 0; type < PEAK_TYPE_COUNT; type++) {
        if (knobs->is_free[KNOB_MEMORY + type]) {
            device->type_memory_efficiencies[type] = quantity_of(
                fmin(knobs->values[KNOB_MEMORY + type] / quantity_value(&device->memory_bandwidth),
                     EFFICIENCY_MAX),
                DIMENSION_FRACTION, QUANTITY_CALIBRATED);
        }
    }
}

/* A CPU packs its operands and then multiplies them, where a GPU does both at once. */
static void fit_overlap(Device *device, Knobs *knobs, const GArray *samples)
{
    bool shows_memory = false;
    for (int knob = KNOB_MEMORY; knob < KNOB_STATIC; knob++) {
        shows_memory = shows_memory || knobs->is_free[knob];
    }
    Knobs partial = *knobs;
    partial.values[KNOB_EXPOSED] = 0.5;
    partial.is_free[KNOB_EXPOSED] = true;
    device->overlap = (Quantity){0};
    if (shows_memory &&
        knobs_search(&partial, samples) < CLEARLY_LESS_LOSS * knobs_search(knobs, samples)) {
        *knobs = partial;
        device->overlap = quantity_of(1 - fmin(partial.values[KNOB_EXPOSED], EXPOSED_SHARE_MAX),
                                      DIMENSION_FRACTION, QUANTITY_CALIBRATED);
    }
}

void calibrate_gemms(Device *device, const GArray *samples, GPtrArray *notes)
{
    Knobs prior = prior_knobs(device, COST_MATRIX);
    Knobs best = best_seen(samples);
    Knobs knobs = best;
    knobs.values[KNOB_STATIC] /= 4;
    knobs.is_free[KNOB_STATIC] = true;
    for (int type = 0; type < PEAK_TYPE_COUNT; type++) {
        knobs.is_free[KNOB_MEMORY + type] = best.is_free[KNOB_FLOP + type];
    }
    drop_needless_memory(&knobs, &prior, samples);
    keep_what_is_shown(&knobs, &prior, samples);
    fit_overlap(device, &knobs, samples);

    write_compute(device, &knobs, &best, notes);
    write_static_cost(device, COST_MATRIX, &knobs, notes);
    write_memory(device, &knobs, &best, notes);
}

/* With one number of ranks, hops and the static cost are one constant that cannot be split. */
static bool has_several_rank_counts(const GArray *samples, LevelKind level)
{
    double first = NAN;
    for (guint i = 0; i < samples->len; i++) {
        double ranks = fields_number(&sample_at(samples, i)->subject->params, "ranks");
        if (sample_at(samples, i)->work.level == level && !isnan(ranks)) {
            if (!isnan(first) && ranks != first) {
                return true;
            }
            first = ranks;
        }
    }
    return false;
}

static void write_level(GridLevel *level, LevelKind kind, const Knobs *knobs, const Knobs *best,
                        GPtrArray *notes)
{
    int knob = KNOB_LINK + (int)kind;
    if (knobs->is_free[knob]) {
        level->efficiency = efficiency_against(&level->bandwidth, DIMENSION_LINK_RATE,
                                               knobs->values[knob], best->values[knob]);
    } else {
        text_list_add(notes, "too few sizes are large enough to show the bandwidth between %s",
                      level_kind_names[kind]);
        assume_if_missing(&level->bandwidth, &level->efficiency, DIMENSION_LINK_RATE,
                          best->values[knob]);
    }
    if (knobs->is_free[KNOB_HOP + kind]) {
        level->latency =
            quantity_of(knobs->values[KNOB_HOP + kind], DIMENSION_TIME, QUANTITY_CALIBRATED);
    } else {
        text_list_add(notes,
                      "the latency between %s is unchanged: it takes two numbers of ranks "
                      "to tell it from the static cost",
                      level_kind_names[kind]);
    }
}

void calibrate_links(Device *device, const GArray *samples, GPtrArray *notes)
{
    Knobs prior = prior_knobs(device, COST_COMMUNICATION);
    Knobs best = best_seen(samples);
    Knobs knobs = best;
    knobs.values[KNOB_MEMORY + PEAK_NONE] = prior.values[KNOB_MEMORY + PEAK_NONE];
    knobs.values[KNOB_STATIC] /= 2;
    knobs.is_free[KNOB_STATIC] = true;
    for (LevelKind level = 0; level < LEVEL_NONE; level++) {
        int hop = KNOB_HOP + (int)level;
        knobs.is_free[hop] = has_several_rank_counts(samples, level);
        knobs.values[hop] = knobs.is_free[hop] ? knobs.values[KNOB_STATIC] / 2 : prior.values[hop];
    }
    knobs_search(&knobs, samples);
    keep_what_is_shown(&knobs, &prior, samples);

    write_static_cost(device, COST_COMMUNICATION, &knobs, notes);
    for (LevelKind level = 0; level < LEVEL_NONE; level++) {
        if (best.is_free[KNOB_LINK + level]) {
            write_level(&device->grid[level], level, &knobs, &best, notes);
        }
    }
}
