/* How one series' level moved. */
#include "gemmwatch/history.h"

#include "gemmwatch/noise.h"

#include <math.h>

Shift *shift_new(const Series *series, double before, double after)
{
    Shift shift = {.subject = case_copy(&series->subject),
                   .label = g_strdup(series->label),
                   .config = g_strdup(series->config),
                   .unit = g_strdup(series->unit),
                   .higher_is_better = series->higher_is_better,
                   .before = before,
                   .after = after};
    return g_memdup2(&shift, sizeof shift);
}

void shift_free(Shift *shift)
{
    case_clear(&shift->subject);
    g_free(shift->label);
    g_free(shift->config);
    g_free(shift->unit);
    g_free(shift);
}

GPtrArray *shift_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)shift_free);
}

double shift_size(const Shift *shift)
{
    return score_of(shift->after / shift->before, shift->higher_is_better);
}

double shift_progress(const Shift *shift, double value)
{
    return log(value / shift->before) / log(shift->after / shift->before);
}

Series *shift_series(const Shift *shift, const History *history)
{
    const GPtrArray *configs = history_find_case(history, &shift->subject);
    if (shift->config == NULL) {
        return configs != NULL ? series_best_of(configs, history->runs->len) : NULL;
    }
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_ptr_array_add(own, (Series *)series_with_config(configs, shift->config));
    return own->pdata[0] != NULL ? series_best_of(own, history->runs->len) : NULL;
}
