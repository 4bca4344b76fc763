#include "kinds.h"

#include "gemmwatch/text.h"

#include <math.h>

/* What each doubt adds to the margin, which is a logarithm: 0.7 is a factor of two. */
#define MARGIN_PER_DOUBLING_OUTSIDE 0.15
#define MARGIN_PER_DOUBLING_OF_INTENSITY 0.3
#define MARGIN_PER_DIFFERENCE 0.4
#define MARGIN_OF_MORE_RANKS 1.6

/* By this many operations a byte, a device is near its peak. */
#define INTENSITY_AT_PEAK 256

enum {
    FEW_SHAPES = 20
};

static bool is_count(const ParamRule *rule)
{
    return rule->type == PARAM_POSITIVE || rule->type == PARAM_NATURAL;
}

Case kind_common_part(const Case *plain)
{
    Case common = case_copy(plain);
    for (const ParamRule *rule = case_family(plain)->params; rule->name != NULL; rule++) {
        if (is_count(rule) || rule->type == PARAM_SHAPES) {
            fields_remove(&common.params, rule->name);
        }
    }
    return common;
}

Kind *kind_new(Case common)
{
    Kind *kind = g_new(Kind, 1);
    *kind = (Kind){.common = common, .results = g_ptr_array_new()};
    return kind;
}

void kind_free(Kind *kind)
{
    case_clear(&kind->common);
    g_ptr_array_unref(kind->results);
    g_clear_pointer(&kind->surface, surface_free);
    fields_clear(&kind->least);
    fields_clear(&kind->most);
    g_free(kind);
}

/* 0 if it is neither stated nor has a default. */
static double size_of(const Case *subject, const ParamRule *rule)
{
    double size = fields_number(&subject->params, rule->name);
    if (isnan(size) && rule->default_param != NULL) {
        size = fields_number(&subject->params, rule->default_param);
    } else if (isnan(size) && rule->default_text != NULL) {
        size = g_ascii_strtod(rule->default_text, NULL);
    }
    return isnan(size) ? 0 : size;
}

/* A count that may be 0, such as a window, has no logarithm, and shows only through the work. */
static Shape shape_of(const Case *plain, Work *work)
{
    case_work(plain, work, NULL);
    Shape shape = {.costs = {1, work->flop + work->ring.link_bytes, work->memory_bytes}};
    int count = 0;
    for (const ParamRule *rule = case_family(plain)->params;
         rule->name != NULL && count < SIZES_MAX; rule++) {
        if (rule->type == PARAM_POSITIVE) {
            shape.sizes[count++] = size_of(plain, rule);
        }
    }
    return shape;
}

static double intensity_of(const Shape *shape)
{
    return fmin(shape->costs[COST_AMOUNT] / shape->costs[COST_MEMORY], INTENSITY_AT_PEAK);
}

static void extend_ranges(Kind *kind, const Case *plain, const Shape *shape, bool is_first)
{
    for (const ParamRule *rule = case_family(plain)->params; rule->name != NULL; rule++) {
        double size = is_count(rule) ? size_of(plain, rule) : 0;
        if (size > 0 && !(size >= fields_number(&kind->least, rule->name))) {
            fields_set_number(&kind->least, rule->name, size);
        }
        if (size > 0 && !(size <= fields_number(&kind->most, rule->name))) {
            fields_set_number(&kind->most, rule->name, size);
        }
    }
    for (int cost = 0; cost < COSTS; cost++) {
        double own = shape->costs[cost];
        kind->least_costs[cost] = is_first ? own : fmin(kind->least_costs[cost], own);
        kind->most_costs[cost] = fmax(kind->most_costs[cost], own);
    }
    kind->most_intensity = fmax(kind->most_intensity, intensity_of(shape));
}

static void kind_fit(Kind *kind)
{
    g_autofree Shape *shapes = g_new(Shape, kind->results->len);
    for (guint i = 0; i < kind->results->len; i++) {
        const Result *result = kind->results->pdata[i];
        g_auto(Case) plain = case_plain_form(&result->subject);
        shapes[i] = shape_of(&plain, &(Work){0});
        shapes[i].time_s = result_value(result);
        extend_ranges(kind, &plain, &shapes[i], i == 0);
    }
    kind->surface = surface_fit(shapes, kind->results->len);
}

static double doublings_outside(double value, double least, double most)
{
    return fmax(0, fmax(log2(value / most), log2(least / value)));
}

static double margin_outside(const Kind *kind, const Case *plain, const Shape *shape,
                             GPtrArray *doubts)
{
    double doublings = 0;
    for (const ParamRule *rule = case_family(plain)->params; rule->name != NULL; rule++) {
        double size = is_count(rule) ? size_of(plain, rule) : 0;
        double least = fields_number(&kind->least, rule->name);
        double most = fields_number(&kind->most, rule->name);
        if (size > 0 && isnan(least)) {
            text_list_add(doubts, "no measured case has %s", rule->name);
            doublings += MARGIN_PER_DIFFERENCE / MARGIN_PER_DOUBLING_OUTSIDE;
        } else if (size > 0 && (size < least || size > most)) {
            text_list_add(doubts, "%s=%.0f is outside what was measured, which is %s %.0f",
                          rule->name, size, size > most ? "at most" : "at least",
                          size > most ? most : least);
            doublings += doublings_outside(size, least, most);
        }
    }
    double of_work = 0;
    for (int cost = 0; cost < COSTS; cost++) {
        of_work =
            fmax(of_work, doublings_outside(1 + shape->costs[cost], 1 + kind->least_costs[cost],
                                            1 + kind->most_costs[cost]));
    }
    if (doublings == 0 && of_work > 0) {
        text_list_add(doubts, "its work is outside what was measured, by a factor of %.3g",
                      exp2(of_work));
    }
    return MARGIN_PER_DOUBLING_OUTSIDE * (doublings > 0 ? doublings : of_work);
}

