#include "gemmwatch/thresholds.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

/* A bare "5" could mean 5% or 500%, so a fraction must be below 1. */
bool threshold_parse(const char *text, double *fraction, GError **error)
{
    bool is_percent = g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strndup(text, strlen(text) - is_percent);
    double number = 0;
    if (!text_to_number(digits, &number) || number < 0 || (!is_percent && number >= 1)) {
        return error_invalid(error, "threshold: must be a fraction below 1, such as 0.05, or a "
                                    "percentage, such as 5%%");
    }
    *fraction = is_percent ? number / 100 : number;
    return true;
}

static void threshold_clear(gpointer data)
{
    selector_free(((Threshold *)data)->cases);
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
        if (selector_matches_case(entry->cases, subject, label) &&
            (chosen == NULL || entry->cases->terms->len >= chosen->cases->terms->len)) {
            chosen = entry;
        }
    }
    return chosen != NULL ? chosen->fraction : NAN;
}
