/* Finds the box whose mean explains most of the scores' squares: their sum squared, over count. */
#include "parts.h"

#include <math.h>

/* Each choice in a description must explain 2% more, or it is only there to trim a corner. */
#define CHOICE_DISCOUNT 0.98

/* Large sizes are also the aligned ones, so an alignment must clearly beat a range to be named. */
#define ALIGNMENT_CHOICES 3

/* Types and ops run different kernels, so they share a region only if they moved this alike. */
#define ALIKE_SHARE 0.75

/* Sums taken in another order differ in their last digits, which is no gain. */
#define ROUNDING 1e-9

enum {
    /* A climb ends within about ten. This only bounds the work on input that would zigzag. */
    MOVES_MAX = 32,

    /* A range is sought for each of these halvings of the highest mean. */
    RANGE_LEVELS = 8,
};

static double bound_choices(const Axis *axis, const CodeBound *bound)
{
    if (!bound->is_set || bound->value_count > 0) {
        return bound->value_count;
    }
    if (axis->type == AXIS_ALIGNMENT) {
        return ALIGNMENT_CHOICES;
    }
    return 1 + (bound->low > 1 && bound->high < axis->last_code && bound->low < bound->high);
}

double box_choices(const Space *space, const Box *box)
{
    double choices = 0;
    for (guint axis = 0; axis < space->axis_count; axis++) {
        choices += bound_choices(&space->axes[axis], &box->bounds[axis]);
    }
    return choices;
}

/* The search for one axis's best bound, with the others held still. */
typedef struct {
    const Axis *axis;
    const Bin *bins;
    double direction; /* 1 for slower, -1 for faster */
    double min_cases;
    double other_choices;
    CodeBound best;
    double gain;
} Move;

static double gain_of(const Bin *bin, double choices)
{
    return bin->sum * bin->sum / bin->count * pow(CHOICE_DISCOUNT, choices);
}

static void offer(Move *move, const CodeBound *bound, const Bin *bin)
{
    if (bin->count < move->min_cases || move->direction * bin->sum <= 0 ||
        bin->sum * bin->sum <= move->gain * bin->count) {
        return;
    }
    double gain = gain_of(bin, move->other_choices + bound_choices(move->axis, bound));
    if (gain > move->gain) {
        move->best = *bound;
        move->gain = gain;
    }
}

static void offer_range(Move *move, guint low, guint high, const Bin *bin)
{
    offer(move, &(CodeBound){.is_set = true, .low = (guint16)low, .high = (guint16)high}, bin);
}

static void offer_ends(Move *move)
{
    guint last = move->axis->last_code;
    guint longest = move->axis->type == AXIS_ALIGNMENT ? last - 1 : last;
    Bin lower = {0};
    Bin upper = {0};
    for (guint length = 1; length <= longest; length++) {
        bin_add(&lower, &move->bins[length]);
        bin_add(&upper, &move->bins[last + 1 - length]);
        offer_range(move, 1, length, &lower);
        offer_range(move, last + 1 - length, last, &upper);
    }
}

static double mean_at(const Move *move, guint code)
{
    const Bin *bin = &move->bins[code];
    return bin->count > 0 ? move->direction * bin->sum / bin->count : 0;
}

/* The best range is a run with the greatest sum above half its mean, as Kadane's scan finds. */
static void offer_middles(Move *move)
{
    double level = 0;
    for (guint code = 1; code <= move->axis->last_code; code++) {
        level = MAX(level, mean_at(move, code));
        offer_range(move, code, code, &move->bins[code]);
    }
    for (int i = 0; i < RANGE_LEVELS; i++) {
        level /= 2;
        Bin run = {0};
        for (guint code = 1, low = 1; code <= move->axis->last_code; code++) {
            if (move->direction * run.sum <= level * run.count) {
                run = (Bin){0};
                low = code;
            }
            bin_add(&run, &move->bins[code]);
            offer_range(move, low, code, &run);
        }
    }
}

