/* A device's specification as people type it, in English or Chinese. */
#ifndef GEMMWATCH_DEVICE_SPEC_H
#define GEMMWATCH_DEVICE_SPEC_H

#include "gemmwatch/device.h"

typedef struct {
    Device *stated; /* only what the text says; a level may have figures and no size */
    bool states_granularity;
    bool states_whole_grid;
    bool states_topology[LEVEL_KIND_COUNT];
    bool lacks_direction[LEVEL_KIND_COUNT]; /* the caller must settle these */
    GPtrArray *notes; /* char *: how something was taken, or that it was not */
} DeviceSpec;

/* A figure that could be one of several things is an error, and is never guessed. */
DeviceSpec *device_spec_parse(const char *text, GError **error);
void device_spec_free(DeviceSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceSpec, device_spec_free)

void device_spec_set_direction(DeviceSpec *spec, LevelKind level, bool is_both);

/* The figures of `similar` under a new name: all assumed, since they are another device's. */
Device *device_new_like(const char *name, const Device *similar);

/* Writes what was stated over the device's figures, and assumes what is usual for the rest. */
void device_spec_apply(DeviceSpec *spec, Device *device);

#endif
