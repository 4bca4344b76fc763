#include "metric.h"

#include "gemmwatch/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

void metric_describe(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metric_add_label(GString *labels, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len > 0 ? "," : "", name, escaped->str);
}

void metric_add_sample(GString *out, const char *name, const char *labels, double value)
{
    char number[NUMBER_TEXT_BYTES];
    g_string_append(out, name);
    if (labels != NULL) {
        g_string_append_printf(out, "{%s}", labels);
    }
    g_string_append_printf(out, " %s\n", text_from_number(value, number));
}

void metric_add(GString *out, const char *name, double value, const char *help)
{
    metric_describe(out, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    metric_add_sample(out, name, NULL, value);
}

void metric_add_process(GString *out, gint64 start_us)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    metric_add(out, "process_cpu_seconds_total", (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9,
               "User and system CPU time.");
    metric_add(out, "process_start_time_seconds", (double)start_us / G_USEC_PER_SEC,
               "When the server started.");

    g_autofree char *page_counts = NULL;
    if (g_file_get_contents("/proc/self/statm", &page_counts, NULL, NULL)) {
        double resident_pages = g_ascii_strtod(page_counts + strcspn(page_counts, " "), NULL);
        metric_add(out, "process_resident_memory_bytes",
                   resident_pages * (double)sysconf(_SC_PAGESIZE), "Resident memory.");
    }
}
