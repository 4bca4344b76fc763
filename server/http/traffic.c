#include "traffic.h"

#include "lock.h"
#include "monitor/metric.h"

#include <math.h>

#define REQUESTS "gemmwatch_http_requests_total"
#define DURATION "gemmwatch_http_request_duration_seconds"

static const struct {
    double end_s;
    const char *label;
} buckets[] = {{0.005, "0.005"}, {0.025, "0.025"}, {0.1, "0.1"}, {0.25, "0.25"},    {1, "1"},
               {2.5, "2.5"},     {10, "10"},       {60, "60"},   {INFINITY, "+Inf"}};

typedef struct {
    unsigned status;
    guint64 count;
} StatusCount;

typedef struct {
    const Route *route;
    char *labels;
    GArray *statuses; /* StatusCount */
    guint64 within[G_N_ELEMENTS(buckets)];
    double total_s;
} Tally;

struct Traffic {
    GMutex mutex;
    GArray *tallies;
};

static void tally_clear(gpointer data)
{
    Tally *tally = data;
    g_free(tally->labels);
    g_array_unref(tally->statuses);
}

Traffic *traffic_new(void)
{
    Traffic *traffic = g_new0(Traffic, 1);
    g_mutex_init(&traffic->mutex);
    traffic->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_array_set_clear_func(traffic->tallies, tally_clear);
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    g_mutex_clear(&traffic->mutex);
    g_array_unref(traffic->tallies);
    g_free(traffic);
}

static Tally *tally_of(GArray *tallies, const Route *route)
{
    for (guint i = 0; i < tallies->len; i++) {
        if (g_array_index(tallies, Tally, i).route == route) {
            return &g_array_index(tallies, Tally, i);
        }
    }
    Tally tally = {
        .route = route,
        .labels = g_strdup_printf("method=\"%s\",route=\"%s\"",
                                  route != NULL ? http_method_names[route->method] : "any",
                                  route != NULL ? route->path : "none"),
        .statuses = g_array_new(FALSE, FALSE, sizeof(StatusCount)),
    };
    g_array_append_val(tallies, tally);
    return &g_array_index(tallies, Tally, tallies->len - 1);
}

static void count_status(GArray *statuses, unsigned status)
{
    for (guint i = 0; i < statuses->len; i++) {
        if (g_array_index(statuses, StatusCount, i).status == status) {
            g_array_index(statuses, StatusCount, i).count++;
            return;
        }
    }
    StatusCount first = {status, 1};
    g_array_append_val(statuses, first);
}

void traffic_count(Traffic *traffic, const Route *route, unsigned status, double duration_s)
{
    LOCK_FOR_BLOCK(&traffic->mutex);
    Tally *tally = tally_of(traffic->tallies, route);
    count_status(tally->statuses, status);
    tally->total_s += duration_s;
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++) {
        tally->within[i] += duration_s <= buckets[i].end_s;
    }
}

static void write_counts(const Tally *tally, GString *out)
{
    for (guint i = 0; i < tally->statuses->len; i++) {
        const StatusCount *entry = &g_array_index(tally->statuses, StatusCount, i);
        g_autofree char *labels = g_strdup_printf("%s,status=\"%u\"", tally->labels, entry->status);
        metric_add_sample(out, REQUESTS, labels, (double)entry->count);
    }
}

static void write_durations(const Tally *tally, GString *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++) {
        g_autofree char *labels = g_strdup_printf("%s,le=\"%s\"", tally->labels, buckets[i].label);
        metric_add_sample(out, DURATION "_bucket", labels, (double)tally->within[i]);
    }
    metric_add_sample(out, DURATION "_sum", tally->labels, tally->total_s);
    metric_add_sample(out, DURATION "_count", tally->labels,
                      (double)tally->within[G_N_ELEMENTS(buckets) - 1]);
}

void traffic_write_metrics(Traffic *traffic, GString *out)
{
    LOCK_FOR_BLOCK(&traffic->mutex);
    metric_describe(out, REQUESTS, "counter", "Requests that have ended.");
    for (guint i = 0; i < traffic->tallies->len; i++) {
        write_counts(&g_array_index(traffic->tallies, Tally, i), out);
    }
    metric_describe(out, DURATION, "histogram", "From a request's headers to its answer's end.");
    for (guint i = 0; i < traffic->tallies->len; i++) {
        write_durations(&g_array_index(traffic->tallies, Tally, i), out);
    }
}
