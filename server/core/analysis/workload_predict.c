/* A workload's step on a device that has not run all of it. The run that this makes is never kept.
 */
#include "gemmwatch/workload_view.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "stages.h"

#include <math.h>

typedef struct {
    const Measurements *known;
    GPtrArray *figures;
    CaseIndex *index;
    Predictor *predictor;
    Run *run;
    GHashTable *estimates; /* Estimate *, for each Result * that was predicted */
} Filling;

static void estimate_free(gpointer estimate)
{
    estimate_clear(estimate);
    g_free(estimate);
}

static void filling_clear(Filling *filling)
{
    g_ptr_array_unref(filling->figures);
    case_index_free(filling->index);
    g_hash_table_unref(filling->estimates);
    predictor_free(filling->predictor);
    run_unref(filling->run);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filling, filling_clear)

static Filling filling_new(const Measurements *known)
{
    const Run *newest = known->runs->pdata[0];
    Filling filling = {
        .known = known,
        .figures = figures_from_runs(known->runs, known->selector, known->profile),
        .predictor = predictor_new(known->runs, known->selector, known->profile),
        .run = run_new(),
        .estimates = g_hash_table_new_full(NULL, NULL, NULL, estimate_free),
    };
    filling.index = figures_index(filling.figures, NULL);
    filling.run->impl = g_strdup(newest->impl);
    filling.run->device = g_strdup(newest->device);
    return filling;
}

static Result *add_result(const Filling *filling, const Case *subject, const char *label,
                          double calls)
{
    Result *result = result_new(case_copy(subject));
    result->label = g_strdup(label);
    result->calls = calls;
    g_ptr_array_add(filling->run->results, result);
    return result;
}

static const Figure *find_measured(const Filling *filling, const Case *subject)
{
    CaseMatch match = case_index_find(filling->index, subject);
    const Figure *figure = match.count == 1 && match.fit <= FIT_PLAIN_FORM
                               ? filling->figures->pdata[match.position]
                               : NULL;
    return figure != NULL && figure_has_value(figure) && result_is_of_step(figure->result) ? figure
                                                                                           : NULL;
}

/* Another workload's mean is what a step takes, and the predictor knows only ops with a family. */
static void fill(const Filling *filling, Result *result)
{
    const Figure *figure = find_measured(filling, &result->subject);
    if (figure != NULL && (!isnan(figure->result->calls) || !case_has_family(&result->subject))) {
        result_add_sample(result, result_mean(figure->result));
        return;
    }
    Estimate estimate = {0};
    g_autoptr(GError) trouble = NULL;
    if (!predictor_estimate(filling->predictor, &result->subject, &estimate, &trouble)) {
        result_set_check(result, CHECK_SKIPPED, trouble->message);
        return;
    }
    result_add_sample(result, estimate.time_s);
    g_hash_table_insert(filling->estimates, result, g_memdup2(&estimate, sizeof estimate));
}

static bool is_on_device(const Side *side, const Measurements *known)
{
    const Run *newest = known->runs->pdata[0];
    return g_strcmp0(side_run(side)->device, newest->device) == 0 ||
           (side->profile != NULL && known->profile != NULL &&
            g_str_equal(side->profile->name, known->profile->name));
}

/* A case that failed on this very device has no time to predict. */
static void add_cases_of_run(const Filling *filling, const Workload *workload, bool keeps_times)
{
    for (guint i = 0; i < workload->cases->len; i++) {
        const StepCase *step = workload->cases->pdata[i];
        const StepTime *own = &step->sides[CANDIDATE];
        const Figure *figure = step->row->figures[CANDIDATE];
        Result *result = add_result(filling, step->subject, step->label, own->calls);
        if (keeps_times && own->unseen == NULL) {
            result_add_sample(result, own->time_s / own->calls);
        } else if (keeps_times && figure->check == CHECK_FAILED) {
            result_set_check(result, CHECK_FAILED, figure->reason);
        } else {
            fill(filling, result);
        }
    }
}

