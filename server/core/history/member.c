/* Sorts the runs of a commit into members. */
#include "timeline.h"

#include "gate/policy.h"
#include "gemmwatch/lineage.h"

static void past_free(gpointer data)
{
    Past *past = data;
    g_free(past->values);
    g_free(past->scores);
    g_free(past);
}

static void timeline_clear(Timeline *timeline)
{
    g_clear_pointer(&timeline->rows, g_array_unref);
    g_free(timeline->points);
    g_free(timeline->last_rows);
}

static void member_free(gpointer data)
{
    Member *member = data;
    g_ptr_array_unref(member->runs);
    timeline_clear(&member->own);
    timeline_clear(&member->pooled);
    g_clear_pointer(&member->stand_ins, g_array_unref);
    g_free(member->coverage);
    g_hash_table_unref(member->pasts);
    g_free(member);
}

/* Another node or GPU has its own level, so it cannot repeat a run that meets its own history. */
static bool can_repeat(const History *history, const Run *rerun, const Run *first)
{
    bool is_elsewhere =
        (rerun->node != NULL && first->node != NULL && !g_str_equal(rerun->node, first->node)) ||
        (rerun->device_index != first->device_index && rerun->device_index != DEVICE_INDEX_NONE &&
         first->device_index != DEVICE_INDEX_NONE);
    g_autoptr(GArray) own =
        is_elsewhere && history != NULL ? history_rows_of_stream(history, first->stream_id) : NULL;
    return own == NULL || own->len < HISTORY_MIN_POINTS;
}

/* With passing nodes, a job that is tried again lands on another node, and is still a rerun. */
static Member *find_member(const GPtrArray *members, const History *history, bool has_passing_nodes,
                           const Run *run)
{
    for (guint i = 0; i < members->len && run->rerun_of != NULL; i++) {
        Member *member = members->pdata[i];
        for (guint j = 0; j < member->runs->len; j++) {
            if (runs_are_one_measurement(run, member->runs->pdata[j]) &&
                can_repeat(history, run, member->run)) {
                return member;
            }
        }
    }
    for (guint i = 0; i < members->len; i++) {
        const Run *other = ((Member *)members->pdata[i])->run;
        if (runs_share_a_stream(other, run) ||
            (has_passing_nodes && other->device_index == run->device_index)) {
            return members->pdata[i];
        }
    }
    return NULL;
}

/* First runs come before reruns, so that each rerun finds the run that it repeats. */
static void add_runs(GPtrArray *members, const History *history, bool has_passing_nodes,
                     const GPtrArray *runs, bool makes_members)
{
    for (int is_rerun = 0; is_rerun <= 1; is_rerun++) {
        for (guint i = 0; i < runs->len; i++) {
            Run *run = runs->pdata[i];
            if ((run->rerun_of != NULL) != is_rerun) {
                continue;
            }
            Member *member = find_member(members, history, has_passing_nodes, run);
            if (member == NULL && makes_members) {
                member = g_new0(Member, 1);
                member->run = run;
                member->runs = g_ptr_array_new();
                member->pasts = g_hash_table_new_full(NULL, NULL, NULL, past_free);
                g_ptr_array_add(members, member);
            }
            if (member != NULL) {
                g_ptr_array_add(member->runs, run);
            }
        }
    }
}

GPtrArray *members_new(const History *history, const GPtrArray *runs, const GPtrArray *reruns,
                       const Removals *removals)
{
    GPtrArray *members = g_ptr_array_new_with_free_func(member_free);
    bool has_passing_nodes = history != NULL && history_has_passing_nodes(history);
    add_runs(members, history, has_passing_nodes, runs, true);
    add_runs(members, history, has_passing_nodes, reruns, false);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)reruns, NULL, NULL);
    for (guint i = 0; history != NULL && i < members->len; i++) {
        Member *member = members->pdata[i];
        member->history = history;
        member_find_timeline(member);
        const Timeline *expecting =
            member->own.rows->len > 0 ? &member->own : member_pooled_timeline(member);
        member->coverage = coverage_find(
            &(CoverageQuestion){history, expecting->rows, member->runs, all, removals});
    }
    return members;
}
