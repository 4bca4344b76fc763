/* Which measurements answer a question. */
#include "kinds.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

enum {
    /* Many shapes that differ in one parameter tell more than fewer than these that do not. */
    TRUSTED_SHAPES_MIN = 5,
    NAMES_LISTED_MAX = 10,
};

/* All that was measured of one op. */
typedef struct {
    GPtrArray *runs;  /* Run *, borrowed */
    GPtrArray *kinds; /* Kind * */
    GHashTable *best; /* from a measured Case * to its Result * */
} Measured;

struct Predictor {
    GPtrArray *runs;
    const Selector *selector;
    const Device *profile;
    GHashTable *by_op; /* Measured *, gathered at first need */
};

static void measured_free(gpointer data)
{
    Measured *measured = data;
    g_ptr_array_unref(measured->runs);
    g_ptr_array_unref(measured->kinds);
    g_hash_table_unref(measured->best);
    g_free(measured);
}

Predictor *predictor_new(const GPtrArray *runs, const Selector *selector, const Device *profile)
{
    Predictor *predictor = g_new(Predictor, 1);
    *predictor = (Predictor){run_list_new(), selector, profile,
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, measured_free)};
    for (guint i = 0; i < runs->len; i++) {
        g_ptr_array_add(predictor->runs, run_ref(runs->pdata[i]));
    }
    return predictor;
}

void predictor_free(Predictor *predictor)
{
    g_hash_table_unref(predictor->by_op);
    g_ptr_array_unref(predictor->runs);
    g_free(predictor);
}

void estimate_clear(Estimate *estimate)
{
    g_clear_pointer(&estimate->widened, g_free);
}

bool predictor_check_runs(const GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len && names->len < NAMES_LISTED_MAX; i++) {
        const char *device = ((const Run *)runs->pdata[i])->device;
        g_autofree char *excerpt = text_excerpt(device != NULL ? device : "none stated");
        text_list_add_once(names, "%s", excerpt);
    }
    g_autofree char *list = text_list_join(names, ", ");
    return names->len <= 1 ||
           error_invalid(error, "those runs are of several devices (%s); add device:NAME", list);
}

static bool is_usable(const Predictor *predictor, const Result *result, const char *op)
{
    const Case *subject = &result->subject;
    double time_s = text_equal(subject->op, op) ? result_usable_value(result) : NAN;
    return time_s > 0 && result_is_time(result) && text_equal(subject->metric, METRIC_TIME) &&
           (predictor->selector == NULL || selector_matches_result(predictor->selector, result)) &&
           case_work(subject, &(Work){0}, NULL) &&
           time_s >= least_possible_time_s(predictor->profile, subject);
}

static bool are_alike(const Run *run, const Run *other)
{
    return g_strcmp0(run->impl, other->impl) == 0 && run->origin == other->origin &&
           runs_share_a_method(run, other);
}

/* Appends the run's best result of each case that no newer run has. */
static void take_run(const Predictor *predictor, const Run *run, const char *op, Measured *measured,
                     GPtrArray *cases)
{
    g_autoptr(GHashTable) own = case_table_new(NULL);
    for (guint i = 0; i < run->results->len; i++) {
        Result *result = run->results->pdata[i];
        if (!is_usable(predictor, result, op)) {
            continue;
        }
        const Result *best = g_hash_table_lookup(measured->best, &result->subject);
        if (best == NULL) {
            g_ptr_array_add(cases, &result->subject);
            g_hash_table_add(own, &result->subject);
        }
        if (best == NULL || (result_value(result) < result_value(best) &&
                             g_hash_table_contains(own, &result->subject))) {
            g_hash_table_insert(measured->best, &result->subject, result);
        }
    }
}

