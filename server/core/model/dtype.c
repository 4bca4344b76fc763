/* Element types, under every name that tools give them. */
#include "gemmwatch/case.h"

#include "gemmwatch/text.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t size_bytes;
    const char *aliases[10];
} Dtype;

static const Dtype dtypes[] = {
    {"bf16", 2, {"bfloat16", "bf16_r", "bhalf", "bhalf_t", "nv_bfloat16", "bfp16", "b16"}},
    {"fp32", 4, {"f32", "float32", "float", "f32_r", "fp32_r", "single"}},
    {"fp16", 2, {"f16", "float16", "half", "f16_r", "fp16_r", "half_t"}},
    {"fp64", 8, {"f64", "float64", "double", "f64_r", "fp64_r"}},
    {"tf32", 4, {"tfloat32", "tensorfloat32", "xf32", "xf32_r"}},
    {"fp8", 1, {"f8", "float8", "f8_r"}},
    {"fp8_e4m3",
     1,
     {"e4m3", "f8e4m3", "fp8e4m3", "f8_e4m3", "float8_e4m3", "float8_e4m3fn", "fe4m3"}},
    {"fp8_e5m2",
     1,
     {"e5m2", "f8e5m2", "fp8e5m2", "f8_e5m2", "float8_e5m2", "bf8", "bf8_r", "fe5m2"}},
    {"fp8_e4m3_fnuz", 1, {"e4m3fnuz", "float8_e4m3fnuz", "f8_fnuz_r"}},
    {"fp8_e5m2_fnuz", 1, {"e5m2fnuz", "float8_e5m2fnuz", "bf8_fnuz_r"}},
    {"int8", 1, {"i8", "s8", "i8_r", "int8_t", "char"}},
    {"uint8", 1, {"u8", "uint8_t"}},
    {"int16", 2, {"i16", "s16", "int16_t"}},
    {"int32", 4, {"i32", "s32", "i32_r", "int", "int32_t"}},
    {"uint32", 4, {"u32", "uint32_t"}},
    {"int64", 8, {"i64", "s64", "int64_t"}},
    {"uint64", 8, {"u64", "uint64_t"}},
};

/*
 * Cases are stored under these names as they were typed. Making one an alias of another would give
 * those cases new keys, and cut them off from their history.
 */
static const struct {
    const char *names[6];
    DtypeFormat format;
} quantised_types[] = {
    {{"nvfp4"}, {"fp4", 4, .scale_bytes = 1, .block_length = 16}},
    {{"mxfp4"}, {"fp4", 4, .scale_bytes = 1, .block_length = 32}},
    {{"mxfp8"}, {"fp8", 8, .scale_bytes = 1, .block_length = 32}},
    {{"fp8_block"}, {"fp8", 8, .scale_bytes = 4, .block_length = 128, .has_square_b_blocks = true}},
    {{"fp8_static", "fp8_ootb"}, {"fp8", .element_bits = 8}},
    {{"fp4", "fp4_e2m1", "fe2m1", "e2m1", "f4_r"}, {"fp4", .element_bits = 4}},
};

static const Dtype *dtype_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dtypes); i++) {
        if (text_equal(dtypes[i].name, name)) {
            return &dtypes[i];
        }
    }
    return NULL;
}

static const Dtype *dtype_find(const char *name)
{
    const Dtype *known = dtype_named(name);
    for (size_t i = 0; known == NULL && i < G_N_ELEMENTS(dtypes); i++) {
        known = g_strv_contains(dtypes[i].aliases, name) ? &dtypes[i] : NULL;
    }
    return known;
}

static const DtypeFormat *quantised_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(quantised_types); i++) {
        if (text_is_among(quantised_types[i].names, name)) {
            return &quantised_types[i].format;
        }
    }
    return NULL;
}

bool dtype_is_canonical(const char *dtype)
{
    return dtype_named(dtype) != NULL || quantised_format(dtype) != NULL;
}

char *dtype_canonical(const char *dtype)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(dtype, -1));
    static const char *const prefixes[] = {"torch.", "paddle.", "dt_", "mpi_"};
    const char *bare = lower;
    /* Until nothing changes, or a case would get another key each time that it is read. */
    const char *before = NULL;
    do {
        before = bare;
        for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
            bare += g_str_has_prefix(bare, prefixes[i]) ? strlen(prefixes[i]) : 0;
        }
        bare += g_ascii_isspace(*bare);
    } while (bare != before);
    const Dtype *known = dtype_find(bare);
    return g_strdup(known != NULL ? known->name : bare);
}

size_t dtype_size_bytes(const char *dtype)
{
    const Dtype *known = dtype != NULL ? dtype_find(dtype) : NULL;
    return known != NULL ? known->size_bytes : 0;
}

DtypeFormat dtype_format(const char *dtype)
{
    const Dtype *plain = dtype != NULL ? dtype_named(dtype) : NULL;
    const DtypeFormat *quantised = dtype != NULL && plain == NULL ? quantised_format(dtype) : NULL;
    if (quantised != NULL) {
        return *quantised;
    }
    size_t size_bytes = plain != NULL ? plain->size_bytes : dtype_size_bytes(dtype);
    return (DtypeFormat){dtype, .element_bits = 8 * (int)size_bytes};
}
