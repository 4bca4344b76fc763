// NVML.
#include "backends/cuda/api.h"
#include "shape.hpp"

#include <nvml.h>

NVML_FUNCTIONS(CHECK_FUNCTION)
NVML_CONSTANTS(CHECK_CONSTANT)
