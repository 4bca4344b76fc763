// NCCL.
#include "backends/gpu/api.h"
#include "shape.hpp"

#include <nccl.h>

CCL_FUNCTIONS(CHECK_FUNCTION)
CCL_CONSTANTS(CHECK_CONSTANT)
