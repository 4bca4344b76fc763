#include "gemmwatch/member.h"

#include "gate/policy.h"
#include "gemmwatch/lineage.h"
#include "gemmwatch/stats.h"

#include <math.h>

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
}

static void member_free(gpointer data)
{
    Member *member = data;
    g_ptr_array_unref(member->runs);
    timeline_clear(&member->own);
    timeline_clear(&member->pooled);
    g_free(member->coverage);
    g_hash_table_unref(member->pasts);
    g_free(member);
}

static Timeline timeline_of(const History *history, GArray *rows)
{
    Timeline timeline = {.rows = rows};
    timeline.points = history_number_points(history, rows, &timeline.point_count);
    return timeline;
}

static const Timeline *pooled_timeline(Member *member)
{
    const GPtrArray *runs = member->history->runs;
    if (member->pooled.rows == NULL) {
        GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint i = runs->len; i-- > 0 && rows->len < POOLED_RUNS_MAX;) {
            if (g_strcmp0(((const Run *)runs->pdata[i])->suite, member->run->suite) == 0) {
                g_array_prepend_val(rows, i);
            }
        }
        member->pooled = timeline_of(member->history, rows);
    }
    return &member->pooled;
}

static Member *find_member(const GPtrArray *members, const Run *run)
{
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        for (guint j = 0; j < member->runs->len; j++) {
            const Run *other = member->runs->pdata[j];
            if (run->rerun_of != NULL && runs_are_one_measurement(run, other)) {
                return member;
            }
        }
    }
    for (guint i = 0; i < members->len; i++) {
        if (runs_share_a_stream(((Member *)members->pdata[i])->run, run)) {
            return members->pdata[i];
        }
    }
    return NULL;
}

/* First runs come before reruns, so that each rerun finds the run that it repeats. */
static void add_runs(GPtrArray *members, const GPtrArray *runs, bool makes_members)
{
    for (int is_rerun = 0; is_rerun <= 1; is_rerun++) {
        for (guint i = 0; i < runs->len; i++) {
            Run *run = runs->pdata[i];
            if ((run->rerun_of != NULL) != is_rerun) {
                continue;
            }
            Member *member = find_member(members, run);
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
    add_runs(members, runs, true);
    add_runs(members, reruns, false);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)reruns, NULL, NULL);
    for (guint i = 0; history != NULL && i < members->len; i++) {
        Member *member = members->pdata[i];
        member->history = history;
        member->own = timeline_of(history, history_rows_of_stream(history, member->run->stream_id));
        const Timeline *expecting =
            member->own.rows->len > 0 ? &member->own : pooled_timeline(member);
        member->coverage = coverage_find(
            &(CoverageQuestion){history, expecting->rows, member->runs, all, removals});
    }
    return members;
}

static double *values_on(const Timeline *timeline, const Series *series, guint *count)
{
    double *values = g_new(double, timeline->point_count + 1);
    for (guint i = 0; i < timeline->point_count; i++) {
        values[i] = NAN;
    }
    for (guint i = 0; i < timeline->rows->len; i++) {
        double *held = &values[timeline->points[i]];
        double value = series->values[g_array_index(timeline->rows, guint, i)];
        if (!isnan(value)) {
            *held = (series->higher_is_better ? fmax : fmin)(*held, value);
        }
    }
    *count = 0;
    for (guint i = 0; i < timeline->point_count; i++) {
        *count += !isnan(values[i]);
    }
    return values;
}

/*
 * By how much every one of the member's few runs lies to one side of the peers' runs just before
 * it, as a factor; 1 where they do not agree, or the peers' own scatter could explain it.
 */
