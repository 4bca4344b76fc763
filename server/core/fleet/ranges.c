/* Each range of a sweep's sizes is judged by itself, and a member is as bad as its worst. */
#include "parts.h"

#include "gemmwatch/noise.h"
#include "gemmwatch/roofline.h"
#include "gemmwatch/stats.h"

#include <math.h>

#define MIB (1024.0 * 1024)

/* From this size on, the link's rate decides the time. */
#define LINK_BOUND_BYTES (128 * MIB)

/* From this size on, healthy members' times hardly scatter. */
#define STEADY_BYTES (32 * MIB)

/* A link at half its rate is beyond this, and the model's own error is within it. */
#define LINK_SLOWDOWN 1.7

/* The healthy band leaves out this share at either edge, so that a spike does not widen it. */
#define BAND_TAIL 0.05

/*
 * The least slowdown that counts, from each size on. Healthy pairs differ by the switches between
 * them, most of all where latency decides the time, so they are allowed more than single nodes.
 */
static const struct {
    double from_bytes;
    double of_node;
    double of_pair;
} allowances[] = {
    {0, 0.50, 1.00},          {MIB, 0.20, 0.35},        {32 * MIB, 0.06, 0.15},
    {1024 * MIB, 0.06, 0.15}, {8192 * MIB, 0.06, 0.15},
};

enum {
    RANGE_SIZES_MIN = 3, /* so that one spike is outvoted */
    LARGEST_ALLOWANCE = G_N_ELEMENTS(allowances) - 1,
};

typedef struct {
    PeerGroup *peers;
    FleetSweep *sweep;
    bool takes_pairs;
    guint test_count;
    bool *is_slow;       /* by member */
    const char **doubts; /* by member: why it cannot be called healthy, or NULL */
} Trial;

static FleetCase *case_at(const FleetSweep *sweep, guint position)
{
    return sweep->cases->pdata[position];
}

static size_t allowance_of(const FleetCase *column)
{
    size_t step = LARGEST_ALLOWANCE;
    while (column->size_bytes < allowances[step].from_bytes) {
        step--;
    }
    return step;
}

static guint count_sizes(const FleetSweep *sweep, guint first, guint end)
{
    guint count = 0;
    for (guint i = first; i < end; i++) {
        count += i == first || case_at(sweep, i)->size_bytes != case_at(sweep, i - 1)->size_bytes;
    }
    return count;
}

/* Too few sizes join their neighbours, unless latency decides one side and bandwidth the other. */
static void split_into_ranges(FleetSweep *sweep)
{
    guint count = sweep->cases->len;
    guint first = 0;
    for (guint end = 1; end <= count; end++) {
        bool is_cut = end == count;
        if (!is_cut) {
            size_t step = allowance_of(case_at(sweep, end)) - allowance_of(case_at(sweep, end - 1));
            is_cut = step > 1 || (step == 1 && count_sizes(sweep, first, end) >= RANGE_SIZES_MIN &&
                                  count_sizes(sweep, end, count) >= RANGE_SIZES_MIN - 1);
        }
        if (is_cut) {
            SizeRange range = {first, end, NAN};
            g_array_append_val(sweep->ranges, range);
            first = end;
        }
    }
}

/* Each member's median over the cases that enough members have, moved by `offsets` if given. */
static double *member_medians(const Trial *trial, const SizeRange *range, const double *offsets)
{
    guint member_count = trial->peers->members->len;
    double *medians = g_new(double, member_count);
    g_autofree double *scores = g_new(double, range->end - range->first);
    for (guint i = 0; i < member_count; i++) {
        size_t count = 0;
        for (guint j = range->first; j < range->end; j++) {
            const FleetCase *column = case_at(trial->sweep, j);
            double unjudged = column->position != G_MAXUINT ? 0 : NAN;
            scores[count] = column->scores[i] + (offsets != NULL ? offsets[j] : unjudged);
            count += !isnan(scores[count]);
        }
        double upper = 0;
        stats_middle(scores, count, &medians[i], &upper);
    }
    return medians;
}

