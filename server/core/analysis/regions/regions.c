/*
 * Takes boxes out of the cases one after another, keeps those that moved together beyond chance,
 * and then searches each of them for a part that moved further still.
 */
#include "parts.h"

#include "gemmwatch/stats.h"

#include <float.h>
#include <math.h>

/* At least this share of a region's cases moved its way, so that its median speaks for them. */
#define TOGETHER_SHARE 0.8

/* The chance that a search of noise names a region, or keeps a bound that makes no difference. */
#define FALSE_REGIONS 0.01

/* A part of a region is named only if it moved further by this share of the region's change. */
#define FURTHER_SHARE 0.25

enum {
    /* Fewer cases are as quickly read one by one. See also regions_least_size. */
    REGION_MIN_CASES = 5,

    /* Each try finds less than the one before, so after this many in vain only noise is left. */
    FAILURES_MAX = 8,
    FAILURES_WITHIN_MAX = 2,

    /* A description with no more choices than this has room for a bound that trims it little. */
    SHORT_CHOICES = 2,

    /* A climb among more cases starts on this many of them, and is only finished on them all. */
    SAMPLE_CASES = 8192,
};

/* A box that has been kept. The first holds every case, and is no region. */
typedef struct {
    Box box;
    GArray *cases; /* all within the box */
    double level;  /* the median change of the cases that it took from its parent */
    double gain;   /* how much of the squared changes that explains */
} Part;

typedef struct {
    Space space;
    GPtrArray *parts;
    double *changes;     /* logarithms of ratios, so that slower and faster weigh alike */
    const Part **owners; /* the innermost part that has taken each case */
    float *scores;       /* what is left for a climb to explain */
    float *marks;        /* how nearly each case moved as far as a box did, from 0 to 1 */
    double *values;      /* room for taking medians */
    double smallest;
    guint min_cases;
    double choice_cost; /* the evidence that one choice of a bound uses up */
} Search;

/* A hiccup of the machine strikes a few cases in a row, and a longer sweep meets longer ones. */
guint regions_least_size(guint count)
{
    return MAX(REGION_MIN_CASES, (guint)sqrt(count) / 4);
}

static guint position_at(const GArray *cases, guint i)
{
    return g_array_index(cases, guint, i);
}

static void part_free(Part *part)
{
    g_array_unref(part->cases);
    g_free(part);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_free)

/* Leaves in `values` how far beyond the parent's level the cases that it still owns moved. */
static guint list_excesses(const Search *search, const Part *parent, const GArray *cases)
{
    guint count = 0;
    for (guint i = 0; i < cases->len; i++) {
        guint position = position_at(cases, i);
        search->values[count] = search->changes[position] - parent->level;
        count += search->owners[position] == parent;
    }
    return count;
}

static double median_excess(const Search *search, const Part *parent, const GArray *cases)
{
    return stats_median(search->values, list_excesses(search, parent, cases));
}

static bool is_far_enough(const Search *search, const Part *parent, double excess)
{
    double level = parent->level + excess;
    return fabs(excess) >= fmax(search->smallest, FURTHER_SHARE * fabs(parent->level)) &&
           copysign(1, excess) * level >= search->smallest;
}

/* Otherwise its median would be that of regions which are named already. */
static bool is_mostly_new(const Search *search, const Part *parent, const GArray *cases)
{
    return 2 * list_excesses(search, parent, cases) >= cases->len;
}

static bool adopt_box(const Search *search, const Part *parent, Part *part, const Box *box)
{
    g_autoptr(GArray) cases = box_select(&search->space, box, parent->cases);
    if (!is_mostly_new(search, parent, cases)) {
        return false;
    }
    part->box = *box;
    g_array_unref(part->cases);
    part->cases = g_steal_pointer(&cases);
    return true;
}

/* Cases that are taken count here as they moved, so that no bound is there only to avoid them. */
static void settle_bounds(const Search *search, const Part *parent, Part *part, double excess)
{
    for (guint i = 0; i < parent->cases->len; i++) {
        guint position = position_at(parent->cases, i);
        float mark = (float)((search->changes[position] - parent->level) / excess);
        search->marks[position] = CLAMP(mark, 0, 1);
    }
    const Space *space = &search->space;
    double evidence = search->choice_cost - log(FALSE_REGIONS);
    Box box = part->box;
    while (box_drop_weakest(space, &box, parent->cases, search->marks, evidence) &&
           adopt_box(search, parent, part, &box)) {
    }
    box = part->box;
    Goal goal = {.scores = search->marks, .min_cases = search->min_cases};
    if (box_choices(space, &box) <= SHORT_CHOICES &&
        box_cut_unmoved(space, &box, part->cases, &goal, evidence)) {
        adopt_box(search, parent, part, &box);
    }
}

