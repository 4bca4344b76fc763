#include "causes.h"

#include "store/medians.h"
#include "store/runs.h"

enum {
    WITNESSES_PER_SEARCH = 32,
    CASES_HEARD = 256, /* a run stands where its median case does, and so many tell that */
};

static bool add_runs(Db *db, const Run *run, RunFilter filter, History *witnesses, GError **error)
{
    filter.suite = run->suite != NULL ? run->suite : "";
    filter.same_impl_and_device = run;
    g_autoptr(GArray) found = runs_find(db, &filter, WITNESSES_PER_SEARCH, error);
    for (guint i = 0; found != NULL && i < found->len; i++) {
        Run *other = g_array_index(found, RunListing, i).run;
        if (other->origin == run->origin && !run_list_has_id(witnesses->runs, other->id)) {
            g_ptr_array_add(witnesses->runs, run_ref(other));
        }
    }
    return found != NULL;
}

History *causes_load_witnesses(Db *db, const Run *run, const GPtrArray *slowed, GError **error)
{
    g_autoptr(GPtrArray) heard = g_ptr_array_new();
    size_t heard_count = MIN(slowed->len, CASES_HEARD);
    for (size_t i = 0; i < heard_count; i++) {
        g_ptr_array_add(heard, slowed->pdata[i * slowed->len / heard_count]);
    }

    g_autoptr(History) witnesses = history_new();
    RunPosition position = {run->time_us, run->id};
    bool is_loaded = add_runs(db, run, (RunFilter){0}, witnesses, error) &&
                     add_runs(db, run, (RunFilter){.before = &position}, witnesses, error) &&
                     add_runs(db, run, (RunFilter){.same_code = run}, witnesses, error) &&
                     medians_load_matrix(db, heard, witnesses, error);
    return is_loaded ? g_steal_pointer(&witnesses) : NULL;
}
