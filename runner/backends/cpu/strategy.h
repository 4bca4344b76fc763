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

/* Computes the problem once. `groups` has one Gemm for each of its shapes. */
void strategy_run(const Strategy *strategy, const BackendProblem *problem, const Gemm *groups,
                  void *workspace);

#endif
