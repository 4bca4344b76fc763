/* A member's past: its own runs as points, and what its peers add where those are few or old. */
#include "timeline.h"

#include "gate/policy.h"
#include "gemmwatch/stats.h"

#include <math.h>

/* A peer's run of a later commit, and the runs that show how that peer differs from the member. */
typedef struct {
    guint row;
    guint point;
    guint pair_count;
    guint peer_rows[STAND_IN_PAIRS];
    guint own_rows[STAND_IN_PAIRS];
} StandIn;

static Timeline timeline_of(const History *history, GArray *rows)
{
    Timeline timeline = {.rows = rows};
    timeline.points = history_number_points(history, rows, &timeline.point_count);
    timeline.last_rows = g_new0(guint, timeline.point_count + RECENT_POINTS);
    for (guint i = 0; i < rows->len; i++) {
        timeline.last_rows[timeline.points[i]] = g_array_index(rows, guint, i);
    }
    return timeline;
}

const Timeline *member_pooled_timeline(Member *member)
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

static guint nearest_row(const GArray *rows, const guint *commits, guint row)
{
    guint nearest = g_array_index(rows, guint, 0);
    for (guint i = 1; i < rows->len; i++) {
        guint offered = g_array_index(rows, guint, i);
        if (ABS((int)commits[offered] - (int)commits[row]) <=
            ABS((int)commits[nearest] - (int)commits[row])) {
            nearest = offered;
        }
    }
    return nearest;
}

/* Pairs the peer's runs from before the member's last with those of the member nearest to them. */
static StandIn stand_in_for(const Member *member, const guint *commits, guint last, guint row)
{
    const GPtrArray *runs = member->history->runs;
    StandIn stand_in = {.row = row, .point = member->own.point_count};
    for (guint i = row; i-- > 0 && stand_in.pair_count < STAND_IN_PAIRS;) {
        if (commits[i] <= last && runs_share_a_stream(runs->pdata[i], runs->pdata[row])) {
            stand_in.peer_rows[stand_in.pair_count] = i;
            stand_in.own_rows[stand_in.pair_count++] = nearest_row(member->own.rows, commits, i);
        }
    }
    return stand_in;
}

/* Where nodes take turns, a member's last run may be many commits behind the candidate's base. */
void member_find_timeline(Member *member)
{
    const History *history = member->history;
    Timeline *own = &member->own;
    *own = timeline_of(history, history_rows_of_stream(history, member->run->stream_id));
    member->stand_ins = g_array_new(FALSE, FALSE, sizeof(StandIn));
    if (own->point_count < HISTORY_MIN_POINTS) {
        return;
    }
    g_autofree guint *commits = history_number_commits(history);
    guint last = commits[own->last_rows[own->point_count - 1]];
    guint newest = commits[history->runs->len - 1];
    for (guint row = 0; row < history->runs->len; row++) {
        const Run *run = history->runs->pdata[row];
        if (commits[row] <= last || commits[row] + RECENT_POINTS <= newest || run->commit == NULL) {
            continue;
        }
        StandIn stand_in = stand_in_for(member, commits, last, row);
        stand_in.point -= commits[own->last_rows[own->point_count - 1]] == commits[row];
        own->point_count = stand_in.point + 1;
        own->last_rows[stand_in.point] = row;
        g_array_append_val(member->stand_ins, stand_in);
    }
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
    const Timeline *timeline = member_pooled_timeline(member);
    double factor = own_offset(member, series);
    const GPtrArray *runs = member->history->runs;
    g_autofree double *moved = g_memdup2(series->values, runs->len * sizeof(double));
    for (guint i = 0; i < runs->len && factor != 1; i++) {
        moved[i] *= runs_share_a_stream(runs->pdata[i], member->run) ? 1 : factor;
    }
    return values_on(
        timeline, &(Series){.higher_is_better = series->higher_is_better, .values = moved}, count);
}

static double stand_in_value(const StandIn *stand_in, const Series *series)
{
    double ratios[STAND_IN_PAIRS];
    for (guint i = 0; i < stand_in->pair_count; i++) {
        double ratio =
            series->values[stand_in->own_rows[i]] / series->values[stand_in->peer_rows[i]];
        ratios[i] = isfinite(ratio) && ratio > 0 ? ratio : NAN;
    }
    return series->values[stand_in->row] *
           stats_median(ratios, stats_keep_present(ratios, stand_in->pair_count));
}

/* Each commit that only peers measured gets the median of what they say of the member. */
static void add_stand_ins(const Member *member, const Series *series, Past *past)
{
    const StandIn *stand_ins = (const StandIn *)member->stand_ins->data;
    g_autofree double *values = g_new(double, member->stand_ins->len);
    for (guint i = 0; i < member->stand_ins->len;) {
        guint point = stand_ins[i].point;
        size_t count = 0;
        for (; i < member->stand_ins->len && stand_ins[i].point == point; i++) {
            values[count++] = stand_in_value(&stand_ins[i], series);
        }
        past->values[point] = stats_median(values, stats_keep_present(values, count));
        past->count += !isnan(past->values[point]);
    }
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
    } else {
        add_stand_ins(member, series, past);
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
