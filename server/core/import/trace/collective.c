/* Operators and kernels that are collectives. */
#include "operators.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

#define RECORD "record_param_comms"
#define ANNOTATION_PREFIX "nccl:"

/* What a collective's name contains, in any of its spellings. A longer name comes first. */
static const char *const names[][2] = {
    {"reducescatter", "reduce_scatter"},
    {"allreduce", "all_reduce"},
    {"allgather", "all_gather"},
    {"alltoall", "alltoall"},
    {"broadcast", "broadcast"},
    {"gather", "gather"},
    {"scatter", "scatter"},
    {"reduce", "reduce"},
    {"send", "sendrecv"},
    {"recv", "sendrecv"},
};

/* Operators whose tensors give the size, for traces in which RECORD does not. */
static const struct {
    const char *name;
    int whole; /* the position of the whole buffer */
    int share; /* and of one rank's part of it */
} sized[] = {
    {"nccl:all_reduce", 0, 0},
    {"nccl:broadcast", 0, 0},
    {"nccl:reduce", 0, 0},
    {"nccl:all_to_all", 0, 0},
    {"nccl:_reduce_scatter_base", 0, 0},
    {"c10d::_allgather_base_", 0, AT(1)},
    {"c10d::_reduce_scatter_base_", 1, AT(0)},
    {"vllm::all_reduce", 0, 0},
};

static size_t position_in_sized(const char *name)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(sized) && !text_equal(sized[i].name, name)) {
        i++;
    }
    return i;
}

static const char *op_named_in(const char *text)
{
    g_autofree char *letters = text_letters_and_digits(text);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strstr(letters, names[i][0]) != NULL) {
            return names[i][1];
        }
    }
    return NULL;
}

bool collective_operator_is_known(const char *name)
{
    return text_equal(name, RECORD) || position_in_sized(name) < G_N_ELEMENTS(sized) ||
           (g_str_has_prefix(name, ANNOTATION_PREFIX) && op_named_in(name) != NULL);
}

/* NCCL's and RCCL's kernels are named ncclKernel_AllReduce_..., or ncclDevKernel_... */
static const char *op_of(const char *name, const char *recorded)
{
    if (recorded != NULL) {
        return op_named_in(recorded);
    }
    g_autofree char *start = g_strndup(name, strcspn(name, "(<"));
    bool is_kernel =
        strstr(start, "ncclKernel_") != NULL || strstr(start, "ncclDevKernel_") != NULL;
    return is_kernel || collective_operator_is_known(name) ? op_named_in(start) : NULL;
}

static double arg_number(const cJSON *args, Arg arg)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(args, (int)arg));
}

Stated collective_operator_read(const char *name, const cJSON *args, double only_group_size,
                                Case *subject)
{
    const char *op = op_of(name, cJSON_GetStringValue(cJSON_GetArrayItem(args, ARG_COLLECTIVE)));
    if (op == NULL) {
        return STATES_NOTHING;
    }
    const char *type = cJSON_GetStringValue(cJSON_GetArrayItem(args, ARG_DTYPE));
    g_autofree char *dtype = input_dtype(type != NULL ? type : "");

    /* nccl-tests counts the whole buffer, which is the larger of the two. */
    double count = fmax(arg_number(args, ARG_IN_COUNT), arg_number(args, ARG_OUT_COUNT));
    double ranks = arg_number(args, ARG_GROUP_SIZE);
    size_t i = position_in_sized(name);
    Tensor whole = i < G_N_ELEMENTS(sized) ? input_tensor(args, sized[i].whole) : (Tensor){0};
    if (whole.rank > 0) {
        Tensor share = input_tensor(args, sized[i].share - 1);
        text_replace(&dtype, whole.dtype);
        count = whole.count;
        ranks = share.rank > 0 ? whole.count / share.count : NAN;
    }

    subject->op = g_strdup(op);
    ranks = ranks >= 1 ? ranks : only_group_size;
    if (ranks >= 1) {
        fields_set_number(&subject->params, "ranks", ranks);
    }
    double bytes = count * (g_str_equal(dtype, "bool") ? 1 : (double)dtype_size_bytes(dtype));
    if (!(bytes > 0)) {
        return STATES_NAME;
    }
    fields_set_number(&subject->params, "bytes", bytes);
    fields_set_text(&subject->params, "dtype", dtype);
    return ranks >= 1 ? STATES_ALL : STATES_SOME;
}
