/* A comparison's life: made from a request, given its sides, computed. */
#include "stages.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

const char *const side_names[SIDE_COUNT] = {"baseline", "candidate"};

static void available_clear(gpointer data)
{
    Available *available = data;
    g_free(available->impl);
    g_free(available->device);
}

Comparison *comparison_new(const CompareRequest *request, GError **error)
{
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->suite_name = g_strdup(request->suite);
    comparison->baseline_asked = g_strdup(request->baseline);
    comparison->threshold = NAN;
    comparison->reruns = run_list_new();
    comparison->accepted = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    comparison->thresholds = thresholds_new();
    comparison->suspects = g_ptr_array_new();
    comparison->warnings = g_ptr_array_new_with_free_func(g_free);
    comparison->available = g_array_new(FALSE, FALSE, sizeof(Available));
    g_array_set_clear_func(comparison->available, available_clear);
    comparison->left_out = g_ptr_array_new_with_free_func(g_free);
    comparison->rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    comparison->shapes = g_ptr_array_new_with_free_func(g_free);

    const char *selectors[SIDE_COUNT] = {request->baseline, request->candidate};
    for (int side = 0; side < SIDE_COUNT; side++) {
        comparison->sides[side].runs = run_list_new();
        comparison->sides[side].selector = selector_parse(selectors[side], error);
        if (comparison->sides[side].selector == NULL) {
            g_prefix_error(error, "%s: ", side_names[side]);
            return NULL;
        }
    }
    if (request->threshold != NULL &&
        !threshold_parse(request->threshold, &comparison->threshold, error)) {
        return NULL;
    }
    return g_steal_pointer(&comparison);
}

static void side_clear(Side *side)
{
    g_clear_pointer(&side->selector, selector_free);
    g_clear_pointer(&side->figures, g_ptr_array_unref);
    g_clear_pointer(&side->runs, g_ptr_array_unref);
    g_clear_pointer(&side->profile, device_free);
    g_free(side->file);
    g_free(side->reason);
    g_free(side->description);
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->suite_name);
    g_free(comparison->baseline_asked);
    g_clear_pointer(&comparison->suite, suite_free);
    side_clear(&comparison->sides[BASELINE]);
    side_clear(&comparison->sides[CANDIDATE]);
    g_ptr_array_unref(comparison->warnings);
    g_array_unref(comparison->available);
    g_ptr_array_unref(comparison->left_out);
    g_ptr_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->shapes);
    g_clear_pointer(&comparison->history, history_free);
    g_clear_pointer(&comparison->past_series, g_ptr_array_unref);
    g_ptr_array_unref(comparison->reruns);
    g_ptr_array_unref(comparison->accepted);
    g_array_unref(comparison->thresholds);
    g_ptr_array_unref(comparison->suspects);
    summary_clear(&comparison->summary);
    g_free(comparison->gate_reason);
    cause_clear(&comparison->cause);
    g_free(comparison);
}

static GPtrArray *narrow(const Comparison *comparison, SideKind side, GPtrArray *figures)
{
    backward_derive(figures);
    scope_filter(comparison, side, figures);
    return figures;
}

bool comparison_selects(const Comparison *comparison, SideKind side, const Run *run)
{
    g_autoptr(Selector) within_run = selector_within_run(comparison->sides[side].selector);
    if (comparison->suite == NULL && selector_is_empty(within_run)) {
        return true;
    }
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_add(runs, (Run *)run);
    g_autoptr(GPtrArray) figures =
        narrow(comparison, side, figures_from_runs(runs, within_run, NULL));
    return figures->len > 0;
}

static GPtrArray *candidate_figures(const Comparison *comparison)
{
    const Side *side = &comparison->sides[CANDIDATE];
    GPtrArray *figures = figures_from_runs(side->runs, side->selector, side->profile);
    past_add_reruns(comparison, figures);
    return narrow(comparison, CANDIDATE, figures);
}

static GPtrArray *baseline_figures(Comparison *comparison)
{
    /* Against a history, the side's one run has no results, and only says where and when. */
    const Side *side = &comparison->sides[BASELINE];
    GPtrArray *figures = figures_from_runs(side->runs, side->selector, side->profile);
    if (comparison->history != NULL) {
        past_find_series(comparison);
        past_attach(comparison, figures);
        if (comparison->is_against_history || comparison->is_pinned) {
            past_add_figures(comparison, figures);
        }
    }

    /* Twice: a derived bwd adds up its gradients' levels, and then has noise of its own. */
    verdict_settle_noise(figures);
    past_accept_levels(comparison, figures);
    verdict_settle_noise(narrow(comparison, BASELINE, figures));
    return figures;
}

void comparison_compute(Comparison *comparison)
{
    Side *baseline = &comparison->sides[BASELINE];
    Side *candidate = &comparison->sides[CANDIDATE];
    sides_separate(comparison);
    sides_warn_of_mixed_env(comparison);
    context_find_profiles(comparison);
    candidate->figures = candidate_figures(comparison);
    baseline->figures = baseline_figures(comparison);
    scope_reconcile(comparison);
    backward_derive_for(baseline->figures, candidate->figures, comparison->left_out);
    backward_derive_for(candidate->figures, baseline->figures, comparison->left_out);
    context_add_rooflines(comparison);

    join_sides(comparison);
    shapes_arrange(comparison);
    scope_warn_of_unmeasured(comparison);
    verdict_prepare_rows(comparison);
    breadth_judge(comparison);
    verdict_judge_rows(comparison);
    summary_compute(comparison);
    gate_judge(comparison);
    comparison_find_cause(comparison, comparison->history);
}
