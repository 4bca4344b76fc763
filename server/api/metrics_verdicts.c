/* The part of /metrics that people are paged on. */
#include "handlers.h"

#include "monitor/metric.h"
#include "service/standings.h"

#include <math.h>

#define GATE "gemmwatch_suite_gate"
#define UNKNOWN "unknown"

static const char *const gate_states[] = {"pass", "fail", "inconclusive", UNKNOWN, NULL};

static double open_alerts(const Standing *standing)
{
    return (double)standing->open_alert_count;
}

static double last_run_s(const Standing *standing)
{
    return floor((double)standing->names->time_us / G_USEC_PER_SEC);
}

static double judged_run_s(const Standing *standing)
{
    return cJSON_GetNumberValue(json_member(standing->verdict, "time_s"));
}

static const struct {
    const char *name;
    double (*read)(const Standing *standing); /* NAN leaves the sample out */
    const char *help;
} suite_gauges[] = {
    {"gemmwatch_suite_alerts_open", open_alerts, "Regressions that no one has acknowledged."},
    {"gemmwatch_suite_last_run_timestamp_seconds", last_run_s,
     "When its newest run was made, on any branch."},
    {"gemmwatch_suite_gate_run_timestamp_seconds", judged_run_s,
     "When the run was made that its gate is about."},
};

static GString *suite_labels(const Run *names)
{
    GString *labels = g_string_new(NULL);
    metric_add_label(labels, "suite", names->suite);
    metric_add_label(labels, "impl", names->impl);
    metric_add_label(labels, "device", names->device);
    return labels;
}

/* A sample for every state, so that a series does not come and go with the verdict. */
static void add_gate(const Standing *standing, GString *out)
{
    const char *gate = cJSON_GetStringValue(json_member(standing->verdict, "gate"));
    for (const char *const *state = gate_states; *state != NULL; state++) {
        g_autoptr(GString) labels = suite_labels(standing->names);
        metric_add_label(labels, "gate", *state);
        metric_add_sample(out, GATE, labels->str, g_str_equal(*state, gate ? gate : UNKNOWN));
    }
}

static void add_suites(const Standings *suites, GString *out)
{
    metric_describe(out, GATE, "gauge", "1 for the gate of the main branch's newest commit.");
    for (guint i = 0; i < suites->items->len; i++) {
        add_gate(suites->items->pdata[i], out);
    }
    for (size_t gauge = 0; gauge < G_N_ELEMENTS(suite_gauges); gauge++) {
        metric_describe(out, suite_gauges[gauge].name, "gauge", suite_gauges[gauge].help);
        for (guint i = 0; i < suites->items->len; i++) {
            const Standing *standing = suites->items->pdata[i];
            g_autoptr(GString) labels = suite_labels(standing->names);
            double value = suite_gauges[gauge].read(standing);
            if (!isnan(value)) {
                metric_add_sample(out, suite_gauges[gauge].name, labels->str, value);
            }
        }
    }
    metric_add(out, "gemmwatch_suites_left_out", (double)suites->left_out_count,
               "Those that ran too long ago to be among the series above.");
}

void metrics_add_verdicts(DbPool *pool, GString *out)
{
    g_autoptr(GError) error = NULL;
    g_auto(Standings) suites = {0};
    if (standings_of_suites(pool, &suites, &error)) {
        add_suites(&suites, out);
    } else {
        g_warning("metrics: %s", error->message);
    }
}
