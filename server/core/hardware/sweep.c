/* Finds a run's sweeps and fits them. */
#include "gemmwatch/sweep.h"

#include "gemmwatch/error.h"
#include "gemmwatch/roofline.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>

/* With less of the largest size's time spent on its bytes, a slope is mostly noise. */
#define TRANSFER_SHARE_MIN 0.2

/* A bandwidth further than this from the rate of the largest size needs explaining. */
#define REACHED_TOLERANCE 0.1

/* On a sound link, no size is this much faster than the largest. */
#define FALLEN_RATIO 1.3

enum {
    OUTLIERS_MAX = 32,
    POINTS_PER_OUTLIER = 5,
};

bool fit_options_parse(const char *method, const char *max_bytes, FitOptions *options,
                       GError **error)
{
    *options = (FitOptions){.is_ordinary = g_strcmp0(method, "ols") == 0, .max_bytes = INFINITY};
    if (method != NULL && !options->is_ordinary && !g_str_equal(method, "regimes")) {
        return error_invalid(error, "method: must be regimes (the default) or ols");
    }
    return max_bytes == NULL ||
           (text_to_number(max_bytes, &options->max_bytes) && options->max_bytes >= 1) ||
           error_invalid(error, "max_bytes: must be a number of bytes, such as 1073741824");
}

static void sweep_free(Sweep *sweep)
{
    case_clear(&sweep->subject);
    g_array_unref(sweep->points);
    g_free(sweep->key);
    g_free(sweep->impossible);
    g_ptr_array_unref(sweep->notes);
    g_free(sweep);
}

static SweepPoint *point_at(const Sweep *sweep, guint position)
{
    return &g_array_index(sweep->points, SweepPoint, position);
}

static void add_point(GPtrArray *sweeps, GHashTable *by_key, const Result *result)
{
    g_auto(Case) subject = case_copy(&result->subject);
    fields_remove(&subject.params, "bytes");
    g_autofree char *case_text = case_key(&subject);
    g_autofree char *key = g_strconcat(case_text, "/", result->config, NULL);
    Sweep *sweep = g_hash_table_lookup(by_key, key);
    if (sweep == NULL) {
        sweep = g_new0(Sweep, 1);
        sweep->subject = case_copy(&subject);
        sweep->config = result->config;
        sweep->points = g_array_new(FALSE, FALSE, sizeof(SweepPoint));
        sweep->notes = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(sweeps, sweep);
        sweep->key = g_strdup(key);
        g_hash_table_insert(by_key, g_steal_pointer(&key), sweep);
    }
    if (!(result_usable_value(result) > 0)) {
        sweep->failed_count++;
        return;
    }
    SweepPoint point = {result, fields_number(&result->subject.params, "bytes"),
                        result_value(result), FLAG_NONE};
    g_array_append_val(sweep->points, point);
}

/* A size of 0 does no work at all, so it does not show the latency. */
static bool is_point(const Result *result)
{
    return case_is_collective(&result->subject) && result_is_time(result) &&
           g_str_equal(result->subject.metric, METRIC_TIME) &&
           fields_number(&result->subject.params, "bytes") > 0;
}

/* A test that fails as a whole, by a crash or in its footer, has an op and ranks but no size. */
static void add_whole_failure(const GPtrArray *sweeps, const Result *result)
{
    const char *ranks = fields_text(&result->subject.params, "ranks");
    for (guint i = 0; i < sweeps->len; i++) {
        Sweep *sweep = sweeps->pdata[i];
        if (!sweep->has_failed_test && g_str_equal(result->subject.op, sweep->subject.op) &&
            (ranks == NULL ||
             g_strcmp0(ranks, fields_text(&sweep->subject.params, "ranks")) == 0)) {
            sweep->has_failed_test = true;
            text_list_add(sweep->notes, "the test failed: %s",
                          result->reason != NULL ? result->reason : "no reason was given");
        }
    }
}

static int by_size(gconstpointer left, gconstpointer right)
{
    double first = ((const SweepPoint *)left)->size_bytes;
    double second = ((const SweepPoint *)right)->size_bytes;
    return (first > second) - (first < second);
}

double sweep_time_s(const Sweep *sweep, double size_bytes)
{
    guint position = 0;
    SweepPoint wanted = {.size_bytes = size_bytes};
    return g_array_binary_search(sweep->points, &wanted, by_size, &position)
               ? point_at(sweep, position)->time_s
               : NAN;
}