static bool is_alike(const Move *move, guint code, const Bin *listed)
{
    double ratio = mean_at(move, code) * listed->count / fabs(listed->sum);
    return listed->count == 0 || (ratio >= ALIKE_SHARE && ratio <= 1 / ALIKE_SHARE);
}

/* The best list starts with the value that adds most, and so on. No selector has an empty one. */
static void offer_values(Move *move)
{
    CodeBound list = {.is_set = true};
    Bin total = {0};
    while (list.value_count < BOUND_VALUES_MAX) {
        guint chosen = CODE_ABSENT;
        Bin best = {0};
        for (guint code = 1; code <= move->axis->last_code; code++) {
            Bin more = total;
            bin_add(&more, &move->bins[code]);
            if (mean_at(move, code) > 0 && is_alike(move, code, &total) &&
                !bound_takes(&list, code) && move->axis->values[code].text[0] != '\0' &&
                (best.count == 0 ||
                 more.sum * more.sum * best.count > best.sum * best.sum * more.count)) {
                chosen = code;
                best = more;
            }
        }
        if (chosen == CODE_ABSENT) {
            return;
        }
        list.values[list.value_count++] = (guint16)chosen;
        total = best;
        offer(move, &list, &total);
    }
}

static void find_move(Move *move)
{
    Bin all = {0};
    for (guint code = 0; code <= move->axis->last_code; code++) {
        bin_add(&all, &move->bins[code]);
    }
    offer(move, &(CodeBound){0}, &all);
    if (move->axis->type == AXIS_VALUES) {
        offer_values(move);
    } else {
        offer_ends(move);
    }
    if (move->axis->type == AXIS_RANGE) {
        offer_middles(move);
    }
    if (move->axis->type != AXIS_ALIGNMENT) {
        offer_range(move, CODE_ABSENT, CODE_ABSENT, &move->bins[CODE_ABSENT]);
    }
}

/* Its `axis` is NULL if no move beats `gain`. */
static Move find_best_move(const Space *space, const Box *box, const BoxTally *tally,
                           const Goal *goal, double gain)
{
    double choices = box_choices(space, box);
    Move best = {.gain = gain};
    for (guint i = 0; i < 2 * space->axis_count; i++) {
        const Axis *axis = &space->axes[i / 2];
        Move move = {.axis = axis,
                     .bins = tally->bins[i / 2],
                     .direction = i % 2 == 0 ? 1 : -1,
                     .min_cases = goal->min_cases,
                     .other_choices = choices - bound_choices(axis, &box->bounds[i / 2]),
                     .gain = best.gain};
        if (move.direction * goal->direction >= 0) {
            find_move(&move);
        }
        best = move.gain > best.gain * (1 + ROUNDING) ? move : best;
    }
    return best;
}

double box_climb(const Space *space, Box *box, const GArray *cases, const Goal *goal)
{
    double gain = 0;
    for (int moves = 0; moves < MOVES_MAX; moves++) {
        g_auto(BoxTally) tally = box_tally(space, box, cases, goal->scores);
        bool counts =
            tally.inside.count >= goal->min_cases && goal->direction * tally.inside.sum >= 0;
        gain = counts ? gain_of(&tally.inside, box_choices(space, box)) : 0;
        Move best = find_best_move(space, box, &tally, goal, gain);
        if (best.axis == NULL) {
            break;
        }
        box->bounds[best.axis - space->axes] = best.best;
    }
    return gain;
}

Box box_seed(const Space *space, const GArray *cases, const Goal *goal)
{
    Box seed = {0};
    g_auto(BoxTally) tally = box_tally(space, &seed, cases, goal->scores);
    double best = 0;
    for (guint i = 0; i < space->axis_count; i++) {
        const Axis *axis = &space->axes[i];
        for (guint16 code = 1; axis->type == AXIS_RANGE && code <= axis->last_code; code++) {
            const Bin *bin = &tally.bins[i][code];
            double unrest = bin->squares / fmax(bin->count, 1);
            if (bin->count >= goal->min_cases && unrest > best) {
                best = unrest;
                seed = (Box){0};
                seed.bounds[i] = (CodeBound){.is_set = true, .low = code, .high = code};
            }
        }
    }
    return seed;
}