static bool run_at_one_rate(const char *left, const char *right)
{
    bool are_16_bit = g_strv_contains((const char *const[]){"bf16", "fp16", NULL}, left) &&
                      g_strv_contains((const char *const[]){"bf16", "fp16", NULL}, right);
    return are_16_bit || (peak_type_of(left) == peak_type_of(right));
}

/* A flag that is not stated is false, and a pass is forward. */
static const char *meaning_of(const Case *subject, const char *name)
{
    const char *text = case_param_or_default(subject, name);
    for (const ParamRule *rule = case_family(subject)->params; text == NULL && rule->name != NULL;
         rule++) {
        text = rule->type == PARAM_FLAG && g_str_equal(rule->name, name) ? "false" : NULL;
    }
    return text == NULL && g_str_equal(name, "pass") ? pass_name(PASS_FWD) : text;
}

/* How many of `names` differ, less those that `seen` has too. */
static int count_among(const Fields *names, const Fields *seen, const Case *measured,
                       const Case *asked, GPtrArray *doubts)
{
    int count = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i]->name;
        const char *theirs = meaning_of(measured, name);
        const char *own = meaning_of(asked, name);
        bool is_open = own == NULL && case_knows_param(asked, name);
        if (fields_find(seen, name) == NULL && !is_open && g_strcmp0(theirs, own) != 0) {
            g_autofree char *excerpt = text_excerpt(theirs != NULL ? theirs : "");
            text_list_add(doubts, "the measured cases have %s%s%s%s", theirs != NULL ? "" : "no ",
                          name, theirs != NULL ? "=" : "", excerpt);
            count++;
        }
    }
    return count;
}

int kind_count_differences(const Kind *kind, const Case *plain, GPtrArray *doubts)
{
    const Case *sample = &((const Result *)kind->results->pdata[0])->subject;
    const char *theirs = fields_text(&sample->params, "dtype");
    const char *own = fields_text(&plain->params, "dtype");
    if (case_family(plain)->flop != NULL && !run_at_one_rate(theirs, own)) {
        return -1;
    }
    g_auto(Case) measured = case_plain_form(sample);
    g_auto(Case) asked = kind_common_part(plain);
    return count_among(&asked.params, &(Fields){0}, &measured, plain, doubts) +
           count_among(&kind->common.params, &asked.params, &measured, plain, doubts);
}

static Bound bound_of(Cost largest, const Work *work)
{
    if (largest == COST_FIXED) {
        return BOUND_LATENCY;
    }
    if (work->ranks > 1) {
        return BOUND_LINK;
    }
    return largest == COST_MEMORY ? BOUND_MEMORY : BOUND_COMPUTE;
}

void kind_estimate(Kind *kind, const Case *plain, const Result *measured, Estimate *estimate)
{
    if (kind->surface == NULL) {
        kind_fit(kind);
    }
    Work work = {0};
    Shape shape = shape_of(plain, &work);
    SurfacePoint point = surface_at(kind->surface, &shape);
    guint count = kind->results->len;

    g_autoptr(GPtrArray) doubts = g_ptr_array_new_with_free_func(g_free);
    double margin = point.margin + margin_outside(kind, plain, &shape, doubts) +
                    MARGIN_PER_DIFFERENCE * kind_count_differences(kind, plain, doubts);
    if (work.ranks > fields_number(&kind->most, "ranks")) {
        text_list_add(doubts, "more ranks may cross a slower link");
        margin += MARGIN_OF_MORE_RANKS;
    }
    double denser = work.flop > 0 ? log2(intensity_of(&shape) / kind->most_intensity) : 0;
    if (denser > 1) {
        text_list_add(doubts, "no measured shape does half as much arithmetic for each byte");
        margin += MARGIN_PER_DOUBLING_OF_INTENSITY * denser;
    }
    if (count < FEW_SHAPES) {
        text_list_add(doubts, "only %u shape%s like it %s measured", count, text_plural(count),
                      count == 1 ? "was" : "were");
    }

    double time_s = measured != NULL ? result_value(measured) : point.time_s;
    *estimate = (Estimate){
        .time_s = time_s,
        .low_s = time_s / exp(margin),
        .high_s = time_s * exp(margin),
        .bound = bound_of(point.largest, &work),
        .is_measured = measured != NULL,
        .widened = doubts->len > 0 ? text_list_join(doubts, "; ") : NULL,
        .shape_count = count,
    };
    for (guint i = 0; i < MIN(point.nearest.count, ESTIMATE_NEAREST_MAX); i++) {
        estimate->nearest[i] = kind->results->pdata[point.nearest.points[i]->number];
    }
}
