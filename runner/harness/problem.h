/* A case as a backend sees it, with its seeded inputs and its reference answers. */
#ifndef RUNNER_HARNESS_PROBLEM_H
#define RUNNER_HARNESS_PROBLEM_H

#include "gemmwatch/backend.h"
#include "gemmwatch/run.h"

/* How values of one type are stored, and how closely arithmetic in it can be expected to come. */
typedef struct {
    const char *dtype;
    void (*store)(void *buffer, int64_t position, double value);
    double (*load)(const void *buffer, int64_t position);
    double exact_max;    /* it holds every integer up to this */
    double rounding;     /* relative, of storing one value; 0 for integers */
    double smallest;     /* the step between its values near zero */
    double accumulation; /* relative, of one addition where this type's products are summed */
    double partial_sums; /* what matrix units lose in theirs, relative to a typical sum */
} Element;

/* NULL for a type that the harness cannot make or read. */
const Element *element_find(const char *dtype);

typedef struct {
    uint64_t seed;
    size_t cache_bytes;    /* to rotate buffers past; 0 for none */
    const char *fp8_dtype; /* or NULL */
} ProblemSettings;

typedef struct {
    BackendProblem backend;
    Fields tags;
    Case plain;
    GArray *shapes;
    GArray *extra_params;
    const Element *input;
    const Element *output;
    uint64_t seed;
    GHashTable *checked; /* the indices of the outputs that the backend has had checked */
    bool check_has_failed;
} Problem;

/* Fails, with the reason for skipping it, when the case does not say enough to be run. */
Problem *problem_new(const Case *subject, const ProblemSettings *settings, GError **error);
void problem_free(Problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

/* reference.c: BackendProblem's `fill` and `check`. */
void reference_fill(const BackendProblem *backend, BackendOperand operand, size_t index,
                    void *host);
bool reference_check(const BackendProblem *backend, size_t index, const void *host,
                     BackendMessage *message);

#endif