typedef struct {
    double owned;
    double along;    /* moved the box's way at all */
    double far;      /* and at least half as far as its median */
    double far_back; /* as far the other way */
} Moves;

static Moves count_moves(const Search *search, const Part *parent, const GArray *cases,
                         double excess)
{
    guint count = list_excesses(search, parent, cases);
    guint along = 0;
    guint far = 0;
    guint far_back = 0;
    double scale = 1 / excess;
    for (guint i = 0; i < count; i++) {
        double share = search->values[i] * scale;
        along += share > 0;
        far += share >= 0.5;
        far_back += share <= -0.5;
    }
    return (Moves){count, along, far, far_back};
}

/* Chernoff's bound on a binomial tail, as a negative logarithm. */
static double evidence_of_share(double hits, double count, double chance)
{
    double misses = count - hits;
    return hits <= chance * count
               ? 0
               : hits * log(hits / count / chance) +
                     (misses > 0 ? misses * log(misses / count / (1 - chance)) : 0);
}

/*
 * Noise carries a case that far no more often than the cases outside the box went that far either
 * way, and never more often than not. This assumes nothing about the shape of its distribution.
 */
static bool moved_together(const Search *search, const Part *parent, const Part *part,
                           double excess)
{
    Moves inside = count_moves(search, parent, part->cases, excess);
    Moves all = count_moves(search, parent, parent->cases, excess);
    double far_outside = all.far + all.far_back - inside.far - inside.far_back;
    double chance = fmin(0.5, (far_outside + 1) / (all.owned - inside.owned + 2));
    double cost = box_choices(&search->space, &part->box) * search->choice_cost;
    return inside.owned >= search->min_cases && inside.along >= TOGETHER_SHARE * inside.owned &&
           evidence_of_share(inside.far, inside.owned, chance) >= cost - log(FALSE_REGIONS);
}

/* The part's box was sought among its parent's cases, so it lacks the parent's bounds. */
static void inherit_bounds(Box *box, const Box *parent)
{
    for (guint i = 0; i < AXES_MAX; i++) {
        CodeBound *bound = &box->bounds[i];
        if (!bound->is_set) {
            *bound = parent->bounds[i];
        } else if (parent->bounds[i].is_set && bound->value_count == 0) {
            bound->low = MAX(bound->low, parent->bounds[i].low);
            bound->high = MIN(bound->high, parent->bounds[i].high);
        }
    }
}

/* Makes a part of the box, whose cases are `cases`, if it is a region. */
static bool try_box(const Search *search, const Part *parent, const Box *box, GArray *cases)
{
    double excess = median_excess(search, parent, cases);
    if (!is_far_enough(search, parent, excess) || !is_mostly_new(search, parent, cases)) {
        return false;
    }
    g_autoptr(Part) part = g_new(Part, 1);
    *part = (Part){.box = *box, .cases = g_array_ref(cases)};
    settle_bounds(search, parent, part, excess);
    excess = part->cases != cases ? median_excess(search, parent, part->cases) : excess;
    if (!is_far_enough(search, parent, excess) || !moved_together(search, parent, part, excess)) {
        return false;
    }

    part->level = parent->level + excess;
    for (guint i = 0; i < part->cases->len; i++) {
        guint position = position_at(part->cases, i);
        if (search->owners[position] == parent) {
            search->owners[position] = part;
            search->scores[position] = 0;
            part->gain += excess * excess;
        }
    }
    inherit_bounds(&part->box, &parent->box);
    g_ptr_array_add(search->parts, g_steal_pointer(&part));
    return true;
}

/* Takes away the mean of a box that is no region, so that the next climb goes elsewhere. */
static void flatten(const Search *search, const Part *parent, const GArray *cases)
{
    double sum = 0;
    guint count = 0;
    for (guint i = 0; i < cases->len; i++) {
        sum += search->scores[position_at(cases, i)];
        count += search->owners[position_at(cases, i)] == parent;
    }
    float mean = (float)(sum / MAX(count, 1));
    for (guint i = 0; i < cases->len; i++) {
        guint position = position_at(cases, i);
        search->scores[position] -= search->owners[position] == parent ? mean : 0;
    }
}

