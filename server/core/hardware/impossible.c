/*
 * Times that no device could have achieved. A wrong accusation would drop a true result, so only
 * confirmed figures count, and every doubt goes in the result's favour.
 */
#include "gemmwatch/roofline.h"

#include "gemmwatch/text.h"

#include <math.h>

/* Clocks can run above those that a peak is quoted for. */
#define PEAK_ALLOWANCE 1.15

/* Twice the largest last-level cache among the built-in devices. */
#define CACHE_ALLOWANCE_BYTES (512.0 * 1024 * 1024)

/* Over twenty times the fastest built-in link, and beyond any built-in memory. */
#define ANY_LINK_BYTES_PER_S 20e12

typedef struct {
    double time_s;
    Bound bound;
    double limit_per_s;
} Limit;

static double confirmed_value(const Quantity *quantity)
{
    return quantity_is_confirmed(quantity) ? quantity_value(quantity) : NAN;
}

/* Libraries run fp32 on 16-bit or tf32 units when allowed to, and still call it fp32. */
static double highest_rate(const Device *device, PeakType type)
{
    double peak = confirmed_value(&device->matrix_peaks[type]);
    if (type == PEAK_FP32 && !isnan(peak)) {
        double tf32 = quantity_value(&device->matrix_peaks[PEAK_TF32]);
        return fmax(peak, isnan(tf32) ? quantity_value(&device->matrix_peaks[PEAK_BF16]) : tf32);
    }
    return peak;
}

static Limit arithmetic_limit(const Device *device, const LeastWork *least)
{
    double peak = highest_rate(device, least->type);
    double bandwidth = confirmed_value(&device->memory_bandwidth);
    double compute_s = fmax(0, least->flop / (peak * PEAK_ALLOWANCE));
    double memory_s = (least->memory_bytes / PEAK_ALLOWANCE - CACHE_ALLOWANCE_BYTES) / bandwidth;
    return memory_s > compute_s ? (Limit){memory_s, BOUND_MEMORY, bandwidth}
                                : (Limit){compute_s, BOUND_COMPUTE, peak};
}

/* Ranks may lie anywhere, and a device can use all of its links at once. */
static double all_links_bytes_per_s(const Device *device)
{
    if (device == NULL || !quantity_is_confirmed(&device->grid[LEVEL_CARDS].bandwidth)) {
        return NAN;
    }
    double sum = 0;
    for (int kind = 0; kind < LEVEL_KIND_COUNT; kind++) {
        sum += device->grid[kind].size > 0 ? quantity_value(&device->grid[kind].bandwidth) : 0;
    }
    return sum;
}

static Limit limit_of(const Device *device, const Case *subject)
{
    /* Another clock, such as the host's time to launch, need not cover the work. */
    if (!g_str_equal(subject->metric, METRIC_TIME) ||
        (device == NULL && case_family(subject)->bus_bytes == NULL)) {
        return (Limit){0};
    }
    LeastWork least = case_least_work(subject);
    if (least.link_bytes > 0) {
        double link = all_links_bytes_per_s(device);
        double most_per_s = isnan(link) ? ANY_LINK_BYTES_PER_S : link * PEAK_ALLOWANCE;
        return (Limit){least.link_bytes / most_per_s, BOUND_LINK, link};
    }
    return device != NULL && least.type != PEAK_NONE ? arithmetic_limit(device, &least)
                                                     : (Limit){0};
}

/* The operations or bytes by which the case's rate is reported. */
static double amount_of(const Case *subject, Bound bound)
{
    if (bound == BOUND_LINK) {
        return fmax(case_bus_bytes(subject), case_least_work(subject).link_bytes);
    }
    Work work = {0};
    case_work(subject, &work, NULL);
    return bound == BOUND_COMPUTE ? work.flop : work.memory_bytes;
}

double least_possible_time_s(const Device *device, const Case *subject)
{
    return limit_of(device, subject).time_s;
}

char *time_why_impossible(const Device *device, const Case *subject, double time_s)
{
    Limit limit = limit_of(device, subject);
    if (!(time_s < limit.time_s)) {
        return NULL;
    }
    double rate = amount_of(subject, limit.bound) / time_s;
    if (device == NULL || isnan(limit.limit_per_s)) {
        return g_strdup_printf("%.0f GB/s is impossible for any link", rate / 1e9);
    }
    if (limit.bound == BOUND_COMPUTE) {
        return g_strdup_printf("%.5g TFLOPS is impossible on %s, whose peak is %.5g", rate / 1e12,
                               device->name, limit.limit_per_s / 1e12);
    }
    return g_strdup_printf("%.0f GB/s is impossible for the %s of %s, which carries %.0f GB/s%s",
                           rate / 1e9, bound_names[limit.bound], device->name,
                           limit.limit_per_s / 1e9, limit.bound == BOUND_LINK ? " each way" : "");
}

char *result_why_impossible(const Device *device, const Result *result)
{
    bool is_usable = result->check != CHECK_FAILED && result->check != CHECK_SKIPPED;
    return is_usable && result_is_time(result)
               ? time_why_impossible(device, &result->subject, result_value(result))
               : NULL;
}

void run_warn_of_impossible(const Device *device, const Run *run, GPtrArray *warnings)
{
    g_autofree char *last = NULL;
    const Result *example = NULL;
    size_t count = 0;
    for (guint i = 0; i < run->results->len; i++) {
        g_autofree char *why = result_why_impossible(device, run->results->pdata[i]);
        if (why != NULL) {
            text_replace(&last, why);
            example = run->results->pdata[i];
            count++;
        }
    }
    if (example != NULL) {
        g_autofree char *description = case_describe(&example->subject);
        text_list_add(warnings,
                      "%zu impossible result%s kept, but left out of baselines, fits and wins; "
                      "in %s, %s",
                      count, text_plural(count), description, last);
    }
}

void history_drop_impossible(const Device *device, History *history)
{
    for (guint i = 0; device != NULL && i < history->series->len; i++) {
        Series *series = history->series->pdata[i];
        double least_s =
            series_is_time(series) ? least_possible_time_s(device, &series->subject) : 0;
        for (guint run = 0; least_s > 0 && run < history->runs->len; run++) {
            series->values[run] = series->values[run] < least_s ? NAN : series->values[run];
        }
    }
}