static void sort_into_kinds(Measured *measured, const GPtrArray *cases)
{
    g_autoptr(GHashTable) kinds = case_table_new(NULL);
    for (guint i = 0; i < cases->len; i++) {
        g_auto(Case) plain = case_plain_form(cases->pdata[i]);
        g_auto(Case) common = kind_common_part(&plain);
        Kind *kind = g_hash_table_lookup(kinds, &common);
        if (kind == NULL) {
            kind = kind_new(case_copy(&common));
            g_ptr_array_add(measured->kinds, kind);
            g_hash_table_insert(kinds, &kind->common, kind);
        }
        g_ptr_array_add(kind->results, g_hash_table_lookup(measured->best, cases->pdata[i]));
    }
}

static Measured *gather(Predictor *predictor, const char *op)
{
    Measured *measured = g_new(Measured, 1);
    *measured =
        (Measured){g_ptr_array_new(), g_ptr_array_new_with_free_func((GDestroyNotify)kind_free),
                   case_table_new(NULL)};
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (guint i = 0; i < predictor->runs->len; i++) {
        Run *run = predictor->runs->pdata[i];
        guint count_before = cases->len;
        if (measured->runs->len == 0 || are_alike(run, measured->runs->pdata[0])) {
            take_run(predictor, run, op, measured, cases);
        }
        if (cases->len > count_before) {
            g_ptr_array_add(measured->runs, run);
        }
    }
    sort_into_kinds(measured, cases);
    g_hash_table_insert(predictor->by_op, g_strdup(op), measured);
    return measured;
}

/* The case's own result, in the kind's terms where it leaves something open. */
static const Result *find_own(const Measured *measured, const Kind *kind, const Case *plain)
{
    g_auto(Case) whole = case_copy(plain);
    for (size_t i = 0; i < kind->common.params.count; i++) {
        fields_set(&whole.params, kind->common.params.items[i]);
    }
    return g_hash_table_lookup(measured->best, &whole);
}

/* The least different kind, and of those the largest. */
static Kind *choose_kind(const Measured *measured, const Case *plain, const Result **own)
{
    Kind *chosen = NULL;
    double least = INFINITY;
    const Result *as_asked = *own;
    for (guint i = 0; i < measured->kinds->len; i++) {
        Kind *kind = measured->kinds->pdata[i];
        int differences = kind_count_differences(kind, plain, NULL);
        const Result *found = NULL;
        if (differences == 0) {
            found = as_asked != NULL ? as_asked : find_own(measured, kind, plain);
        }
        bool is_trusted = found != NULL || kind->results->len >= TRUSTED_SHAPES_MIN;
        double doubt = differences + (is_trusted ? 0 : 1.5) + 0.25 / kind->results->len;
        if (differences >= 0 && doubt < least) {
            chosen = kind;
            least = doubt;
            *own = found;
        }
    }
    return chosen;
}

static bool fail_unmeasured(const Measured *measured, const Case *subject, GError **error)
{
    if (measured->kinds->len == 0) {
        return error_invalid(error, "those runs hold no time of any %s whose work is known",
                             subject->op);
    }
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < measured->kinds->len; i++) {
        const Kind *kind = measured->kinds->pdata[i];
        text_list_add_once(types, "%s", fields_text(&kind->common.params, "dtype"));
    }
    g_autofree char *list = text_list_join(types, ", ");
    return error_invalid(error, "those runs measured %s in %s, which says nothing of %s",
                         subject->op, list, fields_text(&subject->params, "dtype"));
}

bool predictor_estimate(Predictor *predictor, const Case *subject, Estimate *estimate,
                        GError **error)
{
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        return error_invalid(error, "only time is predicted");
    }
    if (!case_work(subject, &(Work){0}, error)) {
        return false;
    }
    const Measured *measured = g_hash_table_lookup(predictor->by_op, subject->op);
    measured = measured != NULL ? measured : gather(predictor, subject->op);
    g_auto(Case) plain = case_plain_form(subject);
    const Result *own = g_hash_table_lookup(measured->best, subject);
    Kind *kind = choose_kind(measured, &plain, &own);
    if (kind == NULL) {
        return fail_unmeasured(measured, subject, error);
    }
    kind_estimate(kind, &plain, own, estimate);
    estimate->runs = measured->runs;
    return true;
}
