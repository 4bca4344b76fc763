/* What the cuda backend's files share. */
#ifndef RUNNER_BACKENDS_CUDA_CUDA_H
#define RUNNER_BACKENDS_CUDA_CUDA_H

#include "../gpu/gpu.h"
#include "api.h"

extern const Sdk cuda_sdk;

/* nvml.c */
void nvml_describe(BackendSession *session);

#endif
