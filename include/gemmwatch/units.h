/* Units of measurements. Times and rates become seconds on the way in. */
#ifndef GEMMWATCH_UNITS_H
#define GEMMWATCH_UNITS_H

#include "gemmwatch/case.h"

#define UNIT_SECONDS "s"

typedef enum {
    UNIT_TIME,
    UNIT_FLOP_RATE,
    UNIT_BYTE_RATE,     /* a collective's algorithm bandwidth */
    UNIT_BUS_BYTE_RATE, /* its bus bandwidth */
} UnitKind;

typedef struct {
    const char *name;
    UnitKind kind;
    double scale; /* of a time, how many make a second; of a rate, its FLOP or bytes per second */
} Unit;

/* NULL for a unit of some other quantity. */
const Unit *unit_find(const char *name);

/* The work that a rate in this unit divides by time; NAN where the case does not give it. */
double unit_work(const Unit *unit, const Case *subject);

/* `work` comes from unit_work, and a time ignores it. */
double unit_to_seconds(const Unit *unit, double value, double work);

/* "62.68 us", "1.204 s". */
char *unit_format_seconds(double time_s);

/* "512 B", "1.5 MiB". */
char *unit_format_bytes(double size_bytes);

/* "470.91 GB/s (438.57 GiB/s)". */
char *unit_format_bandwidth(double bytes_per_s);

#endif
