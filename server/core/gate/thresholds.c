#include "gemmwatch/thresholds.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>
#include <string.h>

/* A bare "5" could mean 5% or 500%, so a fraction must be below 1. A time is always a step's. */
bool threshold_parse(const char *text, Threshold *threshold, GError **error)
{
    bool is_budget = g_str_has_suffix(text, THRESHOLD_PER_STEP);
    g_autofree char *amount =
        g_strndup(text, strlen(text) - (is_budget ? strlen(THRESHOLD_PER_STEP) : 0));
    size_t length = strspn(amount, "0123456789.+-eE");
    g_autofree char *digits = g_strndup(amount, length);
    const char *suffix = g_strstrip(amount + length);
    const Unit *unit = unit_find(suffix);
    bool is_time = unit != NULL && unit->kind == UNIT_TIME;
    bool is_percent = g_str_equal(suffix, "%");
    double number = 0;
    if (!text_to_number(digits, &number) || number < 0 ||
        !(is_time || is_percent || (suffix[0] == '\0' && number < 1))) {
        return error_invalid(error, "threshold: must be a fraction below 1, such as 0.05, or a "
                                    "percentage, such as 5%%; or a budget for the step, such as "
                                    "2%%/step or 0.5ms/step");
    }
    threshold->size =
        is_time ? unit_to_seconds(unit, number, NAN) : number / (is_percent ? 100 : 1);
    threshold->kind = is_budget ? THRESHOLD_STEP_SHARE : THRESHOLD_OF_CASES;
    threshold->kind = is_time ? THRESHOLD_STEP_TIME : threshold->kind;
    return true;
}

static void threshold_clear(gpointer data)
{
    g_clear_pointer(&((Threshold *)data)->cases, selector_free);
}

GArray *thresholds_new(void)
{
    GArray *thresholds = g_array_new(FALSE, FALSE, sizeof(Threshold));
    g_array_set_clear_func(thresholds, threshold_clear);
    return thresholds;
}

double thresholds_find(const GArray *thresholds, const Case *subject, const char *label)
{
    const Threshold *chosen = NULL;
    for (guint i = 0; i < thresholds->len; i++) {
        const Threshold *entry = &g_array_index(thresholds, Threshold, i);
        if (entry->kind == THRESHOLD_OF_CASES &&
            selector_matches_case(entry->cases, subject, label) &&
            (chosen == NULL || entry->cases->terms->len >= chosen->cases->terms->len)) {
            chosen = entry;
        }
    }
    return chosen != NULL ? chosen->size : NAN;
}

const Threshold *thresholds_find_budget(const GArray *thresholds)
{
    for (guint i = 0; i < thresholds->len; i++) {
        if (g_array_index(thresholds, Threshold, i).kind != THRESHOLD_OF_CASES) {
            return &g_array_index(thresholds, Threshold, i);
        }
    }
    return NULL;
}
