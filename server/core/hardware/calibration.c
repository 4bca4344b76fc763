/* A calibration, and its error on cases that it has not seen. */
#include "gemmwatch/calibration.h"

#include "calibration.h"
#include "gemmwatch/error.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

#define POOR_ERROR 0.25

enum {
    FOLDS = 5,
    SAMPLES_FITTED_MAX = 2000,
};

typedef struct {
    const char *name;
    bool (*takes)(const Case *subject);
    void (*calibrate)(Device *device, const GArray *samples, GPtrArray *notes);
} Stage;

/* GEMMs come first, since collectives depend on the memory's rate. */
static const Stage stages[] = {
    {"gemm", case_is_gemm, calibrate_gemms},
    {"collective", case_is_collective, calibrate_links},
};

/* The passes and types of one shape, or the ops of one size, would give each other away. */
static double size_of(const Sample *sample)
{
    return sample->work.flop > 0 ? sample->work.flop
                                 : fields_number(&sample->subject->params, "bytes");
}

static int by_size(gconstpointer left, gconstpointer right)
{
    return (size_of(left) > size_of(right)) - (size_of(left) < size_of(right));
}

/* Smallest first, and thinned evenly where there are very many. */
static GArray *samples_of(const GArray *all, const Stage *stage)
{
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (guint i = 0; i < all->len; i++) {
        if (stage->takes(g_array_index(all, Sample, i).subject)) {
            g_array_append_val(own, g_array_index(all, Sample, i));
        }
    }
    g_array_sort(own, by_size);
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Sample));
    guint count = MIN(own->len, SAMPLES_FITTED_MAX);
    for (guint i = 0; i < count; i++) {
        g_array_append_val(kept, g_array_index(own, Sample, (guint64)i * own->len / count));
    }
    return kept;
}

/* Numbers the sizes from 0, and gives how many there are. */
static guint number_sizes(const GArray *samples, guint *numbers)
{
    guint count = 0;
    for (guint i = 0; i < samples->len; i++) {
        count += i == 0 || by_size(&g_array_index(samples, Sample, i - 1),
                                   &g_array_index(samples, Sample, i)) != 0;
        numbers[i] = count - 1;
    }
    return count;
}

static double error_of(const Device *device, const Sample *sample)
{
    Prediction prediction = {0};
    return device_predict(device, sample->subject, sample->node_count, &prediction, NULL)
               ? fabs(prediction.time_s / sample->time_s - 1)
               : NAN;
}

/* Every case is predicted by a profile that was fitted without any case of its size. */
static double *left_out_errors(const Device *start, const Stage *stage, const GArray *samples,
                               const guint *numbers)
{
    double *errors = g_new0(double, samples->len);
    for (guint fold = 0; fold < FOLDS; fold++) {
        g_autoptr(GArray) training = g_array_new(FALSE, FALSE, sizeof(Sample));
        for (guint i = 0; i < samples->len; i++) {
            if (numbers[i] % FOLDS != fold) {
                g_array_append_val(training, g_array_index(samples, Sample, i));
            }
        }
        g_autoptr(Device) fitted = device_copy(start);
        stage->calibrate(fitted, training, NULL);
        for (guint i = 0; i < samples->len; i++) {
            if (numbers[i] % FOLDS == fold) {
                errors[i] = error_of(fitted, &g_array_index(samples, Sample, i));
            }
        }
    }
    return errors;
}

static void run_stage(const Stage *stage, const Device *prior, Device *device, const GArray *all,
                      cJSON *list, GPtrArray *notes)
{
    g_autoptr(GArray) samples = samples_of(all, stage);
    g_autofree guint *numbers = g_new0(guint, samples->len);
    guint size_count = number_sizes(samples, numbers);
    if (size_count < FOLDS) {
        text_list_add(size_count > 0 ? notes : NULL,
                      "%s results are not fitted: they have %u size%s, and it takes %d",
                      stage->name, size_count, text_plural(size_count), FOLDS);
        return;
    }
    g_autofree double *before = g_new(double, samples->len);
    for (guint i = 0; i < samples->len; i++) {
        before[i] = error_of(prior, &g_array_index(samples, Sample, i));
    }
    g_autofree double *errors = left_out_errors(device, stage, samples, numbers);
    size_t count = stats_keep_present(errors, samples->len);
    stage->calibrate(device, samples, notes);
    if (stats_median(errors, count) > POOR_ERROR) {
        text_list_add(notes,
                      "the %s fit is poor: the device may have been busy, or the runs may mix "
                      "implementations",
                      stage->name);
    }

    cJSON *json = json_append_object(list);
    cJSON_AddStringToObject(json, "work", stage->name);
    json_add_number(json, "case_count", samples->len);
    json_add_number(json, "median_error_before",
                    stats_median(before, stats_keep_present(before, samples->len)));
    json_add_number(json, "median_error", stats_median(errors, count));
    json_add_number(json, "worst_error", stats_quantile(errors, count, 1));
}

static void add_changes(cJSON *parent, const Device *prior, const Device *device)
{
    cJSON *list = cJSON_AddArrayToObject(parent, "changes");
    g_autoptr(GArray) old_figures = device_figures(prior);
    g_autoptr(GArray) figures = device_figures(device);
    for (guint i = 0; i < figures->len; i++) {
        const Quantity *old = g_array_index(old_figures, DeviceFigure, i).quantity;
        const DeviceFigure *figure = &g_array_index(figures, DeviceFigure, i);
        g_autofree char *before = quantity_describe(old);
        g_autofree char *after = quantity_describe(figure->quantity);
        if (!g_str_equal(before, after) || old->status != figure->quantity->status) {
            cJSON *json = json_append_object(list);
            cJSON_AddStringToObject(json, "figure", figure->title);
            json_add_text_or_null(json, "before", old->unit != NULL ? before : NULL);
            cJSON_AddStringToObject(json, "after", after);
            cJSON_AddStringToObject(json, "status",
                                    quantity_status_names[figure->quantity->status]);
        }
    }
}

/* A level was added for the collectives' sake, and they turned out to be too few. */
static void drop_unfitted_levels(Device *device, const Device *prior)
{
    for (int kind = 0; kind < LEVEL_KIND_COUNT; kind++) {
        if (device->grid[kind].bandwidth.unit == NULL) {
            device->grid[kind] = prior->grid[kind];
        }
    }
}

cJSON *calibration_propose(const Device *prior, History *matrix, GError **error)
{
    g_autoptr(Device) device = device_copy(prior);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) samples = calibration_samples(device, matrix, notes);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_number(json, "run_count", matrix->runs->len);
    cJSON *errors = cJSON_AddArrayToObject(json, "errors");
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        run_stage(&stages[i], prior, device, samples, errors, notes);
    }
    if (errors->child == NULL) {
        g_autofree char *reasons = text_list_join(notes, "; ");
        error_set(error, ERROR_INVALID_INPUT, "there is too little to calibrate from: %s",
                  notes->len > 0 ? reasons : "the runs have no usable GEMM or collective");
        return NULL;
    }
    drop_unfitted_levels(device, prior);
    device->is_built_in = false;
    add_changes(json, prior, device);
    json_add_text_list(json, "notes", notes);
    cJSON_AddItemToObject(json, "profile", device_to_json(device));
    return g_steal_pointer(&json);
}
