#include "workloads.h"

#include "comparisons.h"
#include "gemmwatch/error.h"
#include "predictions.h"
#include "store/devices.h"
#include "store/runs.h"
#include "store/suites.h"
#include "store/tuning.h"

#define TRACES "env.timer:profiler"

enum {
    RIVALLED_CASES_MAX = 200 /* a step's longest */
};

/* With nothing asked for, the newest run is seldom a workload, and the newest trace always is. */
static bool find_default(DbPool *pool, CompareRequest *request, GError **error)
{
    if (request->suite != NULL || request->candidate != NULL) {
        return true;
    }
    g_autoptr(Selector) traces = selector_parse(TRACES, NULL);
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(GArray) found =
        db != NULL ? runs_find(db, &(RunFilter){.selector = traces}, 1, error) : NULL;
    request->candidate = found != NULL && found->len > 0 ? TRACES : NULL;
    return found != NULL;
}

static bool find_definition(DbPool *pool, const CompareRequest *request, Suite **suite,
                            GError **error)
{
    if (request->suite == NULL || request->candidate != NULL) {
        return true;
    }
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && suites_find(db, request->suite, suite, error);
}

static GPtrArray *load_known(DbPool *pool, const Selector *selector, Device **profile,
                             GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    g_autoptr(GPtrArray) runs = db != NULL && db_begin_snapshot(db, error)
                                    ? predictions_load_runs(db, selector, error)
                                    : NULL;
    return runs != NULL && devices_find(db, ((const Run *)runs->pdata[0])->device, profile, error)
               ? g_steal_pointer(&runs)
               : NULL;
}

static Comparison *predict(DbPool *pool, const CompareRequest *request, const char *text,
                           GError **error)
{
    g_autoptr(Selector) selector = selector_parse(text, error);
    if (selector == NULL) {
        g_prefix_error(error, "runs: ");
        return NULL;
    }
    g_autoptr(Suite) suite = NULL;
    g_autoptr(Device) profile = NULL;
    g_autoptr(GPtrArray) runs = load_known(pool, selector, &profile, error);
    if (runs == NULL || !find_definition(pool, request, &suite, error)) {
        return NULL;
    }
    Measurements known = {.runs = runs, .selector = selector, .profile = profile};
    if (suite != NULL) {
        return workload_predict_suite(suite, &known, error);
    }
    g_autoptr(Comparison) source = comparisons_make_one_sided(pool, request, error);
    return source != NULL ? workload_predict_run(source, &known, error) : NULL;
}

/* Runs may give one device several names. */
static bool find_rivals(Db *db, const Comparison *comparison, SideKind kind, GError **error)
{
    const Side *side = &comparison->sides[kind];
    if (side_run(side) == NULL || side_run(side)->device == NULL) {
        return true;
    }
    g_auto(Fields) in_use = {0};
    g_autoptr(GPtrArray) profiles = devices_list(db, error);
    if (profiles == NULL || !devices_count_runs(db, &in_use, error)) {
        return false;
    }
    const Device *profile = devices_match(profiles, side_run(side)->device);
    g_autoptr(GPtrArray) cases =
        workload_rival_cases(comparison->workload, kind, RIVALLED_CASES_MAX);
    for (size_t i = 0; i < in_use.count && cases->len > 0; i++) {
        const char *name = in_use.items[i]->name;
        if (profile != NULL ? devices_match(profiles, name) != profile
                            : !g_str_equal(name, side_run(side)->device)) {
            continue;
        }
        TuningFilter filter = {.device = name, .case_limit = cases->len, .cases = cases};
        g_autoptr(GPtrArray) runs = tuning_find(db, &filter, &(int64_t){0}, error);
        if (runs == NULL) {
            return false;
        }
        workload_offer_rivals(comparison, kind, runs);
    }
    return true;
}

static Comparison *compute(DbPool *pool, const CompareRequest *request, const char *runs,
                           GError **error)
{
    if (runs != NULL) {
        return predict(pool, request, runs, error);
    }
    return request->baseline != NULL ? comparisons_make(pool, request, error)
                                     : comparisons_make_one_sided(pool, request, error);
}

Comparison *workloads_make(DbPool *pool, const CompareRequest *request, const char *runs,
                           GError **error)
{
    if (runs != NULL && request->baseline != NULL) {
        error_set(error, ERROR_INVALID_INPUT,
                  "give baseline or runs, not both: a prediction is set beside its own workload");
        return NULL;
    }
    CompareRequest asked = *request;
    g_autoptr(Comparison) comparison =
        find_default(pool, &asked, error) ? compute(pool, &asked, runs, error) : NULL;
    if (comparison == NULL || comparison->workload == NULL) {
        return g_steal_pointer(&comparison);
    }
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && find_rivals(db, comparison, BASELINE, error) &&
                   find_rivals(db, comparison, CANDIDATE, error)
               ? g_steal_pointer(&comparison)
               : NULL;
}
