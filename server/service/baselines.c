#include "baselines.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/text.h"
#include "store/alerts.h"
#include "store/baselines.h"
#include "store/suites.h"
#include "timeline.h"

#include <inttypes.h>

enum {
    EXPECTED_ALERTS_MAX = 200
};

typedef struct {
    RunSearch *search;
    Comparison *comparison;
    const Run *candidate;
    const Selector *within_run; /* the history of config:tuned is config:tuned */

    /* With no suite asked for, those of the name that the candidate was posted under. */
    const char *suite_name;
    const Suite *suite;

    bool uses_own_commit;
} Choice;

static Side *baseline_of(const Choice *choice)
{
    return &choice->comparison->sides[BASELINE];
}

static bool is_default(const Choice *choice)
{
    return side_run(baseline_of(choice)) == NULL;
}

static void set_selector(const Choice *choice, Selector *selector)
{
    selector_free(baseline_of(choice)->selector);
    baseline_of(choice)->selector = selector;
}

static bool try_history(const Choice *choice, TimelineSpan span, bool takes_any_suite,
                        GError **error)
{
    Comparison *comparison = choice->comparison;
    if (comparison->history != NULL) {
        return true;
    }
    TimelineRequest request = {choice->candidate, choice->suite, span, takes_any_suite,
                               !side_is_on_one_node(&comparison->sides[CANDIDATE])};
    g_autoptr(History) history = timeline_load(choice->search->db, &request, error);
    if (history == NULL) {
        return false;
    }
    if (history_overlaps(history, choice->within_run, choice->candidate)) {
        comparison->history = g_steal_pointer(&history);
    }
    return true;
}

static bool load_history(Choice *choice, GError **error)
{
    const Comparison *comparison = choice->comparison;
    bool name_is_the_filter = comparison->suite_name != NULL && comparison->suite == NULL;
    if (!try_history(choice, TIMELINE_EARLIER_CODE, false, error) ||
        (!name_is_the_filter && !try_history(choice, TIMELINE_EARLIER_CODE, true, error))) {
        return false;
    }

    /* With only one commit measured, a single run of it can still be held against the earlier ones.
     */
    const Side *candidate = &comparison->sides[CANDIDATE];
    if (comparison->history == NULL &&
        selector_value(candidate->selector, TERM_RUN_ID, "run") != NULL) {
        if (!try_history(choice, TIMELINE_EARLIER_RUNS, false, error)) {
            return false;
        }
        choice->uses_own_commit = comparison->history != NULL;
    }
    return true;
}

static bool try_pin(Choice *choice, GError **error)
{
    RunSearch *search = choice->search;
    int64_t run_id = 0;
    if (!pins_find(search->db, choice->suite_name, choice->candidate, &run_id, error)) {
        return false;
    }
    if (run_id == 0 || run_list_has_id(choice->comparison->sides[CANDIDATE].runs, run_id)) {
        return true;
    }
    g_autofree char *text = g_strdup_printf("run:%" PRId64, run_id);
    g_autoptr(Selector) pinned = selector_parse(text, NULL);
    Side *baseline = baseline_of(choice);
    text_replace(&baseline->reason, "pinned as the baseline for this impl and device");
    if (!run_search_newest(search, BASELINE, (RunFilter){.selector = pinned}, error)) {
        return false;
    }
    choice->comparison->is_pinned = !is_default(choice);
    bool is_own_commit = choice->comparison->is_pinned &&
                         commit_is_same(side_run(baseline)->commit, choice->candidate->commit);
    return is_own_commit ||
           run_search_same_code(search, BASELINE, run_search_filter(search, BASELINE),
                                baseline->runs, error);
}

static void use_history(const Choice *choice)
{
    const History *history = choice->comparison->history;
    Side *baseline = baseline_of(choice);
    g_ptr_array_add(baseline->runs, run_ref(history->runs->pdata[history->runs->len - 1]));
    g_autofree char *last = side_describe(baseline);
    baseline->description = g_strdup_printf("history of %u run%s; the last: %s", history->runs->len,
                                            text_plural(history->runs->len), last);
    g_free(baseline->reason);
    baseline->reason = g_strdup_printf(
        "the main branch's history before the candidate, from %s%s",
        history->is_one_node ? "its own node" : "every node with this device",
        choice->uses_own_commit ? "; no earlier commit was measured, so these are runs of its own"
                                : "");
    choice->comparison->is_against_history = true;
}

static bool choose_default(Choice *choice, GError **error)
{
    set_selector(choice, selector_within_run(choice->within_run));
    if (choice->candidate->id != 0 && (!load_history(choice, error) || !try_pin(choice, error))) {
        return false;
    }
    if (is_default(choice) && choice->comparison->history != NULL) {
        use_history(choice);
    }
    if (!is_default(choice)) {
        return true;
    }

    /* A reference knows nothing of our configs. */
    set_selector(choice, selector_parse(NULL, NULL));
    if (!comparison_use_reference(
            choice->comparison, BASELINE, choice->suite,
            "the suite's reference, as this impl and device have no history")) {
        text_replace(&baseline_of(choice)->reason,
                     "this impl and device have no earlier commit on the main branch, and there is "
                     "no reference; choose a baseline, such as run:ID");
    }
    return true;
}

