/* What the rocm backend's files share. */
#ifndef RUNNER_BACKENDS_ROCM_ROCM_H
#define RUNNER_BACKENDS_ROCM_ROCM_H

#include "../gpu/gpu.h"
#include "api.h"

extern const Sdk rocm_sdk;

/* smi.c */
void smi_describe(BackendSession *session);

#endif