/* Drawn by a hash of the case, so that the order of a run's results changes no region. */
static GArray *take_sample(const Space *space, const GArray *cases)
{
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(guint));
    guint64 limit = G_MAXUINT64 / MAX(cases->len / SAMPLE_CASES, 1);
    for (guint i = 0; limit < G_MAXUINT64 && i < cases->len; i++) {
        const guint16 *codes = &space->codes[(size_t)position_at(cases, i) * space->axis_count];
        guint64 hash = 0;
        for (guint axis = 0; axis < space->axis_count; axis++) {
            hash = ((hash ^ hash >> 32) + codes[axis]) * GOLDEN_MULTIPLIER;
        }
        if (hash < limit) {
            g_array_append_val(sample, g_array_index(cases, guint, i));
        }
    }
    return sample;
}

static int by_gain(gconstpointer left, gconstpointer right)
{
    double first = (*(Part *const *)left)->gain;
    double second = (*(Part *const *)right)->gain;
    return (first < second) - (first > second);
}

/* The parts that moved the way of `direction`, or with 0 either way, and explain over `gain`. */
static guint count_parts(const Search *search, int direction, double gain)
{
    guint count = 0;
    for (guint i = 1; i < search->parts->len; i++) {
        const Part *part = search->parts->pdata[i];
        count += part->gain > gain && part->level * direction >= 0;
    }
    return count;
}

/* Stops once no box could be among the best `wanted`. */
static void search_within(const Search *search, const Part *parent, int direction, guint wanted,
                          int failures_left)
{
    for (guint i = 0; i < parent->cases->len; i++) {
        guint position = position_at(parent->cases, i);
        double excess = search->changes[position] - parent->level;
        search->scores[position] = search->owners[position] == parent ? (float)excess : 0;
    }
    Goal goal = {search->scores, search->min_cases, direction};
    g_autoptr(GArray) sample = take_sample(&search->space, parent->cases);
    bool is_seeded = false;
    for (guint found = 0; failures_left > 0 && found < wanted;) {
        Box box = is_seeded ? box_seed(&search->space, parent->cases, &goal) : (Box){0};
        if (sample->len > 0) {
            box_climb(&search->space, &box, sample, &goal);
        }
        double gain = box_climb(&search->space, &box, parent->cases, &goal);
        if (gain == 0 || count_parts(search, direction, gain) >= wanted) {
            return;
        }
        g_autoptr(GArray) cases = box_select(&search->space, &box, parent->cases);
        if (try_box(search, parent, &box, cases)) {
            found++;
            continue;
        }
        flatten(search, parent, cases);
        failures_left--;
        is_seeded = !is_seeded;

        /* What is left may be too small to show in a sample. */
        g_array_set_size(sample, 0);
    }
}

/* Eight slower regions must not hide that there is a faster one, nor the other way about. */
static void keep_a_place_for(const Search *search, int direction)
{
    if (count_parts(search, -direction, 0) >= REGIONS_MAX &&
        count_parts(search, direction, 0) == 0) {
        search_within(search, search->parts->pdata[0], direction, 1, FAILURES_WITHIN_MAX);
    }
    Part *best = NULL;
    for (guint i = 1; i < search->parts->len; i++) {
        Part *part = search->parts->pdata[i];
        if (part->level * direction > 0 && (best == NULL || part->gain > best->gain)) {
            best = part;
        }
    }
    if (best != NULL) {
        best->gain = G_MAXDOUBLE;
    }
}

void region_free(Region *region)
{
    selector_free(region->selector);
    cJSON_Delete(region->where);
    g_free(region->description);
    g_array_unref(region->positions);
    g_free(region);
}

/* The figures are taken afresh from the final bounds, so that they are true whatever led there. */
static void add_region(GPtrArray *regions, const Search *search, const Part *part,
                       const Case *const *cases, const double *effects)
{
    const GArray *all = ((const Part *)search->parts->pdata[0])->cases;
    Box box = part->box;
    box_simplify(&search->space, &box, all, search->scores);
    g_autoptr(GArray) positions = box_select(&search->space, &box, all);
    guint along = 0;
    for (guint i = 0; i < positions->len; i++) {
        search->values[i] = effects[position_at(positions, i)];
        along += search->values[i] * part->level > 0;
    }
    double effect = stats_median(search->values, positions->len);
    if (along < TOGETHER_SHARE * positions->len || fabs(log1p(effect)) < search->smallest) {
        return;
    }
    Region *region = g_new0(Region, 1);
    region_describe(region, &search->space, &box, cases[position_at(positions, 0)]);
    region->positions = g_steal_pointer(&positions);
    region->effect = effect;
    g_ptr_array_add(regions, region);
}

