/* Finds the cases of a step that some other implementation has run faster on the same device. */
#include "gemmwatch/workload_view.h"

#include "stages.h"

#include <math.h>

/* A collective's time depends on nodes and links that its case does not name. */
static bool can_have_rival(const StepCase *step, SideKind side)
{
    return step->row != NULL && step->sides[side].time_s > 0 && !step->sides[side].is_predicted &&
           !case_is_collective(step->subject);
}

static void case_free(gpointer subject)
{
    case_clear(subject);
    g_free(subject);
}

/* A plain GEMM may be stored as a pass of a forward shape, whose sides are in another order. */
static void add_pass_forms(const Case *plain, GPtrArray *forms)
{
    static const char *const orders[] = {"mnk", "mkn", "nmk", "nkm", "kmn", "knm"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_auto(Case) turned = case_copy(plain);
        fields_remove(&turned.params, "layout");
        for (int j = 0; j < 3; j++) {
            const Field *size = fields_find(&plain->params, (char[]){orders[i][j], '\0'});
            if (size != NULL) {
                fields_set_number(&turned.params, (char[]){orders[0][j], '\0'}, size->number);
            }
        }
        for (Pass pass = PASS_FWD; pass < PASS_BWD; pass++) {
            g_auto(Case) form = case_with_pass(&turned, pass);
            g_auto(Case) back = case_plain_form(&form);
            if (case_equal(&back, plain)) {
                Case copy = case_copy(&form);
                g_ptr_array_add(forms, g_memdup2(&copy, sizeof copy));
            }
        }
    }
}

static int longest_first(gconstpointer left, gconstpointer right, gpointer side)
{
    double first = (*(StepCase *const *)left)->sides[*(SideKind *)side].time_s;
    double second = (*(StepCase *const *)right)->sides[*(SideKind *)side].time_s;
    return (first < second) - (first > second);
}

GPtrArray *workload_rival_cases(const Workload *workload, SideKind side, guint limit)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < workload->cases->len; i++) {
        if (can_have_rival(workload->cases->pdata[i], side)) {
            g_ptr_array_add(steps, workload->cases->pdata[i]);
        }
    }
    g_ptr_array_sort_with_data(steps, longest_first, &side);
    GPtrArray *forms = g_ptr_array_new_with_free_func(case_free);
    for (guint i = 0; i < MIN(steps->len, limit); i++) {
        Case plain = case_plain_form(((const StepCase *)steps->pdata[i])->subject);
        if (case_is_gemm(&plain)) {
            add_pass_forms(&plain, forms);
        }
        g_ptr_array_add(forms, g_memdup2(&plain, sizeof plain));
    }
    return forms;
}

/* Medians are compared, as a benchmark's outliers say nothing about a step's. */
static void offer(const Side *side, const Figure *own, Run *run, const Result *result,
                  StepTime *time)
{
    double time_s = result_usable_value(result);
    bool is_other = g_strcmp0(run->impl, side_run(side)->impl) != 0 ||
                    g_strcmp0(result->config, own->config) != 0;
    double gain_s = time->time_s * (1 - time_s / own->value);
    if (is_other && result_is_of_step(result) &&
        time_s >= least_possible_time_s(side->profile, &result->subject) &&
        own->value > time_s * (1 + SMALLEST_CHANGE_WITHOUT_HISTORY) &&
        gain_s > time->faster.gain_s) {
        g_clear_pointer(&time->faster.run, run_unref);
        time->faster =
            (Rival){run_ref(run), result, gain_s, runs_share_a_method(run, side_run(side))};
    }
}

void workload_offer_rivals(const Comparison *comparison, SideKind side, const GPtrArray *runs)
{
    const GPtrArray *cases = comparison->workload->cases;
    g_autoptr(CaseIndex) index = case_index_new(NULL);
    for (guint i = 0; i < cases->len; i++) {
        case_index_add(index, ((const StepCase *)cases->pdata[i])->subject);
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        for (guint j = 0; run->origin == ORIGIN_MEASURED && j < run->results->len; j++) {
            const Result *result = run->results->pdata[j];
            CaseMatch match = case_index_find(index, &result->subject);
            StepCase *step = match.count > 0 && match.fit <= FIT_PLAIN_FORM
                                 ? cases->pdata[match.position]
                                 : NULL;
            if (step != NULL && can_have_rival(step, side)) {
                offer(&comparison->sides[side], step->row->figures[side], run, result,
                      &step->sides[side]);
            }
        }
    }
}
