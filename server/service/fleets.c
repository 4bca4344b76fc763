#include "fleets.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/ancestry.h"
#include "store/branches.h"
#include "store/devices.h"
#include "store/history.h"

/* The start of the year 1, before which no time can be written. */
#define FIRST_TIME_US (INT64_C(-62135596800) * G_USEC_PER_SEC)

enum {
    RUNS_SEARCHED_MAX = 8192,
    NEWEST_RUNS_SEARCHED = 200,
};

static const Run *listed_run(const GArray *listings, guint position)
{
    return g_array_index(listings, RunListing, position).run;
}

static Run *find_newest(Db *db, const Selector *selector, GError **error)
{
    g_autoptr(GArray) found =
        runs_find(db, &(RunFilter){.selector = selector}, NEWEST_RUNS_SEARCHED, error);
    const Run *newest = NULL;
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const Run *run = listed_run(found, i);
        g_autofree char *name = fleet_member_name(run);

        /* A simulation does not stand for a fleet that was measured. */
        if (name != NULL && (newest == NULL || (newest->origin == ORIGIN_SIMULATED &&
                                                run->origin == ORIGIN_MEASURED &&
                                                g_strcmp0(run->device, newest->device) == 0))) {
            newest = run;
        }
    }
    if (newest != NULL) {
        return run_ref((Run *)newest);
    }
    if (found != NULL) {
        g_autofree char *text = selector_print(selector);
        error_set(error, ERROR_NOT_FOUND, "no run names its node%s%s",
                  text[0] != '\0' ? " and matches " : "", text);
    }
    return NULL;
}

/* Oldest commit first. A branch may be slow by its own doing, so main is used if it has runs. */
static GPtrArray *find_runs(Db *db, const Selector *selector, const Run *newest, int64_t days,
                            GError **error)
{
    g_autoptr(GPtrArray) branches =
        branches_list_defaults(db, newest->suite != NULL ? newest->suite : "", error);
    if (branches == NULL) {
        return NULL;
    }
    RunFilter filter = {.selector = selector,
                        .device = newest->device != NULL ? newest->device : "",
                        .origin = origin_names[newest->origin],
                        .branches = branches};
    g_autoptr(GArray) on_main = runs_find(db, &filter, 1, error);
    if (on_main == NULL) {
        return NULL;
    }
    int64_t last_us = (on_main->len > 0 ? listed_run(on_main, 0) : newest)->order_us;
    int64_t since_us = MAX(last_us - days * G_TIME_SPAN_DAY, FIRST_TIME_US);
    filter.branches = on_main->len > 0 ? branches : NULL;
    filter.since_us = &since_us;
    g_autoptr(GArray) found = runs_find(db, &filter, RUNS_SEARCHED_MAX, error);
    g_autoptr(GPtrArray) runs = run_list_new();
    for (guint i = 0; found != NULL && i < found->len; i++) {
        g_ptr_array_add(runs, run_ref((Run *)listed_run(found, i)));
    }
    filter.suite = newest->suite != NULL ? newest->suite : "";
    g_autoptr(Lineage) lineage = found != NULL ? ancestry_load(db, &filter, runs, error) : NULL;
    if (lineage == NULL) {
        return NULL;
    }
    lineage_sort(lineage, runs);
    return g_steal_pointer(&runs);
}

static void add_context(Fleet *fleet, const Run *newest, const Fields *devices, bool mixes_commits,
                        bool is_cut_short)
{
    fleet->device = g_strdup(newest->device);
    fleet->origin = newest->origin;
    for (size_t i = 0; i < devices->count; i++) {
        text_list_add(fleet->devices, "%s", devices->items[i].name);
    }
    if (mixes_commits) {
        text_list_add(fleet->warnings, "the nodes did not all run one commit, so a difference may "
                                       "be the code's; run one commit on all of them");
    }
    if (is_cut_short) {
        text_list_add(fleet->warnings, "only the newest %d runs were searched; name a suite",
                      RUNS_SEARCHED_MAX);
    }
}

/* People type MI300X where runs say "AMD Instinct MI300X". */
static const char *name_in_use(const GPtrArray *profiles, const Fields *in_use, const char *name)
{
    const Device *profile = devices_match(profiles, name);
    if (profile == NULL || fields_find(in_use, name) != NULL) {
        return name;
    }
    for (size_t i = 0; i < in_use->count; i++) {
        if (devices_match(profiles, in_use->items[i].name) == profile) {
            return in_use->items[i].name;
        }
    }
    return name;
}

static Selector *with_names_in_use(Db *db, const Selector *asked, const Fields *in_use,
                                   GError **error)
{
    g_autoptr(GPtrArray) profiles = devices_list(db, error);
    Selector *selector = profiles != NULL ? selector_parse(NULL, error) : NULL;
    for (guint i = 0; selector != NULL && i < asked->terms->len; i++) {
        Term term = g_array_index(asked->terms, Term, i);
        if (term.kind == TERM_RUN_TEXT && g_str_equal(term.name, "device")) {
            term.value = (char *)name_in_use(profiles, in_use, term.value);
        }
        selector_add_term(selector, &term);
    }
    return selector;
}

Fleet *fleets_judge(Db *db, const Selector *asked, int64_t days, GError **error)
{
    g_auto(Fields) devices = {0};
    g_autoptr(Selector) selector = devices_count_runs(db, &devices, error)
                                       ? with_names_in_use(db, asked, &devices, error)
                                       : NULL;
    g_autoptr(Run) newest = selector != NULL ? find_newest(db, selector, error) : NULL;
    g_autoptr(GPtrArray) runs =
        newest != NULL ? find_runs(db, selector, newest, days, error) : NULL;
    bool mixes_commits = false;
    g_autoptr(GPtrArray) chosen = runs != NULL ? fleet_choose_runs(runs, &mixes_commits) : NULL;
    g_autoptr(History) matrix = chosen != NULL ? history_load(db, chosen, NULL, error) : NULL;
    g_autoptr(Device) profile = NULL;
    if (matrix == NULL || !devices_find(db, newest->device, &profile, error)) {
        return NULL;
    }
    Fleet *fleet = fleet_judge(g_steal_pointer(&matrix), profile);
    add_context(fleet, newest, &devices, mixes_commits, runs->len == RUNS_SEARCHED_MAX);
    return fleet;
}
