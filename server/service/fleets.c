#include "fleets.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/ancestry.h"
#include "store/branches.h"
#include "store/devices.h"
#include "store/fleet.h"
#include "store/runs.h"

/* The start of the year 1, before which no time can be written. */
#define FIRST_TIME_US (INT64_C(-62135596800) * G_USEC_PER_SEC)

enum {
    RUNS_AT_ONCE = 8192,
    RUNS_SEARCHED_MAX = 2 * 1024 * 1024, /* all pairs of 1,024 nodes, four times over */
    NEWEST_RUNS_SEARCHED = 200,
};

static const Run *listed_run(const GArray *listings, guint position)
{
    return g_array_index(listings, RunListing, position).run;
}

/* A log can break off before it names its device. */
static bool is_broken_off(const RunListing *listing)
{
    return listing->run->device == NULL && listing->failed_count == listing->result_count;
}

/* A simulation does not stand for a fleet that was measured, nor does a broken log. */
static bool stands_better(const Run *run, const Run *newer, bool is_newer_broken)
{
    return (is_newer_broken && run->device != NULL) ||
           (newer->origin == ORIGIN_SIMULATED && run->origin == ORIGIN_MEASURED &&
            g_strcmp0(run->device, newer->device) == 0);
}

static Run *find_newest(Db *db, RunFilter filter, GError **error)
{
    g_autoptr(GArray) found = runs_find(db, &filter, NEWEST_RUNS_SEARCHED, error);
    const Run *newest = NULL;
    bool is_broken = false;
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const Run *run = listed_run(found, i);
        g_autofree char *name = fleet_member_name(run);

        if (name != NULL && (newest == NULL || stands_better(run, newest, is_broken))) {
            newest = run;
            is_broken = is_broken_off(&g_array_index(found, RunListing, i));
        }
    }
    if (newest != NULL) {
        return run_ref((Run *)newest);
    }
    if (found != NULL) {
        g_autofree char *text = selector_print(filter.selector);
        error_set(error, ERROR_NOT_FOUND, "no run%s names its node%s%s",
                  filter.check_id != 0 ? " of that fleet check" : "",
                  text[0] != '\0' ? " and matches " : "", text);
    }
    return NULL;
}

static bool add_runs(Db *db, RunFilter filter, GPtrArray *runs, GError **error)
{
    RunPosition position = {0};
    while (runs->len < RUNS_SEARCHED_MAX) {
        g_autoptr(GArray) found = runs_find(db, &filter, RUNS_AT_ONCE, error);
        for (guint i = 0; found != NULL && i < found->len; i++) {
            Run *run = (Run *)listed_run(found, i);
            g_ptr_array_add(runs, run_ref(run));
            position = (RunPosition){run->order_us, run->id};
        }
        if (found == NULL || found->len < RUNS_AT_ONCE) {
            return found != NULL;
        }
        filter.before = &position;
    }
    return true;
}

static GHashTable *nodes_of(const GPtrArray *runs)
{
    GHashTable *nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        g_hash_table_add(nodes, run->node != NULL ? run->node : "");
        for (guint j = 0; j < run->nodes->len; j++) {
            g_hash_table_add(nodes, run->nodes->pdata[j]);
        }
    }
    return nodes;
}

/* A broken log belongs to the fleet that has one of its nodes, and a pair's to its suite's too. */
static bool add_broken_runs(Db *db, RunFilter filter, const Run *newest, GPtrArray *runs,
                            GError **error)
{
    g_autoptr(Selector) any_device = selector_parse(NULL, error);
    for (guint i = 0; i < filter.selector->terms->len; i++) {
        const Term *term = &g_array_index(filter.selector->terms, Term, i);
        if (term->kind != TERM_RUN_TEXT || !g_str_equal(term->name, "device")) {
            selector_add_term(any_device, term);
        }
    }
    filter.selector = any_device;
    filter.device = "";
    g_autoptr(GArray) found = runs_find(db, &filter, RUNS_AT_ONCE, error);
    g_autoptr(GHashTable) nodes = found != NULL && found->len > 0 ? nodes_of(runs) : NULL;
    for (guint i = 0; nodes != NULL && i < found->len; i++) {
        const RunListing *listing = &g_array_index(found, RunListing, i);
        Run *run = listing->run;
        bool is_ours = (run->node != NULL && g_hash_table_contains(nodes, run->node)) ||
                       (run->nodes->len == 2 && g_strcmp0(run->suite, newest->suite) == 0);
        for (guint j = 0; j < run->nodes->len; j++) {
            is_ours |= g_hash_table_contains(nodes, run->nodes->pdata[j]);
        }
        if (is_ours && is_broken_off(listing)) {
            g_ptr_array_add(runs, run_ref(run));
        }
    }
    return found != NULL;
}