/* The median of all may be a slow member's figure, and slow members' curves have another shape. */
static void centre_on_healthy(const Trial *trial, const SizeRange *range, const double *medians,
                              Level level)
{
    guint member_count = trial->peers->members->len;
    g_autofree double *healthy = g_new(double, member_count);
    for (guint j = range->first; j < range->end; j++) {
        FleetCase *column = case_at(trial->sweep, j);
        size_t count = 0;
        for (guint i = 0; i < member_count; i++) {
            healthy[count] = column->scores[i];
            count += fabs(medians[i] - level.centre) <= level.bound && !isnan(healthy[count]);
        }
        double middle = level.centre;
        double upper = 0;
        if (count > 0) {
            stats_middle(healthy, count, &middle, &upper);
            column->low = stats_quantile(healthy, count, BAND_TAIL) - middle;
            column->high = stats_quantile(healthy, count, 1 - BAND_TAIL) - middle;
        }
        case_shift_level(column, member_count, middle);
    }
}

static char *slowdown_describe(double score)
{
    return score < log(2) ? g_strdup_printf("%.1f%% slower than", 100 * expm1(score))
                          : g_strdup_printf("%.1f times as slow as", exp(score));
}

static void accuse(const Trial *trial, const SizeRange *range, Peer *member, double score)
{
    if (member->is_slow && member->slow_score >= score) {
        return;
    }
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint j = range->first; j < range->end; j++) {
        if (case_at(trial->sweep, j)->position != G_MAXUINT) {
            g_array_append_val(positions, case_at(trial->sweep, j)->position);
        }
    }
    g_autofree char *slowdown = slowdown_describe(score);
    g_autofree char *where = range_describe(trial->sweep, range);
    peer_accuse(trial->peers, member, positions, score,
                g_strdup_printf("%s its healthy peers in %s, where the bound is %.0f%%", slowdown,
                                where, 100 * expm1(range->bound)));
}

static void doubt_measured(const Trial *trial, const SizeRange *range)
{
    for (guint j = range->first; j < range->end; j++) {
        for (guint i = 0; i < trial->peers->members->len; i++) {
            if (!isnan(case_at(trial->sweep, j)->scores[i])) {
                trial->doubts[i] = "it has figures that no two of its peers have";
            }
        }
    }
}

static void judge_range(const Trial *trial, SizeRange *range)
{
    FleetSweep *sweep = trial->sweep;
    size_t step = allowance_of(case_at(sweep, (range->first + range->end - 1) / 2));
    double least = log1p(trial->takes_pairs ? allowances[step].of_pair : allowances[step].of_node);

    /* Nothing outvotes a spike in a figure that stands alone. */
    least *= range->end - range->first == 1 ? 1.5 : 1;
    g_autofree double *rough = member_medians(trial, range, NULL);
    Level level = healthy_level(trial->peers, rough, least, trial->test_count);
    if (isnan(level.centre)) {
        doubt_measured(trial, range);
        return;
    }
    centre_on_healthy(trial, range, rough, level);
    g_autofree double *scores = member_medians(trial, range, NULL);
    range->bound = healthy_level(trial->peers, scores, least, trial->test_count).bound;

    guint member_count = trial->peers->members->len;
    guint present_count = 0;
    for (guint i = 0; i < member_count; i++) {
        present_count += !isnan(scores[i]);
    }
    bool is_usual = 2 * present_count > member_count - sweep->counts[HEALTH_NOT_MEASURED];
    for (guint i = 0; i < member_count; i++) {
        if (is_usual && isnan(scores[i])) {
            trial->doubts[i] = "it lacks sizes that most of its peers ran";
        } else if (scores[i] < -widest_bound(least)) {
            trial->doubts[i] = "either its test is unsound or most of the fleet is slow, as it is "
                               "far faster than its peers";
        }
        bool is_slow = scores[i] > range->bound;
        if (trial->is_slow[i] ? is_slow && scores[i] > sweep->scores[i] : !isnan(scores[i])) {
            sweep->scores[i] = (float)scores[i];
        }
        if (is_slow) {
            trial->is_slow[i] = true;
            accuse(trial, range, trial->peers->members->pdata[i], scores[i]);
        }
    }
}

