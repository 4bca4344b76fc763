#include "alert_scan.h"

#include "gemmwatch/text.h"

#include <math.h>

enum {
    SAME_STEP_COMMITS = 5 /* how far one step can move from one search to the next */
};

const Run *scan_run_at(const Scan *scan, guint position)
{
    return scan->history->runs->pdata[position];
}

static int edge_position(const Scan *scan, const AlertEdge *edge)
{
    return history_position(scan->history, edge->run_id, edge->commit);
}

/* If that run has been deleted, the next one stands in for it. */
int scan_first_bad(const Scan *scan, const Alert *alert)
{
    int position = edge_position(scan, &alert->bad);
    int after_good = edge_position(scan, &alert->good) + 1;
    return position < 0 && after_good > 0 && after_good < (int)scan->history->runs->len ? after_good
                                                                                        : position;
}

bool scan_owns(const Scan *scan, const Alert *alert)
{
    return alert->place->node == NULL || g_strcmp0(alert->place->node, scan->run->node) == 0;
}

bool scan_is_within(const Scan *scan, int position, const Step *step, int commits)
{
    return position >= 0 &&
           ABS(scan->commit_numbers[position] - scan->commit_numbers[step->first_after]) <= commits;
}

double levels_at(const Result *levels, int which)
{
    return g_array_index(levels->samples, double, which);
}

const Result *levels_find(const Alert *alert, const Step *step)
{
    for (guint i = 0; i < alert->place->results->len; i++) {
        const Result *levels = alert->place->results->pdata[i];
        if (case_equal(&levels->subject, &step->series->subject)) {
            return levels;
        }
    }
    return NULL;
}

static bool lies_in_range(const Scan *scan, const Alert *alert, const Step *step)
{
    int good = edge_position(scan, &alert->good);
    return good >= 0 && good <= (int)step->last_before &&
           (int)step->first_after <= scan_first_bad(scan, alert);
}

/* A bisection measures only some of an alert's cases, so the others' steps stay as wide as before.
 */
bool scan_spans_range(const Scan *scan, const Alert *alert, const Step *step)
{
    int first_bad = scan_first_bad(scan, alert);
    return (int)step->last_before <= edge_position(scan, &alert->good) && first_bad >= 0 &&
           first_bad <= (int)step->first_after;
}

/* Nodes that take commits in turn each see one step between different commits. */
static bool overlaps_in_time(const Scan *scan, const Alert *alert, const Step *step)
{
    return scan_run_at(scan, step->last_before)->id < alert->bad.run_id &&
           alert->good.run_id < scan_run_at(scan, step->first_after)->id;
}

static bool alert_covers(const Scan *scan, const Alert *alert, const Step *step)
{
    int restored = history_position(scan->history, alert->restored_run_id, NULL);
    const Result *levels =
        restored >= 0 && (int)step->first_after > restored ? NULL : levels_find(alert, step);
    if (levels == NULL) {
        return false;
    }
    int first_bad = scan_first_bad(scan, alert);
    if (scan_is_within(scan, first_bad, step, 0) || lies_in_range(scan, alert, step) ||
        scan_spans_range(scan, alert, step) ||
        (!scan_owns(scan, alert) && overlaps_in_time(scan, alert, step))) {
        return true;
    }

    /* A second step in the same case starts from the first one's new level, and is not this one. */
    return scan_is_within(scan, first_bad, step, SAME_STEP_COMMITS) &&
           fabs(log(step->before / levels_at(levels, LEVEL_BEFORE))) <
               fabs(log(step->before / levels_at(levels, LEVEL_AFTER)));
}

void scan_set_range(const Scan *scan, Alert *alert, const Step *step)
{
    alert->good.run_id = scan_run_at(scan, step->last_before)->id;
    alert->bad.run_id = scan_run_at(scan, step->first_after)->id;
    text_replace(&alert->good.commit, scan_run_at(scan, step->last_before)->commit);
    text_replace(&alert->bad.commit, scan_run_at(scan, step->first_after)->commit);
}

/* Commits inside an alert's range that are measured later, as in a bisection, narrow it. */
static void narrow_range(const Scan *scan, Alert *alert, const Step *step)
{
    bool is_same = alert->good.run_id == scan_run_at(scan, step->last_before)->id &&
                   alert->bad.run_id == scan_run_at(scan, step->first_after)->id;
    bool is_within_one_commit =
        scan->commit_numbers[step->last_before] == scan->commit_numbers[step->first_after];
    if (step->is_clear && !is_same && !is_within_one_commit && scan_owns(scan, alert) &&
        lies_in_range(scan, alert, step)) {
        scan_set_range(scan, alert, step);
        g_ptr_array_add(scan->narrowed, alert);
    }
}

bool scan_narrow_known(const Scan *scan, const Step *step)
{
    for (guint i = 0; i < scan->alerts->len; i++) {
        if (alert_covers(scan, scan->alerts->pdata[i], step)) {
            narrow_range(scan, scan->alerts->pdata[i], step);
            return true;
        }
    }
    return false;
}
