// The Ascend driver's DCMI.
#include "backends/ascend/api.h"
#include "shape.hpp"

#include <dcmi_interface_api.h>

DCMI_FUNCTIONS(CHECK_FUNCTION)
DCMI_CONSTANTS(CHECK_CONSTANT)
