#include "problem.h"

#include <float.h>
#include <string.h>

static void store_fp32(void *buffer, int64_t position, double value)
{
    ((float *)buffer)[position] = (float)value;
}

static double load_fp32(const void *buffer, int64_t position)
{
    return ((const float *)buffer)[position];
}

static void store_fp64(void *buffer, int64_t position, double value)
{
    ((double *)buffer)[position] = value;
}

static double load_fp64(const void *buffer, int64_t position)
{
    return ((const double *)buffer)[position];
}

/* Cutting the low bits off is as good as rounding here: any bf16 will do as an input. */
static void store_bf16(void *buffer, int64_t position, double value)
{
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    ((uint16_t *)buffer)[position] = (uint16_t)(bits >> 16);
}

static double load_bf16(const void *buffer, int64_t position)
{
    uint32_t bits = (uint32_t)((const uint16_t *)buffer)[position] << 16;
    float single = 0;
    memcpy(&single, &bits, sizeof single);
    return single;
}

static void store_int32(void *buffer, int64_t position, double value)
{
    ((int32_t *)buffer)[position] = (int32_t)value;
}

static double load_int32(const void *buffer, int64_t position)
{
    return ((const int32_t *)buffer)[position];
}

static void store_int64(void *buffer, int64_t position, double value)
{
    ((int64_t *)buffer)[position] = (int64_t)value;
}

static double load_int64(const void *buffer, int64_t position)
{
    return (double)((const int64_t *)buffer)[position];
}

static const Element elements[] = {
    {"fp32", store_fp32, load_fp32, FLT_EPSILON, FLT_EPSILON},
    {"fp64", store_fp64, load_fp64, DBL_EPSILON, DBL_EPSILON},
    {"bf16", store_bf16, load_bf16, 0x1p-7, FLT_EPSILON},
    {"int32", store_int32, load_int32, 0, 0},
    {"int64", store_int64, load_int64, 0, 0},
};

const Element *element_find(const char *dtype)
{
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
        if (g_str_equal(elements[i].dtype, dtype)) {
            return &elements[i];
        }
    }
    return NULL;
}