/* A transfer that never happened looks possible at small sizes, so the large ones condemn them. */
static void flag_impossible(Sweep *sweep, const Device *device)
{
    g_autofree char *reason = NULL;
    guint count = 0;
    guint last_possible = 0;
    for (guint i = 0; i < sweep->points->len; i++) {
        g_autofree char *why = result_why_impossible(device, point_at(sweep, i)->result);
        if (why != NULL) {
            point_at(sweep, i)->flag = FLAG_IMPOSSIBLE;
            text_replace(&reason, why);
            count++;
        } else {
            last_possible = i;
        }
    }
    if (2 * count < sweep->points->len && last_possible + LINE_MIN_POINTS >= sweep->points->len) {
        if (count > 0) {
            text_list_add(sweep->notes, "%u size%s left out: %s", count, text_plural(count),
                          reason);
        }
        return;
    }
    sweep->impossible = g_steal_pointer(&reason);
    for (guint i = 0; i < sweep->points->len; i++) {
        SweepPoint *point = point_at(sweep, i);
        point->flag = point->flag == FLAG_NONE ? FLAG_SUSPECT : point->flag;
    }
}

static GArray *unflagged_points(const Sweep *sweep)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < sweep->points->len; i++) {
        if (point_at(sweep, i)->flag == FLAG_NONE) {
            Point point = {point_at(sweep, i)->size_bytes, point_at(sweep, i)->time_s};
            g_array_append_val(points, point);
        }
    }
    return points;
}

static void flag_sizes(Sweep *sweep, double least_bytes, double most_bytes, PointFlag flag)
{
    for (guint i = 0; i < sweep->points->len; i++) {
        SweepPoint *point = point_at(sweep, i);
        if (point->flag == FLAG_NONE && point->size_bytes >= least_bytes &&
            point->size_bytes <= most_bytes) {
            point->flag = flag;
        }
    }
}

static void flag_outliers(Sweep *sweep)
{
    g_autoptr(GArray) points = unflagged_points(sweep);
    for (guint left = MIN(OUTLIERS_MAX, points->len / POINTS_PER_OUTLIER); left > 0; left--) {
        long position = segments_find_outlier((const Point *)points->data, points->len);
        if (position < 0) {
            return;
        }
        double size_bytes = g_array_index(points, Point, position).x;
        flag_sizes(sweep, size_bytes, size_bytes, FLAG_OUTLIER);
        g_array_remove_index(points, (guint)position);
    }
}

static void read_off_fit(Sweep *sweep, const GArray *points)
{
    sweep->max_relative_error = 0;
    for (guint i = 0; i < points->len; i++) {
        Point point = g_array_index(points, Point, i);
        sweep->max_relative_error = fmax(sweep->max_relative_error,
                                         fabs(segments_at(&sweep->regimes, point.x) / point.y - 1));
    }
    if (sweep->regimes.lines[0].intercept > 0) {
        sweep->latency_s = sweep->regimes.lines[0].intercept;
    } else {
        text_list_add(sweep->notes, "the fit shows no latency; measure smaller sizes");
    }
    const Line *last = &sweep->regimes.lines[sweep->regimes.count - 1];
    if (last->slope * last->last_x >= TRANSFER_SHARE_MIN * line_at(last, last->last_x)) {
        sweep->bytes_per_s = 1 / last->slope;
    } else {
        text_list_add(sweep->notes, "the fit shows no bandwidth; measure larger sizes");
    }
}

static char *describe_rate(const Sweep *sweep, double bytes_per_s)
{
    bool has_bus = !isnan(sweep->bus_factor);
    g_autofree char *rate = unit_format_bandwidth((has_bus ? sweep->bus_factor : 1) * bytes_per_s);
    return g_strdup_printf("%s %s", rate, has_bus ? "on the bus" : "of data");
}

/*
 * A slope is the rate that sizes tend to. Where even the largest is far from it after its latency,
 * as when a sick link slows down under load, the rate that it reached is the truer figure.
 */
static void hold_to_largest_size(Sweep *sweep, Point largest)
{
    double reached = largest.x / largest.y;
    double after_latency = largest.x / fmax(0, largest.y - fmax(0, sweep->latency_s));
    if (sweep->bytes_per_s > (1 + REACHED_TOLERANCE) * after_latency ||
        sweep->bytes_per_s < reached / (1 + REACHED_TOLERANCE)) {
        sweep->bytes_per_s = reached;
        text_list_add(sweep->notes, "the rate has not settled at the largest sizes, so the "
                                    "bandwidth is what the largest reached");
    }
}