/* Whether the step lies between the baseline and the candidate, or so lately that it may as well.
 */
static bool is_in_force(const Choice *choice, const Alert *alert)
{
    const Run *candidate = choice->candidate;
    const Run *baseline = side_run(baseline_of(choice));
    if (alert->bad.run_id == candidate->id ||
        (alert->bad.commit != NULL && commit_is_same(alert->bad.commit, candidate->commit))) {
        return true;
    }
    const History *history = choice->comparison->history;
    if (history == NULL || alert->bad.run_id > candidate->id) {
        return false;
    }
    int step = history_position(history, alert->bad.run_id, alert->bad.commit);
    if (choice->comparison->is_pinned) {
        int pin = history_position(history, baseline->id, baseline->commit);
        return step >= 0 ? pin < step : baseline->id < alert->bad.run_id;
    }

    /* A node that has been idle since before the step has not seen it at all. */
    return step >= 0 ? history->runs->len - (guint)step <= HISTORY_MIN_POINTS
                     : baseline->id < alert->bad.run_id;
}

static bool load_accepted_levels(const Choice *choice, GError **error)
{
    AlertFilter filter = {.state = alert_state_names[ALERT_EXPECTED],
                          .same_place = choice->candidate};
    g_autoptr(GPtrArray) alerts =
        alerts_find(choice->search->db, &filter, EXPECTED_ALERTS_MAX, error);

    /* Oldest first, since a later step builds on an earlier one. */
    for (guint i = alerts != NULL ? alerts->len : 0; i-- > 0;) {
        const Alert *alert = alerts->pdata[i];
        for (guint j = 0; j < alert->place->results->len && is_in_force(choice, alert); j++) {
            g_ptr_array_add(choice->comparison->accepted,
                            result_copy(alert->place->results->pdata[j]));
        }
    }
    return alerts != NULL;
}

/* Another node has another level, and what ran before a driver upgrade cannot clear what ran after.
 */
static bool is_like_for_like(const Choice *choice, const Run *run)
{
    const History *history = choice->comparison->history;
    const Run *candidate = choice->candidate;
    bool is_elsewhere =
        history != NULL && history->is_one_node && g_strcmp0(run->node, candidate->node) != 0;
    bool is_outdated =
        run->time_us < candidate->time_us && !fields_equal(&run->env, &candidate->env);
    return !is_elsewhere && !is_outdated;
}

/* Where both sides are one commit, its other runs say nothing about what sets them apart. */
static bool load_reruns(const Choice *choice, GError **error)
{
    Comparison *comparison = choice->comparison;
    const Run *baseline = side_run(baseline_of(choice));
    if (selector_value(comparison->sides[CANDIDATE].selector, TERM_RUN_ID, "run") == NULL) {
        return true;
    }
    g_autoptr(GPtrArray) runs = run_list_new();
    RunFilter filter = run_search_filter(choice->search, CANDIDATE);
    filter.selector = NULL;
    if (!run_search_same_code(choice->search, CANDIDATE, filter, runs, error)) {
        return false;
    }
    const Run *candidate = choice->candidate;
    bool is_one_commit = baseline != NULL && commit_is_same(baseline->commit, candidate->commit);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        bool is_own_rerun = run->rerun_of != NULL && g_strcmp0(run->rerun_of, candidate->key) == 0;
        if (!run_list_has_id(baseline_of(choice)->runs, run->id) &&
            (is_own_rerun || (!is_one_commit && is_like_for_like(choice, run)))) {
            g_ptr_array_add(comparison->reruns, run_ref(run));
        }
    }
    return true;
}

bool baselines_complete(RunSearch *search, GError **error)
{
    Comparison *comparison = search->comparison;
    const Run *candidate = side_run(&comparison->sides[CANDIDATE]);
    g_autoptr(Suite) own_suite = NULL;
    if (comparison->suite_name == NULL && candidate->suite != NULL &&
        !suites_find(search->db, candidate->suite, &own_suite, error)) {
        return false;
    }
    g_autoptr(Selector) within_run = selector_within_run(comparison->sides[CANDIDATE].selector);
    Choice choice = {
        .search = search,
        .comparison = comparison,
        .candidate = candidate,
        .within_run = within_run,
        .suite_name = comparison->suite_name != NULL ? comparison->suite_name : candidate->suite,
        .suite = comparison->suite != NULL ? comparison->suite : own_suite,
    };

    if (is_default(&choice)) {
        if (!choose_default(&choice, error) || !load_accepted_levels(&choice, error)) {
            return false;
        }
    } else if (candidate->id != 0 && comparison_why_not_gated(comparison) == NULL) {
        /* A baseline that was asked for gives the level, and the history still gives the noise. */
        choice.within_run = baseline_of(&choice)->selector;
        if (!load_history(&choice, error)) {
            return false;
        }
    }
    return thresholds_load(search->db, choice.suite_name, comparison->thresholds, error) &&
           load_reruns(&choice, error);
}
