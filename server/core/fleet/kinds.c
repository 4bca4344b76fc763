/* Which nodes are slower than the rest in work that is no sweep, such as GEMMs. */
#include "parts.h"

#include "gemmwatch/roofline.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* Healthy devices of one model differ by up to this much. */
#define SMALLEST_SLOWDOWN 0.04

/* In spreads. Few members give a poor measure of the spread, so the bound widens for them. */
#define BOUND_SPREADS 3.5
#define BOUND_SPREADS_PER_MEMBER 16.0

/* Members beyond this are set aside before the level and the spread of the rest are measured. */
#define PLAIN_SLOWDOWN 0.10

/* A fault often strikes one kind of work alone, which a median over all cases would hide. */
static char *kind_of(const Case *subject, const Device *profile)
{
    const char *dtype = fields_text(&subject->params, "dtype");
    return g_strconcat(roofline_of(profile, subject, 0).bound == BOUND_MEMORY ? "memory-bound "
                                                                              : "",
                       dtype != NULL ? dtype : "", dtype != NULL ? " " : "", subject->op, NULL);
}

static FleetCase *case_at(const PeerGroup *peers, const GArray *positions, guint index)
{
    return peers->cases->pdata[g_array_index(positions, guint, index)];
}

static void accuse(const PeerGroup *peers, Peer *member, const char *kind, const GArray *positions,
                   double score, double bound)
{
    size_t measured = 0;
    for (guint i = 0; i < positions->len; i++) {
        measured += !isnan(case_at(peers, positions, i)->scores[member->position]);
    }
    peer_accuse(peers, member, positions, score,
                g_strdup_printf(
                    "%.1f%% slower than its peers over %zu %s%scase%s, where the bound is %.1f%%",
                    100 * expm1(score), measured, kind != NULL ? kind : "", kind != NULL ? " " : "",
                    text_plural(measured), 100 * expm1(bound)));
}

static double *member_medians(const PeerGroup *peers, const GArray *positions)
{
    double *medians = g_new(double, peers->members->len);
    g_autofree double *scores = g_new(double, positions->len);
    for (guint i = 0; i < peers->members->len; i++) {
        for (guint j = 0; j < positions->len; j++) {
            scores[j] = case_at(peers, positions, j)->scores[i];
        }
        medians[i] = stats_median(scores, stats_keep_present(scores, positions->len));
    }
    return medians;
}

/* A NULL kind is all of them. */
static GArray *positions_of(const PeerGroup *peers, const char *kind)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < peers->cases->len; i++) {
        const char *own = ((const FleetCase *)peers->cases->pdata[i])->kind;
        if (own != NULL && (kind == NULL || g_str_equal(own, kind))) {
            g_array_append_val(positions, i);
        }
    }
    return positions;
}

/* The members' medians, with NAN for those that are plainly slow. */
static double *without_slow(const PeerGroup *peers, const double *medians, guint kind_count)
{
    Level level = healthy_level(peers, medians, log1p(PLAIN_SLOWDOWN), kind_count);
    double *rest = g_new(double, peers->members->len);
    for (guint i = 0; i < peers->members->len; i++) {
        rest[i] = medians[i] > level.centre + level.bound ? NAN : medians[i];
    }
    return rest;
}

static void centre_on_healthy(const PeerGroup *peers, const char *kind, guint kind_count)
{
    guint member_count = peers->members->len;
    g_autoptr(GArray) positions = positions_of(peers, kind);
    g_autofree double *medians = member_medians(peers, positions);
    g_autofree double *rest = without_slow(peers, medians, kind_count);
    g_autofree double *scores = g_new(double, member_count);
    for (guint j = 0; j < positions->len; j++) {
        FleetCase *column = case_at(peers, positions, j);
        for (guint i = 0; i < member_count; i++) {
            scores[i] = isnan(rest[i]) ? NAN : column->scores[i];
        }
        size_t count = 0;
        double middle = healthy_middle(scores, member_count, &count);
        case_shift_level(column, member_count, count > 0 ? middle : 0);
    }
}

/* One kind of work is named only where it shows far more than all of them do. */
static void judge_kind(const PeerGroup *peers, const char *kind, guint kind_count)
{
    guint member_count = peers->members->len;
    g_autoptr(GArray) positions = positions_of(peers, kind);
    g_autofree double *medians = member_medians(peers, positions);
    g_autofree double *distances = without_slow(peers, medians, kind_count);
    size_t count = 0;
    double middle = healthy_middle(distances, member_count, &count);
    for (guint i = 0; i < member_count; i++) {
        distances[i] = fabs(distances[i] - middle);
    }
    double spread = healthy_middle(distances, member_count, &count) / NORMAL_MEDIAN_DEVIATION;

    /* Each further test is one more chance for noise, and so is a median of few cases. */
    double spreads = BOUND_SPREADS + BOUND_SPREADS_PER_MEMBER / (double)count +
                     (kind != NULL ? log(kind_count) : 0);
    double least = log1p(SMALLEST_SLOWDOWN) * (1 + 0.5 / positions->len);
    double bound = fmax(least, spreads * spread);
    for (guint i = 0; i < member_count; i++) {
        Peer *member = peers->members->pdata[i];
        double score = medians[i] - middle;
        member->score = kind == NULL ? score : member->score;
        if (score > bound && (!member->is_slow || score > 2 * member->slow_score)) {
            accuse(peers, member, kind, positions, score, bound);
        }
    }
}

void kinds_judge(PeerGroup *peers, const Device *profile)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    for (guint i = 0; i < peers->cases->len; i++) {
        FleetCase *column = peers->cases->pdata[i];
        if (case_is_collective(&column->series->subject)) {
            continue;
        }
        column->kind = kind_of(&column->series->subject, profile);
        if (!text_list_contains(kinds, column->kind)) {
            g_ptr_array_add(kinds, column->kind);
        }
    }
    for (guint i = 0; i < kinds->len; i++) {
        centre_on_healthy(peers, kinds->pdata[i], kinds->len);
    }
    if (kinds->len > 0) {
        judge_kind(peers, NULL, kinds->len);
    }
    for (guint i = 0; kinds->len > 1 && i < kinds->len; i++) {
        judge_kind(peers, kinds->pdata[i], kinds->len);
    }
}
