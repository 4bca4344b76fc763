/* Settles a box's bounds by their evidence: the needless go, and one that is missing comes. */
#include "parts.h"

#include <float.h>
#include <math.h>

/* Scores run from 0 to 1 here. Were they taken to repeat exactly, any difference would count. */
#define SCORE_SCATTER_MIN 0.05

/* Cases that moved less than this share of a box's change did not move with it at all. */
#define UNMOVED_SHARE 0.25

/* The cases that a looser bound would let in. */
static Bin find_slab(const Axis *axis, const Bin *bins, const CodeBound *bound,
                     const CodeBound *looser)
{
    Bin slab = {0};
    for (guint code = 0; code <= axis->last_code; code++) {
        if (bound_takes(looser, code) && !bound_takes(bound, code)) {
            bin_add(&slab, &bins[code]);
        }
    }
    return slab;
}

/* The log-likelihood ratio for the slab's having a lower mean than the inside. */
static double evidence_of_difference(const Bin *inside, const Bin *slab)
{
    if (slab->count == 0) {
        return 0;
    }
    double count = inside->count + slab->count;
    double gap = fmax(inside->sum / inside->count - slab->sum / slab->count, 0);
    double between = gap * gap * inside->count * slab->count / count;
    double within = inside->squares - inside->sum * inside->sum / inside->count + slab->squares -
                    slab->sum * slab->sum / slab->count;
    within = fmax(within, count * SCORE_SCATTER_MIN * SCORE_SCATTER_MIN);
    return fmax(count / 2 * log1p(between / within), 2 * DBL_MIN);
}

static guint list_looser_bounds(const Axis *axis, const CodeBound *bound, CodeBound looser[3])
{
    guint count = 0;
    if (bound->is_set) {
        looser[count++] = (CodeBound){0};
    }
    if (bound->low > 1 && bound->high < axis->last_code) {
        looser[count++] = (CodeBound){.is_set = true, .low = 1, .high = bound->high};
        looser[count++] =
            (CodeBound){.is_set = true, .low = bound->low, .high = (guint16)axis->last_code};
    }
    return count;
}

static bool drop_weakest(const Space *space, Box *box, const BoxTally *tally, double least_evidence)
{
    CodeBound *weakest = NULL;
    CodeBound replacement = {0};
    for (guint i = space->axis_count; i-- > 0;) {
        CodeBound looser[3];
        guint count = list_looser_bounds(&space->axes[i], &box->bounds[i], looser);
        for (guint j = 0; j < count; j++) {
            Bin slab = find_slab(&space->axes[i], tally->bins[i], &box->bounds[i], &looser[j]);
            double evidence = evidence_of_difference(&tally->inside, &slab);
            if (evidence < least_evidence) {
                least_evidence = evidence;
                weakest = &box->bounds[i];
                replacement = looser[j];
            }
        }
    }
    if (weakest != NULL) {
        *weakest = replacement;
    }
    return weakest != NULL;
}

bool box_drop_weakest(const Space *space, Box *box, const GArray *cases, const float *scores,
                      double least_evidence)
{
    g_auto(BoxTally) tally = box_tally(space, box, cases, scores);
    return drop_weakest(space, box, &tally, least_evidence);
}

typedef struct {
    CodeBound *place;
    CodeBound bound;
    Bin slab;
    double shortfall; /* of the slab's scores from half of the box's mean */
} Cut;

static void find_cut(const Axis *axis, const Bin *bins, double mean, CodeBound *place, Cut *best)
{
    Bin lower = {0};
    Bin upper = {0};
    guint16 last = (guint16)axis->last_code;
    for (guint16 length = 1; length < last; length++) {
        bin_add(&lower, &bins[length]);
        bin_add(&upper, &bins[last + 1 - length]);
        Cut cuts[] = {{place, {.is_set = true, .low = length + 1, .high = last}, lower, 0},
                      {place, {.is_set = true, .low = 1, .high = last - length}, upper, 0}};
        for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
            cuts[i].shortfall = cuts[i].slab.count * mean / 2 - cuts[i].slab.sum;
            *best = cuts[i].shortfall > best->shortfall ? cuts[i] : *best;
        }
    }
}

bool box_cut_unmoved(const Space *space, Box *box, const GArray *cases, const Goal *goal,
                     double least_evidence)
{
    g_auto(BoxTally) tally = box_tally(space, box, cases, goal->scores);
    double mean = tally.inside.sum / tally.inside.count;
    Cut cut = {0};
    for (guint i = 0; i < space->axis_count; i++) {
        if (space->axes[i].type != AXIS_VALUES && !box->bounds[i].is_set &&
            tally.bins[i][CODE_ABSENT].count == 0) {
            find_cut(&space->axes[i], tally.bins[i], mean, &box->bounds[i], &cut);
        }
    }
    Bin rest = {tally.inside.count - cut.slab.count, tally.inside.sum - cut.slab.sum,
                tally.inside.squares - cut.slab.squares};
    if (cut.place == NULL || fmin(cut.slab.count, rest.count) < goal->min_cases ||
        cut.slab.sum > UNMOVED_SHARE * mean * cut.slab.count ||
        evidence_of_difference(&rest, &cut.slab) < least_evidence) {
        return false;
    }
    *cut.place = cut.bound;
    return true;
}

/* An open end stays open, unless one number is all that the range holds. */
static void tighten_range(const Axis *axis, const Bin *bins, CodeBound *bound)
{
    CodeBound tight = *bound;
    while (bins[tight.low].count == 0) {
        tight.low++;
    }
    while (bins[tight.high].count == 0) {
        tight.high--;
    }
    bool is_one_number = axis->type == AXIS_RANGE && tight.low == tight.high;
    bound->low = bound->low > 1 || is_one_number ? tight.low : bound->low;
    bound->high = bound->high < axis->last_code || is_one_number ? tight.high : bound->high;
}

static void tighten_values(const Axis *axis, const Bin *bins, CodeBound *bound)
{
    CodeBound tight = {.is_set = true};
    for (guint code = 1; code <= axis->last_code; code++) {
        if (bound_takes(bound, code) && bins[code].count > 0) {
            tight.values[tight.value_count++] = (guint16)code;
        }
    }
    *bound = tight;
}

void box_simplify(const Space *space, Box *box, const GArray *cases, const float *scores)
{
    BoxTally tally = box_tally(space, box, cases, scores);
    while (drop_weakest(space, box, &tally, DBL_MIN)) {
        box_tally_clear(&tally);
        tally = box_tally(space, box, cases, scores);
    }
    for (guint i = 0; i < space->axis_count; i++) {
        if (box->bounds[i].value_count > 0) {
            tighten_values(&space->axes[i], tally.bins[i], &box->bounds[i]);
        } else if (box->bounds[i].is_set) {
            tighten_range(&space->axes[i], tally.bins[i], &box->bounds[i]);
        }
    }
    box_tally_clear(&tally);
}
