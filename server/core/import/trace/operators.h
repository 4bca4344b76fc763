/* An operator's arguments, and the readers that make cases of them. */
#ifndef CORE_IMPORT_TRACE_OPERATORS_H
#define CORE_IMPORT_TRACE_OPERATORS_H

#include "events.h"

/* In a table of operators, the position of an argument that some lack. Zero then means none. */
#define AT(position) ((position) + 1)

enum {
    TENSOR_RANK_MAX = 8
};

/* Its rank is 0 if the argument is no tensor, or has no elements. */
typedef struct {
    int rank;
    double sizes[TENSOR_RANK_MAX];
    double strides[TENSOR_RANK_MAX]; /* zeros in a trace that has none */
    double count;
    char dtype[32]; /* canonical */
} Tensor;

/* inputs.c. `args` is a signature's, and a position counts the operator's arguments from 0. */
Tensor input_tensor(const cJSON *args, int position);
const char *input_value(const cJSON *args, int position); /* "" where the trace has none */
double input_number(const cJSON *args, int position);     /* NAN likewise */
char *input_dtype(const char *torch_name);

/* Gives a case `inputs`, such as "16x1024;1024:fp32", and the `dtype` of the first. */
void inputs_describe(const cJSON *args, Case *subject);

/* A family's reader leaves `subject` without an op where it cannot make a case of the arguments. */
bool gemm_operator_is_known(const char *name);
Stated gemm_operator_read(const char *name, const cJSON *args, Case *subject);
bool attention_operator_is_known(const char *name);
Stated attention_operator_read(const char *name, const cJSON *args, Case *subject);

/* This one reads kernels too. `only_group_size` is NAN unless the job has one process group. */
bool collective_operator_is_known(const char *name);
Stated collective_operator_read(const char *name, const cJSON *args, double only_group_size,
                                Case *subject);

#endif
