/* bf16 GEMM for a BLAS that has none: panels are widened to fp32, and the result is narrowed. */
#ifndef RUNNER_BACKENDS_CPU_BF16_GEMM_H
#define RUNNER_BACKENDS_CPU_BF16_GEMM_H

#include "gemmwatch/backend.h"

typedef struct {
    BackendShape shape;
    bool a_is_column_major;
    bool b_is_column_major;
    void *a;
    void *b;
    void *c;
} Gemm;

/* The size of `workspace`. It is bounded, however large the matrices are. */
size_t bf16_gemm_workspace_bytes(BackendShape shape);

/* A and B are bf16. C is too, unless `output_is_fp32`. */
void bf16_gemm(const Gemm *gemm, bool output_is_fp32, float *workspace);

/* C = A B + beta C, all in fp32. */
void fp32_gemm(const Gemm *gemm, float beta);

#endif
