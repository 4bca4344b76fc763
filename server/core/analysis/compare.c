/* A comparison's life: made from a request, given its sides, computed. */
#include "stages.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

const char *const side_names[SIDE_COUNT] = {"baseline", "candidate"};

/* A bare "5" could mean 5% or 500%, so a fraction must be below 1. */
static bool parse_threshold(const char *text, double *threshold, GError **error)
{
    bool is_percent = g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strndup(text, strlen(text) - is_percent);
    double number = 0;
    if (!text_to_number(digits, &number) || number < 0 || (!is_percent && number >= 1)) {
        return error_invalid(error, "threshold: must be a fraction below 1, such as 0.05, or a "
                                    "percentage, such as 5%%");
    }
    *threshold = is_percent ? number / 100 : number;
    return true;
}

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
    comparison->threshold = THRESHOLD_DEFAULT;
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
        !parse_threshold(request->threshold, &comparison->threshold, error)) {
        return NULL;
    }
    return g_steal_pointer(&comparison);
}

static void side_clear(Side *side)
{
    g_clear_pointer(&side->selector, selector_free);
    g_clear_pointer(&side->figures, g_ptr_array_unref);
    g_clear_pointer(&side->runs, g_ptr_array_unref);
    g_free(side->file);
    g_free(side->reason);
}

void comparison_free(Comparison *comparison)
{
    g_free(comparison->suite_name);
    g_clear_pointer(&comparison->suite, suite_free);
    side_clear(&comparison->sides[BASELINE]);
    side_clear(&comparison->sides[CANDIDATE]);
    g_ptr_array_unref(comparison->warnings);
    g_array_unref(comparison->available);
    g_ptr_array_unref(comparison->left_out);
    g_ptr_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->shapes);
    summary_clear(&comparison->summary);
    g_free(comparison->gate_reason);
    g_free(comparison);
}

static GPtrArray *select_figures(const Comparison *comparison, SideKind side, const GPtrArray *runs)
{
    GPtrArray *figures = figures_from_runs(runs, comparison->sides[side].selector);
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
    g_autoptr(GPtrArray) figures = select_figures(comparison, side, runs);
    return figures->len > 0;
}

static bool holds_every_run_of(const Side *side, const Side *other)
{
    for (guint i = 0; i < other->runs->len; i++) {
        if (!g_ptr_array_find(side->runs, other->runs->pdata[i], NULL)) {
            return false;
        }
    }
    return true;
}

/* With baseline=run:1, a candidate that is "the newest commit" must not be averaged with run 1. */
static void separate_shared_runs(Comparison *comparison)
{
    g_autoptr(Selector) baseline = selector_within_run(comparison->sides[BASELINE].selector);
    g_autoptr(Selector) candidate = selector_within_run(comparison->sides[CANDIDATE].selector);
    g_autofree char *baseline_text = selector_print(baseline);
    g_autofree char *candidate_text = selector_print(candidate);
    if (!g_str_equal(baseline_text, candidate_text)) {
        return;
    }
    for (int kind = 0; kind < SIDE_COUNT; kind++) {
        Side *side = &comparison->sides[kind];
        const Side *other = &comparison->sides[!kind];
        if (other->runs->len == 0 || !holds_every_run_of(side, other)) {
            continue;
        }
        if (side->runs->len == other->runs->len) {
            text_list_add(comparison->warnings, "both sides are the same results");
            return;
        }
        for (guint i = 0; i < other->runs->len; i++) {
            g_ptr_array_remove(side->runs, other->runs->pdata[i]);
        }
    }
}

void comparison_compute(Comparison *comparison)
{
    Side *baseline = &comparison->sides[BASELINE];
    Side *candidate = &comparison->sides[CANDIDATE];
    separate_shared_runs(comparison);
    baseline->figures = select_figures(comparison, BASELINE, baseline->runs);
    candidate->figures = select_figures(comparison, CANDIDATE, candidate->runs);
    scope_reconcile(comparison);
    backward_derive_for(baseline->figures, candidate->figures, comparison->left_out);
    backward_derive_for(candidate->figures, baseline->figures, comparison->left_out);

    join_sides(comparison);
    shapes_arrange(comparison);
    scope_warn_of_unmeasured(comparison);
    verdict_judge_rows(comparison);
    summary_compute(comparison);
    verdict_judge_gate(comparison);
}