static double weight_of(const Region *region)
{
    return region->positions->len * pow(log1p(region->effect), 2);
}

static int by_weight(gconstpointer left, gconstpointer right)
{
    double first = weight_of(*(Region *const *)left);
    double second = weight_of(*(Region *const *)right);
    return (first < second) - (first > second);
}

static bool holds(const GArray *outer, const GArray *inner)
{
    guint held = 0;
    for (guint i = 0; i < outer->len && held < inner->len; i++) {
        held += position_at(outer, i) == position_at(inner, held);
    }
    return held == inner->len;
}

static int find_holder(const GPtrArray *regions, const Region *inner)
{
    int holder = -1;
    guint least = G_MAXUINT;
    for (guint i = 0; i < regions->len; i++) {
        const GArray *outer = ((const Region *)regions->pdata[i])->positions;
        if (outer->len > inner->positions->len && outer->len < least &&
            holds(outer, inner->positions)) {
            holder = (int)i;
            least = outer->len;
        }
    }
    return holder;
}

static Search search_new(const Case *const *cases, const double *effects, guint count,
                         double smallest_change)
{
    Search search = {.space = space_new(cases, count),
                     .parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free),
                     .changes = g_new(double, count),
                     .owners = g_new(const Part *, count),
                     .scores = g_new(float, count),
                     .marks = g_new(float, count),
                     .values = g_new(double, count + 1),
                     .smallest = fmax(log1p(smallest_change), 1e-9),
                     .min_cases = regions_least_size(count)};
    double codes = 1;
    for (guint i = 0; i < search.space.axis_count; i++) {
        codes += search.space.axes[i].last_code;
    }
    search.choice_cost = log(codes);

    Part *whole = g_new0(Part, 1);
    whole->cases = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(guint)), count);
    whole->gain = INFINITY;
    for (guint i = 0; i < count; i++) {
        g_array_index(whole->cases, guint, i) = i;
        search.changes[i] = log1p(fmax(effects[i], DBL_EPSILON - 1));
        search.owners[i] = whole;
    }
    g_ptr_array_add(search.parts, whole);
    return search;
}

static void search_clear(Search *search)
{
    space_clear(&search->space);
    g_ptr_array_unref(search->parts);
    g_free(search->changes);
    g_free(search->owners);
    g_free(search->scores);
    g_free(search->marks);
    g_free(search->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

GPtrArray *regions_find(const Case *const *cases, const double *effects, guint count,
                        double smallest_change)
{
    GPtrArray *regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    if (count < REGIONS_MIN_CASES) {
        return regions;
    }
    g_auto(Search) search = search_new(cases, effects, count, smallest_change);
    for (guint i = 0; i < search.parts->len; i++) {
        const Part *part = search.parts->pdata[i];
        if (count_parts(&search, 0, part->gain) < REGIONS_MAX) {
            search_within(&search, part, 0, REGIONS_MAX,
                          i == 0 ? FAILURES_MAX : FAILURES_WITHIN_MAX);
        }
    }
    keep_a_place_for(&search, 1);
    keep_a_place_for(&search, -1);

    g_ptr_array_sort(search.parts, by_gain);
    for (guint i = 1; i < search.parts->len && regions->len < REGIONS_MAX; i++) {
        add_region(regions, &search, search.parts->pdata[i], cases, effects);
    }
    g_ptr_array_sort(regions, by_weight);
    for (guint i = 0; i < regions->len; i++) {
        Region *region = regions->pdata[i];
        region->within = find_holder(regions, region);
    }
    return regions;
}

/* A marked case counts as twice as slow. */
Region *region_of_marked(const GPtrArray *cases, const bool *is_marked, guint *marked_inside)
{
    g_autofree double *effects = g_new(double, cases->len);
    for (guint i = 0; i < cases->len; i++) {
        effects[i] = is_marked[i];
    }
    g_autoptr(GPtrArray) regions =
        regions_find((const Case *const *)cases->pdata, effects, cases->len, 0.5);
    Region *region = regions->len > 0 ? g_ptr_array_steal_index(regions, 0) : NULL;
    *marked_inside = 0;
    for (guint i = 0; region != NULL && i < region->positions->len; i++) {
        *marked_inside += is_marked[position_at(region->positions, i)];
    }
    return region;
}
