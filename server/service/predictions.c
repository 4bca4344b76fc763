#include "predictions.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/runs.h"

enum {
    RUNS_SEARCHED = 1000,
    RUNS_LOADED_MAX = 100,
};

/* A simulation counts only where nothing else matches. */
static GPtrArray *headers_of(const GArray *found)
{
    GPtrArray *headers = g_ptr_array_new();
    for (int takes_any = 0; takes_any < 2 && headers->len == 0; takes_any++) {
        for (guint i = 0; i < found->len; i++) {
            const RunListing *listing = &g_array_index(found, RunListing, i);
            if (takes_any || listing->run->origin != ORIGIN_SIMULATED) {
                g_ptr_array_add(headers, listing->run);
            }
        }
    }
    return headers;
}

GPtrArray *predictions_load_runs(Db *db, const Selector *selector, GError **error)
{
    g_autoptr(GArray) found =
        runs_find(db, &(RunFilter){.selector = selector}, RUNS_SEARCHED, error);
    if (found == NULL) {
        return NULL;
    }
    if (found->len == 0) {
        g_autofree char *text = selector_print(selector);
        g_autofree char *excerpt = text_excerpt(text);
        error_set(error, ERROR_NOT_FOUND, "runs: no run matches \"%s\"", excerpt);
        return NULL;
    }
    g_autoptr(GPtrArray) headers = headers_of(found);
    if (!predictor_check_runs(headers, error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) runs = run_list_new();
    g_autoptr(GHashTable) whole_sets = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t result_count = 0;
    for (guint i = 0;
         i < headers->len && runs->len < RUNS_LOADED_MAX && result_count < RUN_RESULTS_MAX; i++) {
        Run *header = headers->pdata[i];

        /* A history repeats its cases, and only their newest times count. */
        if (g_hash_table_contains(whole_sets, &header->case_set_id)) {
            continue;
        }
        Run *run = runs_load(db, header->id, error);
        if (run == NULL) {
            return NULL;
        }
        g_ptr_array_add(runs, run);
        result_count += run->results->len;
        if (run_count_checks(run, CHECK_FAILED) + run_count_unreached(run) == 0) {
            g_hash_table_add(whole_sets, &header->case_set_id);
        }
    }
    return g_steal_pointer(&runs);
}
