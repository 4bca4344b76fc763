/* Predictions at another scale, for each collective in some runs, as JSON and as text. */
#include "gemmwatch/scaling.h"

#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/table.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>

/* Sweeps that differ only in their scale. */
typedef struct {
    Case subject; /* with the target's ranks */
    const char *config;
    GPtrArray *measured; /* Measured * */
} Collective;

typedef struct {
    Scale target;
    GPtrArray *fits;        /* each run's sweeps, from which the collectives borrow */
    GPtrArray *collectives; /* Collective * */
    GHashTable *by_key;
    guint left_out;
} Gathered;

static void measured_free(Measured *measured)
{
    g_ptr_array_unref(measured->sweeps);
    g_free(measured);
}

static void collective_free(Collective *collective)
{
    case_clear(&collective->subject);
    g_ptr_array_unref(collective->measured);
    g_free(collective);
}

static void gathered_clear(Gathered *gathered)
{
    g_hash_table_unref(gathered->by_key);
    g_ptr_array_unref(gathered->collectives);
    g_ptr_array_unref(gathered->fits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathered, gathered_clear)

/* The fewest nodes that hold the ranks, which is one unless a profile gives a node's size. */
static double fewest_nodes(const Device *device, double ranks)
{
    if (device == NULL || device->grid[LEVEL_CARDS].size == 0) {
        return 1;
    }
    return ceil(ranks / (double)device->grid[LEVEL_CARDS].size /
                fmax(1, (double)device->grid[LEVEL_DIES].size));
}

static Collective *collective_of(Gathered *gathered, const Sweep *sweep)
{
    g_auto(Case) subject = case_copy(&sweep->subject);
    fields_set_number(&subject.params, "ranks", gathered->target.ranks);
    g_autofree char *case_text = case_key(&subject);
    g_autofree char *key = g_strconcat(case_text, "/", sweep->config, NULL);
    Collective *collective = g_hash_table_lookup(gathered->by_key, key);
    if (collective == NULL) {
        collective = g_new(Collective, 1);
        *collective = (Collective){case_copy(&subject), sweep->config,
                                   g_ptr_array_new_with_free_func((GDestroyNotify)measured_free)};
        g_ptr_array_add(gathered->collectives, collective);
        g_hash_table_insert(gathered->by_key, g_steal_pointer(&key), collective);
    }
    return collective;
}

static void add_sweep(Collective *collective, Sweep *sweep, Scale scale)
{
    for (guint i = 0; i < collective->measured->len; i++) {
        const Measured *known = collective->measured->pdata[i];
        if (known->scale.ranks == scale.ranks && known->scale.nodes == scale.nodes) {
            g_ptr_array_add(known->sweeps, sweep);
            return;
        }
    }
    Measured *measured = g_new(Measured, 1);
    *measured = (Measured){scale, g_ptr_array_new()};
    g_ptr_array_add(measured->sweeps, sweep);
    g_ptr_array_add(collective->measured, measured);
}

static void add_run(Gathered *gathered, const Run *run, const ScalingRequest *request)
{
    GPtrArray *sweeps = sweeps_fit(run, request->device, &request->options);
    g_ptr_array_add(gathered->fits, sweeps);
    for (guint i = 0; i < sweeps->len; i++) {
        Sweep *sweep = sweeps->pdata[i];
        double ranks = fields_number(&sweep->subject.params, "ranks");
        Scale scale = {ranks, run->nodes->len > 0 ? run->nodes->len
                                                  : fewest_nodes(request->device, ranks)};
        if (sweep->regimes.count > 0 && ranks > 1 && fmod(ranks, scale.nodes) == 0) {
            add_sweep(collective_of(gathered, sweep), sweep, scale);
        } else {
            gathered->left_out++;
        }
    }
}

static bool check_one_device(const ScalingRequest *request, GError **error)
{
    const char *first = NULL;
    for (guint i = 0; i < request->runs->len; i++) {
        const char *name = ((const Run *)request->runs->pdata[i])->device;
        if (first == NULL || name == NULL) {
            first = first != NULL ? first : name;
            continue;
        }
        g_autofree char *key = device_name_key(name);
        g_autofree char *first_key = device_name_key(first);
        const Device *profile = catalog_device(name);
        if (!g_str_equal(key, first_key) && (profile == NULL || profile != catalog_device(first))) {
            g_autofree char *one = text_excerpt(first);
            g_autofree char *other = text_excerpt(name);
            return error_invalid(error, "the sweeps must be of one device, not of %s and %s", one,
                                 other);
        }
    }
    return true;
}

static double point_error(const ScaledPoint *point)
{
    return point->time_s / point->measured_s - 1;
}

static double point_bus_bytes_per_s(const Case *subject, const ScaledPoint *point)
{
    return collective_bus_factor(subject->op, fields_number(&subject->params, "ranks")) *
           point->size_bytes / point->time_s;
}

/* Figures of a whole prediction, NAN where it has none. */
typedef struct {
    double bus_bytes_per_s; /* at the largest size */
    double median_error;
    double max_error;
} Overview;

static Overview summarise(const Case *subject, const Scaled *scaled)
{
    Overview summary = {NAN, NAN, NAN};
    g_autofree double *errors = g_new(double, scaled->points->len);
    for (guint i = 0; i < scaled->points->len; i++) {
        const ScaledPoint *point = &g_array_index(scaled->points, ScaledPoint, i);
        errors[i] = fabs(point_error(point));
        summary.max_error = fmax(summary.max_error, errors[i]);
        summary.bus_bytes_per_s = point_bus_bytes_per_s(subject, point);
    }
    summary.median_error = stats_median(errors, stats_keep_present(errors, scaled->points->len));
    return summary;
}

static const char *bound_name(const ScaledPoint *point, const Scaled *scaled)
{
    if (2 * scaled->latency_s > point->time_s) {
        return "latency";
    }
    return point->is_network_bound ? "network" : "node";
}

static void add_prediction(cJSON *json, const Collective *collective, const Scaled *scaled)
{
    Overview summary = summarise(&collective->subject, scaled);
    case_add_to_json(&collective->subject, json);
    json_add_text_if_present(json, "config", collective->config);
    json_add_text_or_null(json, "undetermined", scaled->undetermined);
    json_add_text_list(json, "assumed", scaled->assumed);
    json_add_number(json, "latency_s", scaled->latency_s);
    json_add_number(json, "bus_bytes_per_s", summary.bus_bytes_per_s);
    json_add_number(json, "median_relative_error", summary.median_error);
    json_add_number(json, "max_relative_error", summary.max_error);
    cJSON *sources = cJSON_AddArrayToObject(json, "sources");
    for (guint i = 0; i < scaled->sources->len; i++) {
        const Measured *source = scaled->sources->pdata[i];
        cJSON *item = json_append_object(sources);
        json_add_number(item, "ranks", source->scale.ranks);
        json_add_number(item, "nodes", source->scale.nodes);
        json_add_number(item, "sweep_count", source->sweeps->len);
    }
    cJSON *points = cJSON_AddArrayToObject(json, "points");
    for (guint i = 0; i < scaled->points->len; i++) {
        const ScaledPoint *point = &g_array_index(scaled->points, ScaledPoint, i);
        cJSON *item = json_append_object(points);
        json_add_number(item, "bytes", point->size_bytes);
        json_add_number(item, "time_s", point->time_s);
        json_add_number(item, "bus_bytes_per_s",
                        point_bus_bytes_per_s(&collective->subject, point));
        cJSON_AddStringToObject(item, "bound", bound_name(point, scaled));
        json_add_number(item, "measured_s", point->measured_s);
        json_add_number(item, "error", point_error(point));
    }
}

static void write_points(const Case *subject, const Scaled *scaled, GString *out)
{
    g_autoptr(Table) table = table_with_titles(">Bytes", ">Predicted", ">Bus GB/s", "Bound by",
                                               ">Measured", ">Error", NULL);
    for (guint i = 0; i < scaled->points->len; i++) {
        const ScaledPoint *point = &g_array_index(scaled->points, ScaledPoint, i);
        table_add_printf(table, "%.0f", point->size_bytes);
        table_add_seconds(table, point->time_s);
        table_add_number(table, point_bus_bytes_per_s(subject, point) / 1e9, 2, "");
        table_add(table, bound_name(point, scaled));
        table_add_seconds(table, point->measured_s);
        table_add_change(table, point_error(point));
    }
    g_string_append_c(out, '\n');
    table_write_text(table, out);
}

static void write_prediction(const Collective *collective, const Scaled *scaled, GString *out)
{
    sweep_write_heading(&collective->subject, collective->config, out);
    if (scaled->undetermined != NULL) {
        table_write_fact(out, "Cannot tell", "%s", scaled->undetermined);
        return;
    }
    for (guint i = 0; i < scaled->sources->len; i++) {
        const Measured *source = scaled->sources->pdata[i];
        g_autofree char *scale = scale_describe(source->scale);
        table_write_fact(out, i == 0 ? "From" : NULL, "%s (%u sweep%s)", scale, source->sweeps->len,
                         text_plural(source->sweeps->len));
    }
    Overview summary = summarise(&collective->subject, scaled);
    g_autofree char *rate = unit_format_bandwidth(summary.bus_bytes_per_s);
    table_write_fact(out, "Bandwidth", "%s on the bus at the largest size", rate);
    if (!isnan(scaled->latency_s)) {
        g_autofree char *latency = unit_format_seconds(scaled->latency_s);
        table_write_fact(out, "Latency", "%s", latency);
    }
    for (guint i = 0; i < scaled->assumed->len; i++) {
        table_write_fact(out, i == 0 ? "Assumed" : NULL, "%s",
                         (const char *)scaled->assumed->pdata[i]);
    }
    if (!isnan(summary.max_error)) {
        table_write_fact(out, "Error",
                         "%.1f%% at the median size and %.1f%% at worst, against sweeps of this "
                         "scale that were not used",
                         100 * summary.median_error, 100 * summary.max_error);
    }
    write_points(&collective->subject, scaled, out);
}

static void write_report(const Gathered *gathered, const Device *device, bool as_text, GString *out)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_number(json, "ranks", gathered->target.ranks);
    json_add_number(json, "nodes", gathered->target.nodes);
    json_add_text_or_null(json, "profile", device != NULL ? device->name : NULL);
    json_add_number(json, "left_out_count", gathered->left_out);
    cJSON *predictions = cJSON_AddArrayToObject(json, "predictions");
    if (as_text) {
        g_autofree char *scale = scale_describe(gathered->target);
        table_write_fact(out, "Predicted", "%s", scale);
    }
    if (as_text && gathered->left_out > 0) {
        table_write_fact(out, "Left out", "%u sweep%s with no fit, or with ranks unknown or uneven",
                         gathered->left_out, text_plural(gathered->left_out));
    }
    for (guint i = 0; i < gathered->collectives->len; i++) {
        const Collective *collective = gathered->collectives->pdata[i];
        g_autoptr(Scaled) scaled =
            scaled_predict(collective->subject.op, collective->measured, gathered->target);
        if (as_text) {
            write_prediction(collective, scaled, out);
        } else {
            add_prediction(json_append_object(predictions), collective, scaled);
        }
    }
    if (!as_text) {
        report_append_json(out, json);
    }
}

bool scaling_report(const ScalingRequest *request, bool as_text, GString *out, GError **error)
{
    Scale target = request->target;
    target.nodes = isnan(target.nodes) ? fewest_nodes(request->device, target.ranks) : target.nodes;
    if (fmod(target.ranks, target.nodes) != 0) {
        return error_invalid(error, "nodes: is required, since %.0f ranks do not fill whole nodes",
                             target.ranks);
    }
    if (!check_one_device(request, error)) {
        return false;
    }
    g_auto(Gathered) gathered = {target,
                                 g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)collective_free),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
    for (guint i = 0; i < request->runs->len; i++) {
        add_run(&gathered, request->runs->pdata[i], request);
    }
    if (gathered.collectives->len == 0) {
        return error_invalid(error, "there is no sweep to predict from: each needs a fit, and two "
                                    "ranks or more, as in --set ranks=8");
    }
    write_report(&gathered, request->device, as_text, out);
    return true;
}
