#include "kernels.h"

#include "../host.h"

#include <cblas.h>
#include <string.h>

size_t bf16_gemm_workspace_bytes(BackendShape shape, BackendShape panel_max)
{
    int64_t m = smaller(shape.m, panel_max.m);
    int64_t n = smaller(shape.n, panel_max.n);
    int64_t k = smaller(shape.k, panel_max.k);
    return (size_t)(m * k + k * n + m * n) * sizeof(float);
}

/* C = A B + beta C. */
static void multiply(const Gemm *gemm, Window window, float beta)
{
    BackendShape shape = gemm->shape;
    int64_t a_stride = gemm->a_is_column_major ? shape.m : shape.k;
    int64_t b_stride = gemm->b_is_column_major ? shape.k : shape.n;
    const float *a = (const float *)gemm->a + window.row * (gemm->a_is_column_major ? 1 : shape.k);
    const float *b =
        (const float *)gemm->b + window.column * (gemm->b_is_column_major ? shape.k : 1);

    /* BLAS refuses a stride of 0, which an empty group would have. */
    if (window.rows > 0 && window.columns > 0) {
        cblas_sgemm(CblasRowMajor, gemm->a_is_column_major ? CblasTrans : CblasNoTrans,
                    gemm->b_is_column_major ? CblasTrans : CblasNoTrans, (int)window.rows,
                    (int)window.columns, (int)shape.k, 1, a, (int)larger(a_stride, 1), b,
                    (int)larger(b_stride, 1), beta,
                    (float *)gemm->c + window.row * shape.n + window.column, (int)shape.n);
    }
}

void fp32_gemm(const Gemm *gemm, Window window)
{
    multiply(gemm, window, 0);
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

static void store_tile(const Gemm *gemm, Window window, const float *tile)
{
    for (int64_t i = 0; i < window.rows; i++) {
        int64_t offset = (window.row + i) * gemm->shape.n + window.column;
        const float *row = tile + i * window.columns;
        if (gemm->output_is_fp32) {
            memcpy((float *)gemm->c + offset, row, (size_t)window.columns * sizeof *row);
        } else {
            narrow(row, (uint16_t *)gemm->c + offset, window.columns);
        }
    }
}

/* Sums over all of k in fp32, so that the result is rounded once, as on an accelerator. */
static void compute_tile(const Gemm *gemm, Window tile, int64_t depth_max, float *workspace)
{
    BackendShape whole = gemm->shape;
    depth_max = smaller(depth_max, whole.k);
    Gemm panel = *gemm;
    panel.a = workspace;
    panel.b = workspace + tile.rows * depth_max;
    panel.c = workspace + (tile.rows + tile.columns) * depth_max;
    int64_t depth = 0;
    do {
        panel.shape = (BackendShape){tile.rows, tile.columns, smaller(depth_max, whole.k - depth)};
        widen_window(gemm->a, whole.m, whole.k, gemm->a_is_column_major,
                     (Window){tile.row, depth, tile.rows, panel.shape.k}, panel.a);
        widen_window(gemm->b, whole.k, whole.n, gemm->b_is_column_major,
                     (Window){depth, tile.column, panel.shape.k, tile.columns}, panel.b);
        multiply(&panel, (Window){0, 0, tile.rows, tile.columns}, depth == 0 ? 0 : 1);
        depth += depth_max;
    } while (depth < whole.k);
    store_tile(gemm, tile, panel.c);
}

void bf16_gemm(const Gemm *gemm, Window window, BackendShape panel_max, float *workspace)
{
    for (int64_t row = 0; row < window.rows; row += panel_max.m) {
        for (int64_t column = 0; column < window.columns; column += panel_max.n) {
            Window tile = {window.row + row, window.column + column,
                           smaller(panel_max.m, window.rows - row),
                           smaller(panel_max.n, window.columns - column)};
            compute_tile(gemm, tile, panel_max.k, workspace);
        }
    }
}
