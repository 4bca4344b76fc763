// NVML.
#include "backends/cuda/api.h"
#include "shape.hpp"

#include <nvml.h>

NVML_FUNCTIONS(CHECK_FUNCTION)
NVML_CONSTANTS(CHECK_CONSTANT)

CHECK_MEMBER(NvmlField, status, nvmlFieldValue_t, nvmlReturn, 0)
static_assert(offsetof(NvmlField, value) == offsetof(nvmlFieldValue_t, value));
