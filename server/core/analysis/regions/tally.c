/* The passes over the cases: which of them a box holds, and histograms of their scores. */
#include "parts.h"

#include <string.h>

enum {
    BLOCK_CASES = 512
};

/* For each axis that has a bound, the bit that a case with each code gets for being outside it. */
typedef struct {
    guint count;
    guint axes[AXES_MAX];
    guint32 *misses[AXES_MAX];
} Sieve;

bool bound_takes(const CodeBound *bound, guint code)
{
    for (guint i = 0; i < bound->value_count; i++) {
        if (bound->values[i] == code) {
            return true;
        }
    }
    return !bound->is_set || (bound->value_count == 0 && code >= bound->low && code <= bound->high);
}

static Sieve sieve_new(const Space *space, const Box *box)
{
    Sieve sieve = {0};
    for (guint axis = 0; axis < space->axis_count; axis++) {
        if (!box->bounds[axis].is_set) {
            continue;
        }
        guint32 *misses = g_new(guint32, space->axes[axis].last_code + 1);
        for (guint code = 0; code <= space->axes[axis].last_code; code++) {
            misses[code] = bound_takes(&box->bounds[axis], code) ? 0 : 1U << axis;
        }
        sieve.axes[sieve.count] = axis;
        sieve.misses[sieve.count++] = misses;
    }
    return sieve;
}

static void sieve_clear(Sieve *sieve)
{
    for (guint i = 0; i < sieve->count; i++) {
        g_free(sieve->misses[i]);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sieve, sieve_clear)

/* Cases are sorted into lists a block at a time, with no branch that their order could upset. */
static guint sift_block(const Sieve *sieve, const Space *space, const GArray *cases, guint start,
                        guint32 misses[BLOCK_CASES])
{
    guint count = MIN(BLOCK_CASES, cases->len - start);
    const guint *positions = &g_array_index(cases, guint, start);
    size_t width = space->axis_count;
    memset(misses, 0, count * sizeof *misses);
    for (guint bound = 0; bound < sieve->count; bound++) {
        const guint16 *codes = &space->codes[sieve->axes[bound]];
        const guint32 *by_code = sieve->misses[bound];
        for (guint i = 0; i < count; i++) {
            misses[i] |= by_code[codes[positions[i] * width]];
        }
    }
    return count;
}

void bin_add(Bin *total, const Bin *bin)
{
    total->count += bin->count;
    total->sum += bin->sum;
    total->squares += bin->squares;
}

static Bin bin_of(double score)
{
    return (Bin){1, score, score * score};
}

static void tally_inside(BoxTally *tally, const Space *space, const guint *positions, guint count,
                         const float *scores)
{
    size_t width = space->axis_count;
    Bin inside = {0};
    for (guint i = 0; i < count; i++) {
        const guint16 *codes = &space->codes[positions[i] * width];
        Bin one = bin_of(scores[positions[i]]);
        bin_add(&inside, &one);
        for (size_t axis = 0; axis < width; axis++) {
            bin_add(&tally->bins[axis][codes[axis]], &one);
        }
    }
    bin_add(&tally->inside, &inside);
}

static void tally_block(BoxTally *tally, const Space *space, const guint *positions,
                        const guint32 *misses, guint count, const float *scores)
{
    guint inside[BLOCK_CASES];
    guint beside[BLOCK_CASES];
    guint inside_count = 0;
    guint beside_count = 0;
    for (guint i = 0; i < count; i++) {
        inside[inside_count] = positions[i];
        inside_count += misses[i] == 0;
        beside[beside_count] = i;
        beside_count += (misses[i] != 0) & ((misses[i] & (misses[i] - 1)) == 0);
    }
    tally_inside(tally, space, inside, inside_count, scores);
    for (guint i = 0; i < beside_count; i++) {
        size_t position = positions[beside[i]];
        int axis = __builtin_ctz(misses[beside[i]]);
        Bin one = bin_of(scores[position]);
        bin_add(&tally->bins[axis][space->codes[position * space->axis_count + axis]], &one);
    }
}

BoxTally box_tally(const Space *space, const Box *box, const GArray *cases, const float *scores)
{
    g_auto(Sieve) sieve = sieve_new(space, box);
    BoxTally tally = {0};
    for (guint axis = 0; axis < space->axis_count; axis++) {
        tally.bins[axis] = g_new0(Bin, space->axes[axis].last_code + 1);
    }
    for (guint start = 0; start < cases->len; start += BLOCK_CASES) {
        guint32 misses[BLOCK_CASES];
        guint count = sift_block(&sieve, space, cases, start, misses);
        tally_block(&tally, space, &g_array_index(cases, guint, start), misses, count, scores);
    }
    return tally;
}

void box_tally_clear(BoxTally *tally)
{
    for (guint axis = 0; axis < AXES_MAX; axis++) {
        g_free(tally->bins[axis]);
    }
}

GArray *box_select(const Space *space, const Box *box, const GArray *cases)
{
    g_auto(Sieve) sieve = sieve_new(space, box);
    GArray *inside = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint start = 0; start < cases->len; start += BLOCK_CASES) {
        guint32 misses[BLOCK_CASES];
        guint kept[BLOCK_CASES];
        guint kept_count = 0;
        guint count = sift_block(&sieve, space, cases, start, misses);
        for (guint i = 0; i < count; i++) {
            kept[kept_count] = g_array_index(cases, guint, start + i);
            kept_count += misses[i] == 0;
        }
        g_array_append_vals(inside, kept, kept_count);
    }
    return inside;
}
