/* Steps in one case's history, and what the cases that step together have in common. */
#include "gemmwatch/history.h"

#include "gemmwatch/noise.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

/* One run shows that a step this many times the noise's scale is undone; a smaller needs several.
 */
#define CLEAR_STEP_SCALES 8

enum {
    RESTORING_RUNS = 3,
};

/* A series with its gaps closed. */
typedef struct {
    double *scores;
    guint *positions;
    size_t count;
} Points;

static Points points_of(const Result *series)
{
    guint length = series->samples->len;
    Points points = {g_new0(double, length), g_new0(guint, length), 0};
    for (guint i = 0; i < length; i++) {
        double score =
            score_of(g_array_index(series->samples, double, i), series->higher_is_better);
        if (!isnan(score)) {
            points.scores[points.count] = score;
            points.positions[points.count++] = i;
        }
    }
    return points;
}

static void points_clear(Points *points)
{
    g_free(points->scores);
    g_free(points->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Points, points_clear)

static void add_step(GArray *steps, const Result *series, const Points *points, size_t cut,
                     double before, double after)
{
    Step step = {series,
                 points->positions[cut - 1],
                 points->positions[cut],
                 score_to_value(before, series->higher_is_better),
                 score_to_value(after, series->higher_is_better),
                 after > before,
                 fabs(after - before) >=
                     CLEAR_STEP_SCALES * noise_of(points->scores, points->count).scale};
    g_array_append_val(steps, step);
}

/* The longest tail first, since a shorter one would be held against part of the step itself. */
static size_t find_recent_cut(const Points *points, size_t case_count, double *level_before)
{
    for (size_t length = CHANGE_MIN_POINTS; length >= 2; length--) {
        if (points->count < length + HISTORY_MIN_POINTS) {
            continue;
        }
        size_t cut = points->count - length;
        double mildest = INFINITY;
        for (size_t i = cut; i < points->count; i++) {
            mildest = fmin(mildest, points->scores[i]);
        }
        if (mildest <= points->scores[cut - 1] ||
            mildest < noise_lowest_limit(points->scores, cut, (double)case_count)) {
            continue;
        }
        Noise noise = noise_of(points->scores, cut);
        double limit = noise.level +
                       fmax(noise_bound(&noise, true, (double)case_count), SMALLEST_CHANGE_DEFAULT);
        if (mildest > limit) {
            /* A step just older than the longest tail would have its first run taken for a spike.
             */
            while (cut > HISTORY_MIN_POINTS && points->scores[cut - 1] > limit) {
                cut--;
            }
            *level_before = noise.level;
            return cut;
        }
    }
    return points->count;
}

/* A change point needs seven runs after it, and would be put too early to get them. */
static size_t settled_count(const Points *points, const GArray *cuts)
{
    if (cuts->len == 0 ||
        g_array_index(cuts, size_t, cuts->len - 1) + CHANGE_MIN_POINTS < points->count) {
        return cuts->len;
    }
    return cuts->len - 1;
}

void history_find_steps(const Result *series, size_t case_count, GArray *steps)
{
    g_auto(Points) points = points_of(series);
    double level_before = 0;
    size_t recent_cut = find_recent_cut(&points, case_count, &level_before);
    g_autoptr(GArray) cuts = change_points(points.scores, recent_cut);
    size_t count = recent_cut < points.count ? cuts->len : settled_count(&points, cuts);
    for (guint i = 0; i < count; i++) {
        size_t start = i > 0 ? g_array_index(cuts, size_t, i - 1) : 0;
        size_t cut = g_array_index(cuts, size_t, i);
        size_t end = i + 1 < cuts->len ? g_array_index(cuts, size_t, i + 1) : recent_cut;
        add_step(steps, series, &points, cut, stats_median(points.scores + start, cut - start),
                 stats_median(points.scores + cut, end - cut));
    }
    if (recent_cut < points.count) {
        add_step(steps, series, &points, recent_cut, level_before,
                 stats_median(points.scores + recent_cut, points.count - recent_cut));
    }
}

bool history_is_restored(const Result *series, guint first_after, double before, double after)
{
    g_auto(Points) points = points_of(series);
    if (points.count == 0) {
        return false;
    }
    double good = score_of(before, series->higher_is_better);
    double size = score_of(after, series->higher_is_better) - good;
    bool is_clear = size >= CLEAR_STEP_SCALES * noise_of(points.scores, points.count).scale;
    size_t needed = is_clear ? 1 : RESTORING_RUNS;
    if (points.count < needed || points.positions[points.count - needed] < first_after) {
        return false;
    }
    for (size_t i = points.count - needed; i < points.count; i++) {
        if (points.scores[i] > good + size / (is_clear ? 4 : 2)) {
            return false;
        }
    }
    return true;
}

static bool has_trait(const Case *subject, const Field *trait)
{
    const char *text =
        g_str_equal(trait->name, "op") ? subject->op : case_param_or_default(subject, trait->name);
    return g_strcmp0(text, trait->text) == 0;
}

static guint count_with_traits(const GPtrArray *cases, const Field *traits, size_t trait_count)
{
    guint count = 0;
    for (guint i = 0; i < cases->len; i++) {
        size_t held = 0;
        while (held < trait_count && has_trait(cases->pdata[i], &traits[held])) {
            held++;
        }
        count += held == trait_count;
    }
    return count;
}

/* What every moved case has, less what does nothing to set them apart from the rest. */
static Fields telling_traits(const GPtrArray *moved, const GPtrArray *all)
{
    const Case *first = moved->pdata[0];
    g_auto(Fields) offered = fields_copy(&first->params);
    fields_set_text(&offered, "op", first->op);
    Fields traits = {0};
    for (size_t i = 0; i < offered.count; i++) {
        if (count_with_traits(moved, &offered.items[i], 1) == moved->len) {
            fields_set(&traits, &offered.items[i]);
        }
    }

    guint matching = count_with_traits(all, traits.items, traits.count);
    for (size_t i = 0; i < offered.count; i++) {
        g_auto(Fields) fewer = fields_copy(&traits);
        fields_remove(&fewer, offered.items[i].name);
        if (count_with_traits(all, fewer.items, fewer.count) == matching) {
            fields_remove(&traits, offered.items[i].name);
        }
    }
    return traits;
}

char *cases_describe_shared(const GPtrArray *moved, const GPtrArray *all)
{
    if (moved->len == 1) {
        return case_describe(moved->pdata[0]);
    }
    g_auto(Fields) traits = telling_traits(moved, all);
    guint matching = count_with_traits(all, traits.items, traits.count);
    GString *text = g_string_new(NULL);
    if (matching <= moved->len) {
        g_string_printf(text, "all %u cases", moved->len);
    } else {
        g_string_printf(text, "%u of the %u cases", moved->len, matching);
    }
    for (size_t i = 0; i < traits.count; i++) {
        g_autofree char *value = text_excerpt(traits.items[i].text);
        g_string_append_printf(text, "%s%s=%s", i == 0 ? " with " : ", ", traits.items[i].name,
                               value);
    }
    return g_string_free(text, FALSE);
}