/* Oldest commit first. A branch may be slow by its own doing, so main is used if it has runs. */
static GPtrArray *find_runs(Db *db, RunFilter filter, const Run *newest, int64_t days,
                            GError **error)
{
    g_autoptr(GPtrArray) branches =
        branches_list_defaults(db, newest->suite != NULL ? newest->suite : "", error);
    if (branches == NULL) {
        return NULL;
    }
    filter.device = newest->device != NULL ? newest->device : "";
    filter.origin = origin_names[newest->origin];
    filter.branches = branches;
    g_autoptr(GArray) on_main = runs_find(db, &filter, 1, error);
    if (on_main == NULL) {
        return NULL;
    }
    int64_t last_us = (on_main->len > 0 ? listed_run(on_main, 0) : newest)->order_us;
    int64_t since_us = MAX(last_us - days * G_TIME_SPAN_DAY, FIRST_TIME_US);
    filter.branches = on_main->len > 0 ? branches : NULL;
    filter.since_us = &since_us;
    g_autoptr(GPtrArray) runs = run_list_new();
    bool is_found = add_runs(db, filter, runs, error) &&
                    (newest->device == NULL || add_broken_runs(db, filter, newest, runs, error));
    filter.suite = newest->suite != NULL ? newest->suite : "";
    g_autoptr(Lineage) lineage = is_found ? ancestry_load(db, &filter, runs, error) : NULL;
    if (lineage == NULL) {
        return NULL;
    }
    lineage_sort(lineage, runs);
    return g_steal_pointer(&runs);
}

static void add_context(Fleet *fleet, const Run *newest, const Fields *devices, bool is_cut_short)
{
    fleet->device = g_strdup(newest->device);
    fleet->origin = newest->origin;
    for (size_t i = 0; i < devices->count; i++) {
        text_list_add(fleet->devices, "%s", devices->items[i]->name);
    }
    if (is_cut_short) {
        fleet->has_unseen_runs = true;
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
        if (devices_match(profiles, in_use->items[i]->name) == profile) {
            return in_use->items[i]->name;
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

Fleet *fleets_judge(Db *db, const Selector *asked, int64_t check_id, int64_t days, GError **error)
{
    g_auto(Fields) devices = {0};
    g_autoptr(Selector) selector = devices_count_runs(db, &devices, error)
                                       ? with_names_in_use(db, asked, &devices, error)
                                       : NULL;
    RunFilter filter = {.selector = selector, .check_id = check_id};
    g_autoptr(Run) newest = selector != NULL ? find_newest(db, filter, error) : NULL;
    g_autoptr(GPtrArray) runs = newest != NULL ? find_runs(db, filter, newest, days, error) : NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) chosen = runs != NULL ? fleet_choose_runs(runs, warnings) : NULL;
    g_autoptr(FleetFigures) figures = chosen != NULL ? fleet_figures_load(db, chosen, error) : NULL;
    g_autoptr(Device) profile = NULL;
    if (figures == NULL || !devices_find(db, newest->device, &profile, error)) {
        return NULL;
    }
    Fleet *fleet = fleet_judge(g_steal_pointer(&figures), chosen, profile);
    g_ptr_array_extend_and_steal(fleet->warnings, g_steal_pointer(&warnings));
    add_context(fleet, newest, &devices, runs->len >= RUNS_SEARCHED_MAX);
    return fleet;
}
