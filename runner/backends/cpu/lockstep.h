/* Threads that take each step together. */
#ifndef RUNNER_BACKENDS_CPU_LOCKSTEP_H
#define RUNNER_BACKENDS_CPU_LOCKSTEP_H

#include <stdint.h>

typedef void Step(const void *context, int64_t step, int thread);

/* Gives the seconds that the steps took, less the starting of threads; NAN if one would not start.
 */
double lockstep_run(int thread_count, int64_t step_count, Step *step, const void *context);

#endif
