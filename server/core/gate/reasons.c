/* The names of verdicts and gates, and the gate that each reason calls for. */
#include "gemmwatch/gate.h"

const char *const verdict_names[VERDICT_COUNT] = {"failed", "slower", "missing",
                                                  "new",    "faster", "same"};
const char *const gate_names[] = {NULL, "pass", "inconclusive", "fail"};

Gate reason_gate(Reason reason)
{
    if (reason < REASON_SUITE_SUSPECT) {
        return GATE_FAIL;
    }
    if (reason < REASON_SECOND_LOOK) {
        return GATE_INCONCLUSIVE;
    }
    return reason < REASON_NOT_GATED ? GATE_PASS : GATE_NONE;
}
