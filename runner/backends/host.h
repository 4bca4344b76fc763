/* What the backends that compute on the host share. */
#ifndef RUNNER_BACKENDS_HOST_H
#define RUNNER_BACKENDS_HOST_H

#include "gemmwatch/backend.h"

/* Writes the message and returns false. */
bool backend_fail(BackendMessage *message, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

bool backend_has_no_extra_params(const BackendProblem *problem, BackendMessage *message);

/* The processor, as one device. It serves as BackendOps.list_devices. */
bool host_list_devices(BackendDevice *devices, size_t capacity, size_t *count,
                       BackendMessage *message);

/* Fails when using that much more memory would mean swapping, or being killed. */
bool host_has_memory(double size_bytes, BackendMessage *message);

/* Aligned to a page, and to be freed with free. NULL when there is no memory. */
void *host_allocate(size_t size_bytes);

double host_clock_s(void);

#endif
