/* The ways to share a problem's GEMMs among threads, and to cut bf16 into panels. */
#ifndef RUNNER_BACKENDS_CPU_STRATEGY_H
#define RUNNER_BACKENDS_CPU_STRATEGY_H

#include "kernels.h"

typedef enum {
    SPLIT_LIBRARY, /* one GEMM at a time, on OpenBLAS's own threads */
    SPLIT_ROWS,    /* these three call it from threads of ours */
    SPLIT_COLUMNS,
    SPLIT_GROUPS,
} Split;

typedef struct {
    Split split;
    int threads;
    BackendShape panel; /* all 0 for fp32 */
} Strategy;

enum {
    STRATEGIES_MAX = 24
};

/* The default comes first. Gives how many there are. */
size_t strategy_list(const BackendProblem *problem, int threads,
                     Strategy strategies[STRATEGIES_MAX]);
void strategy_name(const Strategy *strategy, BackendCandidate *candidate);
size_t strategy_workspace_bytes(const Strategy *strategy, const BackendProblem *problem);

typedef struct {
    const Strategy *strategy;
    const BackendProblem *problem;
    const Gemm *sets; /* each set's groups, one set after another */
    size_t first_set;
    char *workspace;
} Calls;

/* Computes the problem on one set after another, and gives the seconds; NAN without threads. */
double strategy_run(const Calls *calls, int64_t count);

#endif
