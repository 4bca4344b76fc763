/* The host: its processor, memory and clock. */
#ifndef RUNNER_BACKENDS_HOST_H
#define RUNNER_BACKENDS_HOST_H

#include "common.h"

/* The processor, as one device. It serves as BackendOps.list_devices. */
bool host_list_devices(BackendDevice *devices, size_t capacity, size_t *count,
                       BackendMessage *message);

/* Fails when using that much more memory would mean swapping, or being killed. */
bool host_has_memory(double size_bytes, BackendMessage *message);

/* Aligned to a page, and to be freed with free. NULL when there is no memory. */
void *host_allocate(size_t size_bytes);

/* The last level's. */
size_t host_cache_bytes(void);

double host_clock_s(void);

#endif
