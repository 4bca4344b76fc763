// RCCL.
#include "backends/gpu/api.h"
#include "shape.hpp"

#include <rccl/rccl.h>

CCL_FUNCTIONS(CHECK_FUNCTION)
CCL_CONSTANTS(CHECK_CONSTANT)
