/* Measures one case on a backend: warm-up, samples, verification. docs/runner.md has the method. */
#ifndef RUNNER_HARNESS_MEASURE_H
#define RUNNER_HARNESS_MEASURE_H

#include "gemmwatch/backend.h"
#include "gemmwatch/run.h"

/* Always gives a result; what went wrong is its check and reason. */
Result *measure_case(const BackendOps *backend, const Case *subject, uint64_t seed);

/* About how long measure_case takes on a case whose one call takes `call_s`. */
double measure_duration_s(double call_s);

#endif