static double own_offset(const Member *member, const Series *series)
{
    const GArray *rows = member->pooled.rows;
    g_autofree double *peers = g_new(double, rows->len + 1);
    guint peer_count = 0;
    guint own_count = 0;
    double least = INFINITY;
    double most = -INFINITY;
    for (int is_own = 0; is_own <= 1; is_own++) {
        for (guint i = 0, seen = 0; i < rows->len; i++) {
            guint row = g_array_index(rows, guint, i);
            double score = score_of(series->values[row], false);
            if (isnan(score)) {
                continue;
            }
            if (!runs_share_a_stream(member->history->runs->pdata[row], member->run)) {
                peers[seen++] = score;
                peer_count = MAX(peer_count, seen);
            } else if (is_own && peer_count > 0) {
                guint count = MIN(peer_count, HISTORY_MIN_POINTS);
                double offset = score - stats_median(peers + MAX(seen, count) - count, count);
                least = fmin(least, offset);
                most = fmax(most, offset);
                own_count++;
            }
        }
    }
    double offset = own_count < 2 ? 0 : least > 0 ? least : fmin(most, 0);
    return offset != 0 && fabs(offset) > OWN_OFFSET_SCALES * noise_of(peers, peer_count).scale
               ? exp(offset)
               : 1;
}

/* The peers' figures, moved to the member's own level where it clearly has one. */
static double *pooled_values(Member *member, const Series *series, guint *count)
{
    const Timeline *timeline = pooled_timeline(member);
    double factor = own_offset(member, series);
    const GPtrArray *runs = member->history->runs;
    g_autofree double *moved = g_memdup2(series->values, runs->len * sizeof(double));
    for (guint i = 0; i < runs->len && factor != 1; i++) {
        moved[i] *= runs_share_a_stream(runs->pdata[i], member->run) ? 1 : factor;
    }
    return values_on(
        timeline, &(Series){.higher_is_better = series->higher_is_better, .values = moved}, count);
}

static void find_level(Past *past, bool higher_is_better)
{
    guint length = past->timeline->point_count;
    past->scores = g_new(double, length + 1);
    for (guint i = 0; i < length; i++) {
        past->scores[i] = score_of(past->values[i], higher_is_better);
        past->reaches_zero |= past->values[i] <= 0;
    }
    g_autofree double *present =
        g_memdup2(past->reaches_zero ? past->values : past->scores, length * sizeof(double));
    size_t count = stats_keep_present(present, length);
    if (past->reaches_zero) {
        size_t recent = MIN(count, HISTORY_MIN_POINTS);
        past->level = stats_median(present + count - recent, recent);
    } else {
        past->noise = noise_of(present, count);
        past->level = score_to_value(past->noise.level, higher_is_better);
    }
}

static Past *past_new(Member *member, const Series *series)
{
    Past *past = g_new0(Past, 1);
    past->timeline = &member->own;
    past->values = values_on(&member->own, series, &past->count);
    if (past->count < HISTORY_MIN_POINTS && member->own.rows->len < member->history->runs->len) {
        g_free(past->values);
        past->values = pooled_values(member, series, &past->count);
        past->timeline = &member->pooled;
    }
    if (past->count > 0) {
        find_level(past, series->higher_is_better);
    }
    return past;
}

const Past *member_past(Member *member, const GPtrArray *configs, const Result *result,
                        bool takes_best)
{
    if (configs == NULL || configs->len == 0) {
        return NULL;
    }
    g_autoptr(Series) best =
        takes_best && configs->len > 1 ? series_best_of(configs, member->history->runs->len) : NULL;
    const Series *series = best != NULL ? best
                           : takes_best ? configs->pdata[0]
                                        : series_with_config(configs, result->config);
    if (series == NULL || !series_has_unit_of(series, result)) {
        return NULL;
    }
    gconstpointer key = best != NULL ? member->history->cases->pdata[best->case_number] : series;
    Past *past = g_hash_table_lookup(member->pasts, key);
    if (past == NULL) {
        past = past_new(member, series);
        g_hash_table_insert(member->pasts, (gpointer)key, past);
    }
    return past->count > 0 ? past : NULL;
}
