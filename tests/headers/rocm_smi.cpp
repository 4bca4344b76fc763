// ROCm SMI.
#include "backends/rocm/api.h"
#include "shape.hpp"

#include <rocm_smi/rocm_smi.h>

SMI_FUNCTIONS(CHECK_FUNCTION)
SMI_CONSTANTS(CHECK_CONSTANT)

#if RSMI_MAX_NUM_FREQUENCIES > 32 // ROCm 6
SMI_6_FUNCTIONS(CHECK_FUNCTION)
CHECK_MEMBER(SmiClocks, current, rsmi_frequencies_t, current, 0)
CHECK_MEMBER(SmiClocks, frequencies_hz, rsmi_frequencies_t, frequency, 0)
#endif
