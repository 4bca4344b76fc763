#include "fleet.h"

#include "case_sets.h"
#include "gemmwatch/text.h"
#include "history.h"

#include <inttypes.h>

/* A history has a place for every run in every series, so it is loaded in parts. */
enum {
    RUNS_AT_ONCE = 1024
};

static bool add_reasons(Db *db, const GPtrArray *runs, FleetFigures *figures, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        g_hash_table_insert(by_id, &run->id, run);
        text_list_add(ids, "%" PRId64, run->id);
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, ids);
    g_autoptr(DbRows) rows = db_query(db, "result_failures", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        g_auto(Case) subject = case_sets_read_case(row);
        int64_t id = db_integer(row, "run_id");
        fleet_figures_add_reason(figures, g_hash_table_lookup(by_id, &id), &subject,
                                 db_text(row, "config"), db_text(row, "reason"));
    }
    return rows != NULL;
}

static bool has_failure(const History *history)
{
    for (guint i = 0; i < history->series->len; i++) {
        if (((const Series *)history->series->pdata[i])->failures != NULL) {
            return true;
        }
    }
    return false;
}

FleetFigures *fleet_figures_load(Db *db, const GPtrArray *runs, GError **error)
{
    g_autoptr(FleetFigures) figures = fleet_figures_new();

    /* The newest first, as a series takes its unit from its first figure. */
    for (guint end = runs->len; end > 0; end -= MIN(end, RUNS_AT_ONCE)) {
        g_autoptr(GPtrArray) part = g_ptr_array_new();
        for (guint i = end - MIN(end, RUNS_AT_ONCE); i < end; i++) {
            g_ptr_array_add(part, runs->pdata[i]);
        }
        g_autoptr(History) history = history_load(db, part, NULL, error);
        if (history == NULL) {
            return NULL;
        }
        fleet_figures_add_history(figures, history);
        if (has_failure(history) && !add_reasons(db, part, figures, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&figures);
}
