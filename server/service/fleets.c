#include "fleets.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "store/devices.h"
#include "store/medians.h"
#include "store/runs.h"
#include "store/suites.h"

/* The start of the year 1, before which no time can be written. */
#define FIRST_TIME_US (INT64_C(-62135596800) * G_USEC_PER_SEC)

enum {
    RUNS_SEARCHED_MAX = 8192,
    RUNS_PER_MEMBER_MAX = 16,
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
    for (guint i = 0; found != NULL && i < found->len; i++) {
        g_autofree char *name = fleet_member_name(listed_run(found, i));
        if (name != NULL) {
            return run_ref((Run *)listed_run(found, i));
        }
    }
    if (found != NULL) {
        g_autofree char *text = selector_print(selector);
        error_set(error, ERROR_NOT_FOUND, "no run names its node%s%s",
                  text[0] != '\0' ? " and matches " : "", text);
    }
    return NULL;
}

/* A branch may be slow by its own doing, so the main one is used if it has runs. */
static GArray *find_runs(Db *db, const Selector *selector, const Run *newest, int64_t days,
                         GError **error)
{
    g_autoptr(Suite) suite = NULL;
    if (newest->suite != NULL && !suites_find(db, newest->suite, &suite, error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) branches = suite_main_branches(suite);
    RunFilter filter = {.selector = selector,
                        .device = newest->device != NULL ? newest->device : "",
                        .branches = branches};
    g_autoptr(GArray) on_main = runs_find(db, &filter, 1, error);
    if (on_main == NULL) {
        return NULL;
    }
    int64_t last_us = (on_main->len > 0 ? listed_run(on_main, 0) : newest)->time_us;
    int64_t since_us = MAX(last_us - days * G_TIME_SPAN_DAY, FIRST_TIME_US);
    filter.branches = on_main->len > 0 ? branches : NULL;
    filter.since_us = &since_us;
    return runs_find(db, &filter, RUNS_SEARCHED_MAX, error);
}

typedef struct {
    const RunListing *listing;
    char *member;
    char *work; /* its impl and suite: the runs that ought to be of one commit */
} Entry;

static void entry_clear(gpointer data)
{
    g_free(((Entry *)data)->member);
    g_free(((Entry *)data)->work);
}

static GArray *entries_of(const GArray *listings, const Run *newest)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < listings->len; i++) {
        const Run *run = listed_run(listings, i);
        g_autofree char *member = fleet_member_name(run);
        if (member != NULL && run->origin == newest->origin) {
            Entry entry = {&g_array_index(listings, RunListing, i), g_steal_pointer(&member),
                           g_strconcat(run->impl ? run->impl : "", "\n", run->suite, NULL)};
            g_array_append_val(entries, entry);
            g_ptr_array_add(runs, entry.listing->run);
        }
    }
    commits_spell_alike(runs);
    return entries;
}

static GHashTable *counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Adds `step` to the count under the key that the parts make, and gives the sum. */
static guint count(GHashTable *counts, guint step, const char *kind, const char *first,
                   const char *second, const char *third)
{
    char *key = g_strjoin("\n", kind, first, second, third, NULL);
    guint sum = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + step;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(sum));
    return sum;
}

static const char *commit_of(const Entry *entry)
{
    return entry->listing->run->commit != NULL ? entry->listing->run->commit : "";
}

/* For each kind of work, the newest commit that most of its members ran, if there is one. */
static GHashTable *find_shared_commits(const GArray *entries)
{
    g_autoptr(GHashTable) counts = counts_new();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const char *commit = commit_of(entry);
        bool is_new_member = count(counts, 1, "runs", entry->work, entry->member, NULL) == 1;
        bool is_new_to_commit =
            count(counts, 1, "runs of", entry->work, entry->member, commit) == 1;
        count(counts, is_new_member, "members", entry->work, NULL, NULL);
        count(counts, is_new_to_commit, "members of", entry->work, commit, NULL);
    }
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (!g_hash_table_contains(shared, entry->work) &&
            2 * count(counts, 0, "members of", entry->work, commit_of(entry), NULL) >
                count(counts, 0, "members", entry->work, NULL, NULL)) {
            g_hash_table_insert(shared, entry->work, (char *)commit_of(entry));
        }
    }
    return shared;
}

/* Entries come newest first, and the runs must end with those that count most. */
static bool try_run(const Entry *entry, GHashTable *counts, GPtrArray *runs)
{
    bool is_wanted =
        count(counts, 1, "case_set", entry->work, entry->member, entry->listing->case_set) == 1 &&
        count(counts, 1, "chosen", entry->member, NULL, NULL) <= RUNS_PER_MEMBER_MAX;
    if (is_wanted) {
        g_ptr_array_insert(runs, 0, run_ref(entry->listing->run));
    }
    return is_wanted;
}

/* Each member's newest run of each case set: of the shared commit, unless it has none of that. */
static void choose_runs(const GArray *entries, GPtrArray *runs, bool *mixes_commits)
{
    g_autoptr(GHashTable) shared = find_shared_commits(entries);
    g_autoptr(GHashTable) counts = counts_new();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (g_strcmp0(g_hash_table_lookup(shared, entry->work), commit_of(entry)) == 0) {
            count(counts, 1, "shared", entry->work, entry->member, NULL);
            try_run(entry, counts, runs);
        }
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (count(counts, 0, "shared", entry->work, entry->member, NULL) == 0 &&
            try_run(entry, counts, runs)) {
            *mixes_commits = true;
        }
    }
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
    g_autoptr(GArray) listings =
        newest != NULL ? find_runs(db, selector, newest, days, error) : NULL;
    if (listings == NULL) {
        return NULL;
    }
    g_autoptr(GArray) entries = entries_of(listings, newest);
    g_autoptr(History) matrix = history_new();
    bool mixes_commits = false;
    choose_runs(entries, matrix->runs, &mixes_commits);
    g_autoptr(Device) profile = NULL;
    if (!medians_load_matrix(db, NULL, matrix, error) ||
        !devices_find(db, newest->device, &profile, error)) {
        return NULL;
    }
    Fleet *fleet = fleet_judge(g_steal_pointer(&matrix), profile);
    add_context(fleet, newest, &devices, mixes_commits, entries->len == RUNS_SEARCHED_MAX);
    return fleet;
}