static guint next_size(const FleetSweep *sweep, guint position)
{
    guint next = position + 1;
    while (next < sweep->cases->len &&
           case_at(sweep, next)->size_bytes == case_at(sweep, position)->size_bytes) {
        next++;
    }
    return next;
}

/* NAN unless the member was judged in every case. */
static double least_score(const FleetSweep *sweep, const SizeRange *range, guint member)
{
    double least = INFINITY;
    for (guint j = range->first; j < range->end; j++) {
        const FleetCase *column = case_at(sweep, j);
        if (isnan(column->low) || isnan(column->scores[member])) {
            return NAN;
        }
        least = fmin(least, column->scores[member]);
    }
    return least;
}

/* A link that gives way only under load is outvoted in its range, yet two sizes are no spike. */
static void judge_neighbours(const Trial *trial)
{
    FleetSweep *sweep = trial->sweep;
    double bound = widest_bound(log1p(trial->takes_pairs ? allowances[LARGEST_ALLOWANCE].of_pair
                                                         : allowances[LARGEST_ALLOWANCE].of_node));
    for (guint end = sweep->cases->len, first = end; first-- > 0;) {
        guint second = next_size(sweep, first);
        bool starts_size = first == 0 || next_size(sweep, first - 1) == first;
        if (!starts_size || second == end || !(case_at(sweep, first)->size_bytes >= STEADY_BYTES)) {
            continue;
        }
        SizeRange both = {first, next_size(sweep, second), bound};
        for (guint i = 0; i < trial->peers->members->len; i++) {
            double score = trial->is_slow[i] ? NAN : least_score(sweep, &both, i);
            if (score > bound) {
                trial->is_slow[i] = true;
                sweep->scores[i] = (float)score;
                accuse(trial, &both, trial->peers->members->pdata[i], score);
            }
        }
    }
}

/* Each case's level against the profile's prediction; NAN where its links do not decide that. */
static double *offsets_from_links(const Trial *trial, const Device *profile)
{
    double *offsets = g_new(double, trial->sweep->cases->len);
    guint node_count = trial->takes_pairs ? 2 : 1;
    for (guint j = 0; j < trial->sweep->cases->len; j++) {
        const FleetCase *column = case_at(trial->sweep, j);
        const Case *subject = &column->series->subject;
        Work work = {0};
        Prediction prediction = {0};
        bool is_known = column->size_bytes >= LINK_BOUND_BYTES && series_is_time(column->series) &&
                        g_str_equal(subject->metric, METRIC_TIME) &&
                        work_of(profile, subject, node_count, &work, NULL) &&
                        work.level != LEVEL_NONE &&
                        quantity_is_confirmed(&profile->grid[work.level].bandwidth) &&
                        device_predict(profile, subject, node_count, &prediction, NULL);
        offsets[j] = is_known ? column->level - score_of(prediction.time_s, false) : NAN;
    }
    return offsets;
}