static void mark_predicted(const Filling *filling, Workload *workload)
{
    for (guint i = 0; i < workload->cases->len; i++) {
        StepCase *step = workload->cases->pdata[i];
        StepTime *time = &step->sides[CANDIDATE];
        const Figure *figure = step->row->figures[CANDIDATE];
        const Estimate *estimate =
            figure != NULL ? g_hash_table_lookup(filling->estimates, figure->result) : NULL;
        if (figure != NULL && figure->check == CHECK_SKIPPED) {
            time->unseen = "not predicted";
        } else if (estimate != NULL && !estimate->is_measured && time->unseen == NULL) {
            time->is_predicted = true;
            time->low_s = time->calls * estimate->low_s;
            time->high_s = time->calls * estimate->high_s;
            time->widened = g_strdup(estimate->widened);
        }
    }
}

static Comparison *compare_filled(const Filling *filling, Comparison *comparison,
                                  const char *workload)
{
    const Measurements *known = filling->known;
    Side *side = &comparison->sides[CANDIDATE];
    g_autofree char *source = side_describe(&(Side){.selector = (Selector *)known->selector,
                                                    .runs = (GPtrArray *)known->runs,
                                                    .file = (char *)known->file});
    g_ptr_array_add(side->runs, run_ref(filling->run));
    side->description = g_strdup_printf("%s, with times from %s", workload, source);
    side->reason = g_strdup("a case that was not measured there is predicted");
    side->profile = known->profile != NULL ? device_copy(known->profile) : NULL;
    comparison_compute(comparison);
    if (comparison->workload != NULL) {
        mark_predicted(filling, comparison->workload);
    }
    return comparison;
}

static bool fail_without_calls(const char *what, GError **error)
{
    return error_invalid(error,
                         "%s states no calls, so it has no step to predict; give a profiler trace, "
                         "or a suite made of one or of a model",
                         what);
}

Comparison *workload_predict_run(Comparison *source, const Measurements *known, GError **error)
{
    Side *own = &source->sides[CANDIDATE];
    if (source->workload == NULL) {
        fail_without_calls("the run", error);
        return NULL;
    }
    bool keeps_times = is_on_device(own, known);
    g_auto(Filling) filling = filling_new(known);
    add_cases_of_run(&filling, source->workload, keeps_times);

    Comparison *comparison = comparison_new(&(CompareRequest){.suite = source->suite_name}, NULL);
    g_autofree char *description = side_describe(own);
    if (!keeps_times) {
        Side *baseline = &comparison->sides[BASELINE];
        g_ptr_array_extend(baseline->runs, own->runs, (GCopyFunc)(void (*)(void))run_ref, NULL);
        selector_free(baseline->selector);
        baseline->selector = selector_within_run(own->selector);
        baseline->description = g_strdup(description);
        baseline->reason = g_strdup(own->reason);
        baseline->profile = g_steal_pointer(&own->profile);
        comparison->suite = g_steal_pointer(&source->suite);
    }
    return compare_filled(&filling, comparison, keeps_times ? description : "the same calls");
}

Comparison *workload_predict_suite(const Suite *suite, const Measurements *known, GError **error)
{
    bool states_calls = false;
    for (guint i = 0; i < suite->cases->len; i++) {
        states_calls |= !isnan(g_array_index(suite->cases, SuiteCase, i).calls);
    }
    if (!states_calls) {
        fail_without_calls("the suite", error);
        return NULL;
    }
    g_auto(Filling) filling = filling_new(known);
    for (guint i = 0; i < suite->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(suite->cases, SuiteCase, i);
        fill(&filling, add_result(&filling, &entry->subject, entry->label, entry->calls));
    }
    return compare_filled(&filling, comparison_new(&(CompareRequest){.suite = suite->name}, NULL),
                          "the suite's calls");
}
