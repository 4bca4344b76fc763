#include "gemmwatch/units.h"

#include <math.h>

#define GIB (1024.0 * 1024.0 * 1024.0)

static const Unit units[] = {
    {"s", UNIT_TIME, 1},
    {"sec", UNIT_TIME, 1},
    {"seconds", UNIT_TIME, 1},
    {"second", UNIT_TIME, 1},
    {"secs", UNIT_TIME, 1},
    {"ms", UNIT_TIME, 1e3},
    {"msec", UNIT_TIME, 1e3},
    {"milliseconds", UNIT_TIME, 1e3},
    {"us", UNIT_TIME, 1e6},
    {"\u00b5s", UNIT_TIME, 1e6},
    {"\u03bcs", UNIT_TIME, 1e6},
    {"usec", UNIT_TIME, 1e6},
    {"microseconds", UNIT_TIME, 1e6},
    {"ns", UNIT_TIME, 1e9},
    {"nsec", UNIT_TIME, 1e9},
    {"nanoseconds", UNIT_TIME, 1e9},
    {"FLOPS", UNIT_FLOP_RATE, 1},
    {"FLOP/s", UNIT_FLOP_RATE, 1},
    {"MFLOPS", UNIT_FLOP_RATE, 1e6},
    {"GFLOPS", UNIT_FLOP_RATE, 1e9},
    {"GFLOP/s", UNIT_FLOP_RATE, 1e9},
    {"TFLOPS", UNIT_FLOP_RATE, 1e12},
    {"TFLOP/s", UNIT_FLOP_RATE, 1e12},
    {"TF", UNIT_FLOP_RATE, 1e12},
    {"TF/s", UNIT_FLOP_RATE, 1e12},
    {"GF", UNIT_FLOP_RATE, 1e9},
    {"GF/s", UNIT_FLOP_RATE, 1e9},
    {"TOPS", UNIT_FLOP_RATE, 1e12},
    {"TFLOPS/s", UNIT_FLOP_RATE, 1e12},
    {"GFLOPS/s", UNIT_FLOP_RATE, 1e9},
    {"GOPS", UNIT_FLOP_RATE, 1e9},
    {"PFLOPS", UNIT_FLOP_RATE, 1e15},
    {"MB/s", UNIT_BYTE_RATE, 1e6},
    {"GB/s", UNIT_BYTE_RATE, 1e9},
    {"TB/s", UNIT_BYTE_RATE, 1e12},
    {"GiB/s", UNIT_BYTE_RATE, GIB},
    {"bus GB/s", UNIT_BUS_BYTE_RATE, 1e9},
    {"bus GiB/s", UNIT_BUS_BYTE_RATE, GIB},
};

const Unit *unit_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        /* Letter case matters for bytes alone, where Gb/s is an eighth of GB/s. */
        bool counts_bytes = units[i].kind == UNIT_BYTE_RATE || units[i].kind == UNIT_BUS_BYTE_RATE;
        if (counts_bytes ? g_str_equal(units[i].name, name)
                         : g_ascii_strcasecmp(units[i].name, name) == 0) {
            return &units[i];
        }
    }
    return NULL;
}

double unit_work(const Unit *unit, const Case *subject)
{
    double work = NAN;
    if (unit->kind == UNIT_FLOP_RATE) {
        work = case_flop(subject);
    } else if (unit->kind == UNIT_BUS_BYTE_RATE) {
        work = case_bus_bytes(subject);
    } else if (unit->kind == UNIT_BYTE_RATE && case_is_collective(subject)) {
        work = fields_number(&subject->params, "bytes");
    }
    return work > 0 ? work : NAN;
}

double unit_to_seconds(const Unit *unit, double value, double work)
{
    return unit->kind == UNIT_TIME ? value / unit->scale : work / (value * unit->scale);
}

char *unit_format_seconds(double time_s)
{
    static const char *const names[] = {"s", "ms", "us", "ns"};
    size_t step = 0;
    double scaled = time_s;
    while (scaled != 0 && fabs(scaled) < 1 && step + 1 < G_N_ELEMENTS(names)) {
        scaled *= 1000;
        step++;
    }
    int decimals = 1 + (fabs(scaled) < 100) + (fabs(scaled) < 10);
    return g_strdup_printf("%.*f %s", decimals, scaled, names[step]);
}

char *unit_format_bytes(double size_bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t step = 0;
    double scaled = size_bytes;
    while (scaled >= 1024 && step + 1 < G_N_ELEMENTS(names)) {
        scaled /= 1024;
        step++;
    }
    return g_strdup_printf("%.4g %s", scaled, names[step]);
}

char *unit_format_bandwidth(double bytes_per_s)
{
    return g_strdup_printf("%.2f GB/s (%.2f GiB/s)", bytes_per_s / 1e9, bytes_per_s / GIB);
}
