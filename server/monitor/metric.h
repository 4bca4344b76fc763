/* Prometheus's text format. Names are the program's own, and are not escaped. */
#ifndef SERVER_MONITOR_METRIC_H
#define SERVER_MONITOR_METRIC_H

#include <glib.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metric_describe(GString *out, const char *name, const char *type, const char *help);

/* Appends name="value" to some labels. The value may be any text, or NULL for none. */
void metric_add_label(GString *labels, const char *name, const char *value);

/* `labels` is what goes between the braces, or NULL. */
void metric_add_sample(GString *out, const char *name, const char *labels, double value);

/* A whole metric of one sample: a counter if its name ends in _total, and otherwise a gauge. */
void metric_add(GString *out, const char *name, double value, const char *help);

/* The process_* metrics that every Prometheus client has. */
void metric_add_process(GString *out, gint64 start_us);

#endif
