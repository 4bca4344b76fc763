/* Chooses the runs and the series that a search for alerts reads. */
#include "scan.h"

#include "gate/policy.h"
#include "gemmwatch/noise.h"

#include <math.h>

const Run *scan_run(const Scan *scan, int position)
{
    return scan->history->runs->pdata[position];
}

static const Series *best_of(const Scan *scan, const GPtrArray *configs)
{
    Series **best = &scan->best[((const Series *)configs->pdata[0])->case_number];
    if (*best == NULL) {
        *best = series_best_of(configs, scan->run_count);

        /* A rerun may have measured only a slower configuration. */
        for (guint run = 0; configs->len > 1 && run < scan->run_count; run++) {
            if (scan_run(scan, (int)run)->rerun_of != NULL) {
                (*best)->values[run] = NAN;
            }
        }
    }
    return *best;
}

static guint count_figures(const Scan *scan, const Series *series)
{
    guint count = 0;
    for (guint run = 0; run < scan->run_count; run++) {
        count += !isnan(series->values[run]) && scan_run(scan, (int)run)->rerun_of == NULL;
    }
    return count;
}

/* Tuning candidates that come and go are judged by their best, and alone only once they stay. */
static void choose_series(const Scan *scan, const GPtrArray *configs)
{
    if (configs->len < TUNING_MIN_CONFIGS) {
        g_ptr_array_extend(scan->judged, (GPtrArray *)configs, NULL, NULL);
        return;
    }
    const Series *best = best_of(scan, configs);
    guint most = count_figures(scan, best);
    bool has_gaps = false;
    for (guint i = 0; i < configs->len; i++) {
        guint count = count_figures(scan, configs->pdata[i]);
        has_gaps |= count < most;
        if (count >= MIN(most, HISTORY_SETTLED_POINTS)) {
            g_ptr_array_add(scan->judged, configs->pdata[i]);
        }
    }
    if (has_gaps) {
        g_ptr_array_add(scan->judged, (gpointer)best);
    }
}

Scan scan_begin(const AlertSearch *search)
{
    const History *history = search->history;
    Scan scan = {.search = search,
                 .history = history,
                 .run_count = history->runs->len,
                 .commits = history_number_commits(history),
                 .is_own = g_new0(bool, history->runs->len + 1),
                 .is_pooled = !history_is_one_stream(history),
                 .judged = g_ptr_array_new(),
                 .best = g_new0(Series *, history->cases->len + 1)};
    scan.has_passing_nodes = history_has_passing_nodes(history);
    for (guint run = 0; run < scan.run_count; run++) {
        scan.is_own[run] = scan.has_passing_nodes ||
                           scan_run(&scan, (int)run)->stream_id == search->run->stream_id;
    }
    for (guint i = 0; i < history->cases->len; i++) {
        choose_series(&scan, history->cases->pdata[i]);
    }
    return scan;
}

void scan_clear(Scan *scan)
{
    for (guint i = 0; i < scan->history->cases->len; i++) {
        g_clear_pointer(&scan->best[i], series_free);
    }
    g_free(scan->best);
    g_free(scan->commits);
    g_free(scan->is_own);
    g_ptr_array_unref(scan->judged);
}

const Series *scan_series_of(const Scan *scan, const Shift *shift)
{
    const GPtrArray *configs = history_find_case(scan->history, &shift->subject);
    const Series *series = series_with_config(configs, shift->config);
    bool is_whole_case = configs != NULL && shift->config == NULL && !isnan(shift->before);
    return series == NULL && is_whole_case ? best_of(scan, configs) : series;
}

bool scan_is_best_of(const Scan *scan, const Series *series)
{
    return scan->best[series->case_number] == series;
}