/* Members that are all alike have no healthy peer to show that they are slow. */
static void hold_against_links(const Trial *trial, const Device *profile)
{
    FleetSweep *sweep = trial->sweep;
    g_autofree double *offsets = offsets_from_links(trial, profile);
    size_t count = 0;
    sweep->link_score = healthy_middle(offsets, sweep->cases->len, &count);
    if (!(sweep->link_score > log(LINK_SLOWDOWN))) {
        return;
    }
    g_autofree double *scores =
        member_medians(trial, &(SizeRange){0, sweep->cases->len, NAN}, offsets);
    sweep->is_only_slow_for_links = g_new0(bool, trial->peers->members->len);
    for (guint i = 0; i < trial->peers->members->len; i++) {
        Peer *member = trial->peers->members->pdata[i];
        if (!(scores[i] > log(LINK_SLOWDOWN) / 2) || sweep->states[i] >= HEALTH_SLOW) {
            continue;
        }
        sweep->states[i] = HEALTH_SLOW;
        sweep->scores[i] = (float)scores[i];
        sweep->is_only_slow_for_links[i] = true;
        if (!member->is_slow) {
            g_autofree char *slowdown = slowdown_describe(scores[i]);
            peer_accuse(trial->peers, member, NULL, scores[i],
                        g_strdup_printf("%s the links of the profile %s allow in %s", slowdown,
                                        profile->name, sweep->name));
        }
    }
}

static void count_states(FleetSweep *sweep, guint member_count)
{
    for (Health health = 0; health < HEALTH_COUNT; health++) {
        sweep->counts[health] = 0;
    }
    for (guint i = 0; i < member_count; i++) {
        sweep->counts[sweep->states[i]]++;
    }
}

static void mark_measured(FleetSweep *sweep, guint member_count)
{
    for (guint j = 0; j < sweep->cases->len; j++) {
        const float *scores = case_at(sweep, j)->scores;
        for (guint i = 0; i < member_count; i++) {
            if (!isnan(scores[i])) {
                sweep->states[i] = MAX(sweep->states[i], HEALTH_NOT_JUDGED);
            }
        }
    }
    count_states(sweep, member_count);
}

static void settle_state(const Trial *trial, Peer *member)
{
    guint i = member->position;
    guint8 *state = &trial->sweep->states[i];
    const char *doubt = trial->doubts[i];
    if (*state != HEALTH_NOT_JUDGED) {
        return;
    }
    if (doubt == NULL && isnan(trial->sweep->scores[i])) {
        doubt = "it shares no size with two of its peers";
    }
    if (trial->is_slow[i] || doubt == NULL) {
        *state = trial->is_slow[i] ? HEALTH_SLOW : HEALTH_HEALTHY;
        return;
    }
    member->health = HEALTH_NOT_JUDGED;
    if (member->reason == NULL) {
        member->reason = g_strdup_printf("%s in %s", doubt, trial->sweep->name);
    }
}

static void judge_sweep(Trial trial, const Device *profile)
{
    guint member_count = trial.peers->members->len;
    g_autofree bool *is_slow = g_new0(bool, member_count);
    g_autofree const char **doubts = g_new0(const char *, member_count);
    trial.is_slow = is_slow;
    trial.doubts = doubts;
    mark_measured(trial.sweep, member_count);
    for (guint i = 0; i < trial.sweep->ranges->len; i++) {
        judge_range(&trial, &g_array_index(trial.sweep->ranges, SizeRange, i));
    }
    judge_neighbours(&trial);
    for (guint i = 0; i < member_count; i++) {
        settle_state(&trial, trial.peers->members->pdata[i]);
    }
    if (profile != NULL && trial.sweep->cases->len > 0) {
        hold_against_links(&trial, profile);
    }
    for (guint i = 0; i < member_count; i++) {
        Peer *member = trial.peers->members->pdata[i];
        member->score = fmax(member->score, trial.sweep->scores[i]);
    }
    count_states(trial.sweep, member_count);
}

void sweeps_judge(PeerGroup *peers, const Device *profile, bool takes_pairs)
{
    Trial trial = {.peers = peers, .takes_pairs = takes_pairs};
    for (guint i = 0; i < peers->sweeps->len; i++) {
        FleetSweep *sweep = peers->sweeps->pdata[i];
        split_into_ranges(sweep);
        trial.test_count += sweep->ranges->len;
    }
    for (guint i = 0; i < peers->sweeps->len; i++) {
        trial.sweep = peers->sweeps->pdata[i];
        judge_sweep(trial, profile);
    }
}
