/* Each run's figures as a short list. A matrix would be mostly gaps, as runs hold one sweep each.
 */
#include "parts.h"

#include "gemmwatch/noise.h"
#include "gemmwatch/text.h"

#include <math.h>

struct FleetFigures {
    History *cases; /* of no runs: it only numbers the series */
    GHashTable *by_run;
    GHashTable *case_sets;
    GStringChunk *texts;
    Fields last_env;
};

static void run_figures_free(gpointer data)
{
    RunFigures *own = data;
    g_free(own->items);
    g_clear_pointer(&own->reasons, g_hash_table_unref);
    g_free(own);
}

FleetFigures *fleet_figures_new(void)
{
    g_autoptr(GPtrArray) none = run_list_new();
    FleetFigures *figures = g_new0(FleetFigures, 1);
    figures->cases = history_new(none);
    figures->by_run =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)run_unref, run_figures_free);
    figures->case_sets =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    figures->texts = g_string_chunk_new(LONG_TEXT_MAX_BYTES);
    return figures;
}

void fleet_figures_free(FleetFigures *figures)
{
    history_free(figures->cases);
    g_hash_table_unref(figures->by_run);
    g_hash_table_unref(figures->case_sets);
    g_string_chunk_free(figures->texts);
    fields_clear(&figures->last_env);
    g_free(figures);
}

const RunFigures *figures_of_run(const FleetFigures *figures, const Run *run)
{
    return g_hash_table_lookup(figures->by_run, run);
}

const GPtrArray *figures_series(const FleetFigures *figures)
{
    return figures->cases->series;
}

static RunFigures *add_entry(FleetFigures *figures, Run *run, guint capacity)
{
    RunFigures *own = g_new0(RunFigures, 1);
    own->items = g_new(FleetFigure, capacity);
    g_hash_table_insert(figures->by_run, run_ref(run), own);
    return own;
}

/* A series keeps its first figure's unit, and figures in any other are left out. */
static void add_value(RunFigures *own, Series *series, double value, const char *unit,
                      bool higher_is_better)
{
    if (!(value > 0)) {
        return;
    }
    if (series->unit == NULL) {
        series->unit = g_strdup(unit);
        series->higher_is_better = higher_is_better;
    }
    if (text_equal(series->unit, unit) && series->higher_is_better == higher_is_better) {
        own->items[own->count++] =
            (FleetFigure){series->number, (float)score_of(value, higher_is_better)};
    }
}

void fleet_figures_add_reason(FleetFigures *figures, const Run *run, const Case *subject,
                              const char *config, const char *reason)
{
    RunFigures *own = g_hash_table_lookup(figures->by_run, run);
    if (reason != NULL) {
        own->reasons = own->reasons != NULL ? own->reasons : g_hash_table_new(NULL, NULL);
        g_hash_table_insert(own->reasons, history_intern(figures->cases, subject, config, NULL),
                            g_string_chunk_insert_const(figures->texts, reason));
    }
}

/* Takes `numbers` over. */
static int64_t number_case_set(FleetFigures *figures, guint *numbers, guint count)
{
    g_autoptr(GBytes) key = g_bytes_new_take(numbers, count * sizeof *numbers);
    if (!g_hash_table_contains(figures->case_sets, key)) {
        g_hash_table_insert(figures->case_sets, g_bytes_ref(key),
                            GUINT_TO_POINTER(g_hash_table_size(figures->case_sets) + 1));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(figures->case_sets, key));
}

Run *fleet_figures_add_run(FleetFigures *figures, const Run *run, const char *file)
{
    Run *header = run_copy_header(run);

    /* Most runs of a fleet have one env, and copies share their memory. */
    Fields *replaced =
        fields_equal(&header->env, &figures->last_env) ? &header->env : &figures->last_env;
    Fields env = fields_copy(replaced == &header->env ? &figures->last_env : &header->env);
    fields_clear(replaced);
    *replaced = env;

    RunFigures *own = add_entry(figures, header, run->results->len);
    own->file = file != NULL ? g_string_chunk_insert(figures->texts, file) : NULL;
    guint *numbers = g_new(guint, run->results->len);
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        Series *series =
            history_intern(figures->cases, &result->subject, result->config, result->label);
        numbers[i] = series->number;
        if (result->check == CHECK_FAILED) {
            own->items[own->count++] = (FleetFigure){series->number, INFINITY};
            fleet_figures_add_reason(figures, header, &result->subject, result->config,
                                     result->reason);
        } else {
            add_value(own, series, result_usable_value(result), result->unit,
                      result->higher_is_better);
        }
    }
    header->case_set_id = number_case_set(figures, numbers, run->results->len);
    return header;
}

void fleet_figures_add_history(FleetFigures *figures, const History *history)
{
    guint series_count = history->series->len;
    g_autofree Series **interned = g_new(Series *, series_count);
    for (guint j = 0; j < series_count; j++) {
        const Series *series = history->series->pdata[j];
        interned[j] =
            history_intern(figures->cases, &series->subject, series->config, series->label);
    }
    for (guint i = 0; i < history->runs->len; i++) {
        RunFigures *own = add_entry(figures, history->runs->pdata[i], series_count);
        for (guint j = 0; j < series_count; j++) {
            const Series *series = history->series->pdata[j];
            if (series->failures != NULL && series->failures[i]) {
                own->items[own->count++] = (FleetFigure){interned[j]->number, INFINITY};
            } else {
                add_value(own, interned[j], series->values[i], series->unit,
                          series->higher_is_better);
            }
        }
        own->items = g_renew(FleetFigure, own->items, own->count);
    }
}
