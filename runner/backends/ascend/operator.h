/* One aclnn operator on fixed tensors, launched again and again. */
#ifndef RUNNER_BACKENDS_ASCEND_OPERATOR_H
#define RUNNER_BACKENDS_ASCEND_OPERATOR_H

#include "ascend.h"

/* The last two sides are a matrix's rows and columns. `batch` is 0 where there is no such side. */
typedef struct {
    void *memory;
    int type;
    int64_t batch;
    int64_t rows;
    int64_t columns;
    bool is_column_major;
} TensorView;

typedef enum {
    OPERATOR_MATMUL,
    OPERATOR_BATCHED,
    OPERATOR_QUANTISED,
    OPERATOR_GROUPED_BY_M,
    OPERATOR_GROUPED_BY_K,
} OperatorKind;

typedef struct {
    OperatorKind kind;
    TensorView matrices[MATRIX_COUNT];
    bool allows_hf32;

    /* On the device: the quantised operator's scale, or the grouped one's running totals. */
    void *list;
    int64_t list_length;
} OperatorRequest;

/* Grown as operators ask for more. They run one after another, so they can share it. */
typedef struct {
    void *memory;
    size_t size_bytes;
} Workspace;

typedef struct Operator Operator;

bool operators_load(BackendMessage *message);
Operator *operator_new(const OperatorRequest *request, BackendMessage *message);
bool operator_launch(Operator *op, Workspace *workspace, BackendMessage *message);
void operator_free(Operator *op);

#endif
