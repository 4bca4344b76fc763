#include "measure.h"

#include "gemmwatch/text.h"
#include "problem.h"

#include <math.h>

#define WARM_UP_S 0.03
#define SAMPLE_MIN_S 0.008 /* calls are batched until a sample dwarfs the clock's resolution */
#define SAMPLING_BUDGET_S 1.0

enum {
    SAMPLES_MIN = 3,
    SAMPLES_MAX = 20,
    ITERATIONS_MAX = 1 << 24,
};

typedef struct {
    const BackendOps *backend;
    void *state;
    BackendMessage message;
} Measurement;

static bool time_calls(Measurement *measurement, int64_t iterations, double *elapsed_s)
{
    *elapsed_s = NAN;
    BackendMessage *message = &measurement->message;
    if (!measurement->backend->run(measurement->state, iterations, elapsed_s, message)) {
        return false;
    }
    if (!(*elapsed_s > 0 && isfinite(*elapsed_s))) {
        g_snprintf(message->text, sizeof message->text, "the backend reported a time of %g s",
                   *elapsed_s);
        return false;
    }
    return true;
}

/* Only the backend's own times steer this, so that ranks which share them stay in step. */
static bool warm_up(Measurement *measurement, int64_t *iterations_per_sample)
{
    double total_s = 0;
    double call_s = INFINITY;
    for (int64_t iterations = 1; total_s < WARM_UP_S && iterations <= ITERATIONS_MAX;
         iterations *= 2) {
        double elapsed_s = 0;
        if (!time_calls(measurement, iterations, &elapsed_s)) {
            return false;
        }
        total_s += elapsed_s;
        call_s = fmin(call_s, elapsed_s / (double)iterations);
    }
    *iterations_per_sample = (int64_t)fmin(ceil(SAMPLE_MIN_S / call_s), ITERATIONS_MAX);
    return true;
}

static bool take_samples(Measurement *measurement, Result *result)
{
    int64_t iterations = 1;
    if (!warm_up(measurement, &iterations)) {
        return false;
    }
    double total_s = 0;
    for (int count = 0; count < SAMPLES_MAX && (count < SAMPLES_MIN || total_s < SAMPLING_BUDGET_S);
         count++) {
        double elapsed_s = 0;
        if (!time_calls(measurement, iterations, &elapsed_s)) {
            return false;
        }
        result_add_sample(result, elapsed_s / (double)iterations);
        total_s += elapsed_s;
    }
    return true;
}

double measure_duration_s(double call_s)
{
    double sample_s = fmax(call_s, SAMPLE_MIN_S);
    double samples = CLAMP(ceil(SAMPLING_BUDGET_S / sample_s), SAMPLES_MIN, SAMPLES_MAX);
    return fmax(call_s, 1.5 * WARM_UP_S) + samples * sample_s;
}

/* "passed" is the harness's word: a backend that says yes without showing its output earns none. */
static Check verify(Measurement *measurement, const Problem *problem)
{
    if (measurement->backend->verify == NULL) {
        return CHECK_UNCHECKED;
    }
    if (!measurement->backend->verify(measurement->state, &measurement->message) ||
        problem->check_has_failed) {
        return CHECK_FAILED;
    }
    size_t outputs =
        problem->backend.family == BACKEND_COLLECTIVE ? 1 : problem->backend.group_count;
    return problem->check_count >= outputs ? CHECK_PASSED : CHECK_UNCHECKED;
}

static Check attempt(Measurement *measurement, Problem *problem)
{
    const BackendOps *backend = measurement->backend;
    if (!backend->supports(&problem->backend, &measurement->message)) {
        return CHECK_SKIPPED;
    }
    measurement->state = backend->prepare(&problem->backend, &measurement->message);
    if (measurement->state == NULL) {
        return CHECK_FAILED;
    }
    Check check =
        take_samples(measurement, problem->result) ? verify(measurement, problem) : CHECK_FAILED;
    backend->release(measurement->state);
    return check;
}

Result *measure_case(const BackendOps *backend, const Case *subject, uint64_t seed)
{
    Result *result = result_new(case_copy(subject));
    g_autoptr(GError) error = NULL;
    g_autoptr(Problem) problem = problem_new(result, seed, &error);
    if (problem == NULL) {
        result_set_check(result, CHECK_SKIPPED, error->message);
        return result;
    }

    Measurement measurement = {.backend = backend, .message = {"the backend gave no reason"}};
    result->check = attempt(&measurement, problem);
    if (result->check == CHECK_FAILED || result->check == CHECK_SKIPPED) {
        measurement.message.text[sizeof measurement.message.text - 1] = '\0';
        result->reason = text_printable(measurement.message.text);
    }
    return result;
}
