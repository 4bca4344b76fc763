/* The shapes, types and scalars that the profiler records of an operator's arguments. */
#include "operators.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    DESCRIBED_TENSORS_MAX = 12 /* an optimizer's operators take hundreds */
};

/* C++'s names and PyTorch's, where dtype_canonical does not know them or means another type. */
static const char *const torch_types[][2] = {
    {"long int", "int64"},      {"long", "int64"},
    {"long long", "int64"},     {"short int", "int16"},
    {"short", "int16"},         {"signed char", "int8"},
    {"byte", "uint8"},          {"unsigned char", "uint8"},
    {"unsigned int", "uint32"}, {"float4_e2m1fn_x2", "fp4_e2m1"},
};

char *input_dtype(const char *torch_name)
{
    torch_name += g_str_has_prefix(torch_name, "c10::") ? strlen("c10::") : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(torch_types); i++) {
        if (g_ascii_strcasecmp(torch_name, torch_types[i][0]) == 0) {
            return g_strdup(torch_types[i][1]);
        }
    }
    return dtype_canonical(torch_name);
}

static const cJSON *input_at(const cJSON *args, Arg arg, int position)
{
    return cJSON_GetArrayItem(cJSON_GetArrayItem(args, (int)arg), position);
}

static const char *text_of(const cJSON *json)
{
    const char *text = cJSON_GetStringValue(json);
    return text != NULL ? text : "";
}

const char *input_value(const cJSON *args, int position)
{
    return text_of(input_at(args, ARG_VALUES, position));
}

double input_number(const cJSON *args, int position)
{
    int64_t number = 0;
    return text_to_integer(input_value(args, position), G_MININT32, G_MAXINT32, &number)
               ? (double)number
               : NAN;
}

Tensor input_tensor(const cJSON *args, int position)
{
    Tensor tensor = {.count = 1};
    const cJSON *sizes = input_at(args, ARG_DIMS, position);
    const cJSON *strides = input_at(args, ARG_STRIDES, position);
    const cJSON *size = NULL;
    cJSON_ArrayForEach (size, sizes) {
        double length = cJSON_GetNumberValue(size);
        tensor.count *= length;
        if (tensor.rank == TENSOR_RANK_MAX || length < 1 || length != floor(length) ||
            tensor.count > EXACT_INTEGER_MAX / 16) {
            return (Tensor){0};
        }
        const cJSON *stride = cJSON_GetArrayItem(strides, tensor.rank);
        tensor.strides[tensor.rank] = stride != NULL ? stride->valuedouble : 0;
        tensor.sizes[tensor.rank++] = length;
    }
    g_autofree char *dtype = input_dtype(text_of(input_at(args, ARG_TYPES, position)));
    g_strlcpy(tensor.dtype, dtype, sizeof tensor.dtype);
    return tensor;
}

typedef struct {
    GString *text;
    char *dtype; /* of the first tensor that states one */
    int count;
} Description;

static void describe_tensor(Description *description, const cJSON *sizes, const char *type)
{
    if (!cJSON_IsNumber(sizes->child) || ++description->count > DESCRIBED_TENSORS_MAX) {
        return;
    }
    GString *text = description->text;
    int rank = 0;
    for (const cJSON *size = sizes->child; size != NULL && rank < TENSOR_RANK_MAX * 2;
         size = size->next, rank++) {
        char number[NUMBER_TEXT_BYTES];
        g_string_append(text, rank > 0 ? "x" : text->len > 0 ? ";" : "");
        g_string_append(text,
                        text_from_number(CLAMP(size->valuedouble, -1, EXACT_INTEGER_MAX), number));
    }
    g_autofree char *dtype = input_dtype(type);
    if (dtype[0] != '\0' && description->dtype == NULL) {
        description->dtype = g_steal_pointer(&dtype);
    } else if (dtype[0] != '\0' && !g_str_equal(dtype, description->dtype)) {
        g_string_append_printf(text, ":%s", dtype);
    }
}

void inputs_describe(const cJSON *args, Case *subject)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Description description = {.text = text};
    const cJSON *inputs = cJSON_GetArrayItem(args, ARG_DIMS);
    const cJSON *type = input_at(args, ARG_TYPES, 0);
    const cJSON *input = NULL;
    cJSON_ArrayForEach (input, inputs) {
        describe_tensor(&description, input, text_of(type));

        /* A list of tensors has shapes but no types. */
        const cJSON *item = NULL;
        cJSON_ArrayForEach (item, input) {
            describe_tensor(&description, item, "");
        }
        type = type != NULL ? type->next : NULL;
    }
    if (description.count > DESCRIBED_TENSORS_MAX) {
        g_string_append_printf(text, ";+%d", description.count - DESCRIBED_TENSORS_MAX);
    }
    if (text->len > 0) {
        fields_set_text(&subject->params, "inputs", text->str);
    }
    if (description.dtype != NULL) {
        fields_set_text(&subject->params, "dtype", description.dtype);
    }
    g_free(description.dtype);
}
