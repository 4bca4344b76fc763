#include "calibrations.h"

#include "gemmwatch/calibration.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/devices.h"
#include "store/history.h"
#include "store/runs.h"

enum {
    RUNS_PER_NAME = 100
};

static bool add_runs(Db *db, const char *name, const Selector *selector, GPtrArray *runs,
                     GError **error)
{
    RunFilter filter = {.selector = selector, .device = name};
    g_autoptr(GArray) found = runs_find(db, &filter, RUNS_PER_NAME, error);
    for (guint i = 0; found != NULL && i < found->len; i++) {
        Run *run = g_array_index(found, RunListing, i).run;
        if (run->origin != ORIGIN_SIMULATED) {
            g_ptr_array_add(runs, run_ref(run));
        }
    }
    return found != NULL;
}

static bool fail_without_runs(const char *name, const Fields *in_use, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < in_use->count; i++) {
        g_ptr_array_add(names, in_use->items[i]->name);
    }
    g_autofree char *excerpt = text_excerpt(name);
    g_autofree char *list = text_list_join(names, ", ");
    return error_fail(error, ERROR_NOT_FOUND, "no such run was measured on \"%s\"; runs name %s",
                      excerpt, names->len > 0 ? list : "no device");
}

/* Runs may give one device several names. */
static bool find_runs(Db *db, const GPtrArray *devices, const Device *device,
                      const Selector *selector, GPtrArray *runs, GError **error)
{
    g_auto(Fields) in_use = {0};
    if (!devices_count_runs(db, &in_use, error)) {
        return false;
    }
    for (size_t i = 0; i < in_use.count; i++) {
        const char *name = in_use.items[i]->name;
        if (devices_match(devices, name) == device && !add_runs(db, name, selector, runs, error)) {
            return false;
        }
    }
    return runs->len > 0 || fail_without_runs(device->name, &in_use, error);
}

cJSON *calibrations_propose(Db *db, const char *name, const Selector *selector, GError **error)
{
    g_autoptr(GPtrArray) devices = devices_list(db, error);
    if (devices == NULL) {
        return NULL;
    }
    if (devices_match(devices, name) == NULL) {
        Device *unknown = device_new(name);
        device_assume_defaults(unknown);
        g_ptr_array_add(devices, unknown);
    }
    const Device *device = devices_match(devices, name);
    g_autoptr(GPtrArray) runs = run_list_new();
    g_autoptr(History) matrix = find_runs(db, devices, device, selector, runs, error)
                                    ? history_load(db, runs, NULL, error)
                                    : NULL;
    return matrix != NULL ? calibration_propose(device, matrix, error) : NULL;
}