static void fit(Sweep *sweep, const FitOptions *options)
{
    flag_outliers(sweep);
    flag_sizes(sweep, nextafter(options->max_bytes, INFINITY), INFINITY, FLAG_BEYOND_MAX_BYTES);
    g_autoptr(GArray) points = unflagged_points(sweep);
    if (points->len < LINE_MIN_POINTS) {
        text_list_add(sweep->notes, "a fit needs %d sizes", LINE_MIN_POINTS);
        return;
    }
    sweep->regimes = options->is_ordinary
                         ? segments_fit_ordinary((const Point *)points->data, points->len)
                         : segments_fit_relative((const Point *)points->data, points->len);
    read_off_fit(sweep, points);
    if (!options->is_ordinary) {
        hold_to_largest_size(sweep, g_array_index(points, Point, points->len - 1));
    }
}

static double point_rate(const SweepPoint *point)
{
    return point->size_bytes / point->time_s;
}

static const SweepPoint *best_point(const Sweep *sweep)
{
    const SweepPoint *best = NULL;
    for (guint i = 0; i < sweep->points->len; i++) {
        const SweepPoint *point = point_at(sweep, i);
        if (point->flag == FLAG_NONE && (best == NULL || point_rate(point) > point_rate(best))) {
            best = point;
        }
    }
    return best;
}

static void note_doubts(Sweep *sweep, const SweepPoint *largest)
{
    double reached = point_rate(largest);
    g_autofree char *rate = describe_rate(sweep, reached);
    const SweepPoint *best = best_point(sweep);
    if (best != NULL && largest->flag == FLAG_NONE && point_rate(best) > FALLEN_RATIO * reached) {
        g_autofree char *best_rate = describe_rate(sweep, point_rate(best));
        g_autofree char *size = unit_format_bytes(best->size_bytes);
        text_list_add(sweep->notes,
                      "the rate falls as sizes grow: %s ran at %s, %.1f times the "
                      "largest size's",
                      size, best_rate, point_rate(best) / reached);
    }
    if (sweep->max_relative_error > POOR_FIT_ERROR) {
        text_list_add(sweep->notes,
                      "the fit is poor, so its figures are rough; the largest size ran at %s",
                      rate);
    } else if (fabs(sweep->bytes_per_s / reached - 1) > REACHED_TOLERANCE) {
        text_list_add(sweep->notes, "the largest size%s ran at %s",
                      largest->flag == FLAG_NONE ? "" : ", which was left out,", rate);
    }
    if (sweep->failed_count > 0) {
        text_list_add(sweep->notes, "%u size%s failed or gave no time", sweep->failed_count,
                      text_plural(sweep->failed_count));
    }
}

static void hold_against_link(Sweep *sweep, const Device *device, guint node_count)
{
    double ranks = fields_number(&sweep->subject.params, "ranks");
    const SweepPoint *largest = point_at(sweep, sweep->points->len - 1);
    Roofline roofline = roofline_of(device, &largest->result->subject, node_count);
    sweep->link_bytes_per_s = roofline.peak_per_s;
    sweep->bus_factor = ranks == 1 ? NAN : collective_bus_factor(sweep->subject.op, ranks);
    sweep->hop_latency_s =
        ranks == 1 ? NAN : sweep->latency_s / collective_ring_hops(sweep->subject.op, ranks);
    if (isnan(sweep->bus_factor)) {
        text_list_add(sweep->notes, ranks == 1
                                        ? "one rank uses no link"
                                        : "bus bandwidth needs the ranks, as in --set ranks=8");
    }
    const char *excuse =
        roofline_excuse(&roofline, &sweep->subject, largest->size_bytes / sweep->bytes_per_s);
    if (excuse != NULL) {
        text_list_add(sweep->notes, "%s", excuse);
    }
    note_doubts(sweep, largest);
}

GPtrArray *sweeps_fit(const Run *run, const Device *device, const FitOptions *options)
{
    GPtrArray *sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->results->len; i++) {
        if (is_point(run->results->pdata[i])) {
            add_point(sweeps, by_key, run->results->pdata[i]);
        }
    }
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        if (result->check == CHECK_FAILED && !case_is_gemm(&result->subject) &&
            fields_find(&result->subject.params, "bytes") == NULL) {
            add_whole_failure(sweeps, result);
        }
    }
    for (guint i = sweeps->len; i-- > 0;) {
        Sweep *sweep = sweeps->pdata[i];
        if (sweep->points->len == 0) {
            g_ptr_array_remove_index(sweeps, i);
            continue;
        }
        sweep->latency_s = sweep->bytes_per_s = sweep->max_relative_error = NAN;
        g_array_sort(sweep->points, by_size);
        flag_impossible(sweep, device);
        if (sweep->impossible == NULL) {
            fit(sweep, options);
        }
        hold_against_link(sweep, device, run->nodes->len);
    }
    return sweeps;
}
