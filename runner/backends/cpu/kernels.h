/* Part of one GEMM, on OpenBLAS. It has no bf16, so panels of that are widened to fp32. */
#ifndef RUNNER_BACKENDS_CPU_KERNELS_H
#define RUNNER_BACKENDS_CPU_KERNELS_H

#include "gemmwatch/backend.h"

typedef struct {
    BackendShape shape;
    bool a_is_column_major;
    bool b_is_column_major;
    bool output_is_fp32;
    void *a;
    void *b;
    void *c;
} Gemm;

typedef struct {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
} Window;

/* Each computes that window of C. */
void fp32_gemm(const Gemm *gemm, Window window);
void bf16_gemm(const Gemm *gemm, Window window, BackendShape panel_max, float *workspace);
size_t bf16_gemm_workspace_bytes(BackendShape shape, BackendShape panel_max);

#endif
