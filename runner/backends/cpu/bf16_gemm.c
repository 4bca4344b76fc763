#include "bf16_gemm.h"

#include <cblas.h>
#include <string.h>

/* Large enough that widening is a small share of the work, and small enough to stay in cache. */
static const BackendShape panel_max = {.m = 1024, .n = 2048, .k = 512};

typedef struct {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
} Window;

static int64_t smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static BackendShape panel_at(BackendShape whole, int64_t row, int64_t column, int64_t depth)
{
    return (BackendShape){smaller(panel_max.m, whole.m - row),
                          smaller(panel_max.n, whole.n - column),
                          smaller(panel_max.k, whole.k - depth)};
}

size_t bf16_gemm_workspace_bytes(BackendShape shape)
{
    BackendShape panel = panel_at(shape, 0, 0, 0);
    return (size_t)(panel.m * panel.k + panel.k * panel.n + panel.m * panel.n) * sizeof(float);
}

void fp32_gemm(const Gemm *gemm, float beta)
{
    int m = (int)gemm->shape.m;
    int n = (int)gemm->shape.n;
    int k = (int)gemm->shape.k;
    int a_stride = gemm->a_is_column_major ? m : k;
    int b_stride = gemm->b_is_column_major ? k : n;

    /* BLAS refuses a stride of 0, which an empty group would have. */
    if (m > 0 && n > 0) {
        cblas_sgemm(CblasRowMajor, gemm->a_is_column_major ? CblasTrans : CblasNoTrans,
                    gemm->b_is_column_major ? CblasTrans : CblasNoTrans, m, n, k, 1, gemm->a,
                    a_stride + (a_stride == 0), gemm->b, b_stride + (b_stride == 0), beta, gemm->c,
                    n);
    }
}

static void widen(const uint16_t *restrict narrow, float *restrict wide, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = (uint32_t)narrow[i] << 16;
        memcpy(&wide[i], &bits, sizeof bits);
    }
}

/* To the nearest, and ties to even. */
static void narrow(const float *restrict wide, uint16_t *restrict narrowed, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &wide[i], sizeof bits);
        narrowed[i] = (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
    }
}

/* The panel keeps the matrix's storage order. */
static void widen_window(const uint16_t *matrix, int64_t rows, int64_t columns,
                         bool is_column_major, Window window, float *panel)
{
    if (is_column_major) {
        window = (Window){window.column, window.row, window.columns, window.rows};
    }
    int64_t stride = is_column_major ? rows : columns;
    for (int64_t i = 0; i < window.rows; i++) {
        widen(matrix + (window.row + i) * stride + window.column, panel + i * window.columns,
              window.columns);
    }
}

static void store_tile(const Gemm *gemm, bool output_is_fp32, Window window, const float *tile)
{
    for (int64_t i = 0; i < window.rows; i++) {
        int64_t offset = (window.row + i) * gemm->shape.n + window.column;
        const float *row = tile + i * window.columns;
        if (output_is_fp32) {
            memcpy((float *)gemm->c + offset, row, (size_t)window.columns * sizeof *row);
        } else {
            narrow(row, (uint16_t *)gemm->c + offset, window.columns);
        }
    }
}

/* Sums over all of k in fp32, so that the result is rounded once, as on an accelerator. */
static void accumulate_tile(const Gemm *gemm, int64_t row, int64_t column, Gemm *panel)
{
    BackendShape whole = gemm->shape;
    for (int64_t depth = 0; depth == 0 || depth < whole.k; depth += panel_max.k) {
        BackendShape size = panel->shape = panel_at(whole, row, column, depth);
        widen_window(gemm->a, whole.m, whole.k, gemm->a_is_column_major,
                     (Window){row, depth, size.m, size.k}, panel->a);
        widen_window(gemm->b, whole.k, whole.n, gemm->b_is_column_major,
                     (Window){depth, column, size.k, size.n}, panel->b);
        fp32_gemm(panel, depth == 0 ? 0 : 1);
    }
}

void bf16_gemm(const Gemm *gemm, bool output_is_fp32, float *workspace)
{
    BackendShape largest = panel_at(gemm->shape, 0, 0, 0);
    Gemm panel = *gemm;
    panel.a = workspace;
    panel.b = workspace + largest.m * largest.k;
    panel.c = workspace + largest.m * largest.k + largest.k * largest.n;
    for (int64_t row = 0; row < gemm->shape.m; row += panel_max.m) {
        for (int64_t column = 0; column < gemm->shape.n; column += panel_max.n) {
            accumulate_tile(gemm, row, column, &panel);
            store_tile(gemm, output_is_fp32, (Window){row, column, panel.shape.m, panel.shape.n},
                       panel.c);
        }
    }
}
