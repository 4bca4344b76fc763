/* Scaled dot-product attention: prefill and decode, grouped queries, windows and MLA. */
#include "params.h"

#include "gemmwatch/error.h"

#include <math.h>

/* Backward has five products to the forward pass's two, and a gradient beside each tensor. */
#define BACKWARD_FLOP_FACTOR 2.5
#define BACKWARD_BYTES_FACTOR 2

static const char *const passes[] = {"fwd", "bwd", NULL};

static const ParamRule params[] = {
    {"batch", PARAM_POSITIVE, .default_text = "1"},
    {"heads", PARAM_POSITIVE, .is_required = true},
    {"kv_heads", PARAM_POSITIVE, .default_param = "heads"},
    {"q_len", PARAM_POSITIVE, .is_required = true},
    {"kv_len", PARAM_POSITIVE, .is_required = true},
    {"head_dim", PARAM_POSITIVE, .is_required = true},
    {"v_head_dim", PARAM_POSITIVE, .default_param = "head_dim"},
    {"causal", .type = PARAM_FLAG},
    {"window", PARAM_NATURAL, .default_text = "0"},
    {"dtype", .type = PARAM_DTYPE},
    {"kv_dtype", PARAM_DTYPE, .default_param = "dtype"},
    {"out_dtype", PARAM_DTYPE, .default_param = "dtype"},
    {"pass", PARAM_CHOICE, .choices = passes},
    {0},
};

typedef struct {
    double batch;
    double heads;
    double kv_heads;
    double q_len;
    double kv_len;
    double head_dim;
    double v_head_dim;
    double window; /* a query meets keys that are fewer than this many places away */
    bool is_causal;
    bool is_backward;
} Attention;

static double number_or(const Fields *fields, const char *name, double otherwise)
{
    double number = fields_number(fields, name);
    return number > 0 ? number : otherwise;
}

static Attention attention_of(const Case *subject)
{
    const Fields *own = &subject->params;
    Attention sizes = {
        .batch = number_or(own, "batch", 1),
        .heads = fields_number(own, "heads"),
        .q_len = fields_number(own, "q_len"),
        .kv_len = fields_number(own, "kv_len"),
        .head_dim = fields_number(own, "head_dim"),
        .is_causal = g_strcmp0(fields_text(own, "causal"), "true") == 0,
        .is_backward = g_strcmp0(fields_text(own, "pass"), "bwd") == 0,
    };
    sizes.kv_heads = number_or(own, "kv_heads", sizes.heads);
    sizes.v_head_dim = number_or(own, "v_head_dim", sizes.head_dim);
    sizes.window = fmin(number_or(own, "window", INFINITY), sizes.q_len + sizes.kv_len);
    return sizes;
}

/* The sum, for each count from 1 to `last`, of that count held to `most`. */
static double capped_sum(double last, double most)
{
    double rising = CLAMP(last, 0, most);
    return rising * (rising + 1) / 2 + fmax(0, last - most) * most;
}

/* Pairs whose key is at most `ahead` places after its query. The last query is at the last key. */
static double pairs_up_to(const Attention *sizes, double ahead)
{
    double last = sizes->kv_len + ahead;
    return capped_sum(last, sizes->kv_len) - capped_sum(last - sizes->q_len, sizes->kv_len);
}

static double flop_of(const Attention *sizes)
{
    double pairs = pairs_up_to(sizes, sizes->is_causal ? 0 : sizes->window - 1) -
                   pairs_up_to(sizes, -sizes->window);
    return 2 * sizes->batch * sizes->heads * (sizes->head_dim + sizes->v_head_dim) * pairs *
           (sizes->is_backward ? BACKWARD_FLOP_FACTOR : 1);
}

static double flop(const Case *subject)
{
    Attention sizes = attention_of(subject);
    return flop_of(&sizes);
}

static double element_bytes(const Case *subject, const char *name)
{
    return dtype_format(case_param_or_default(subject, name)).element_bits / 8.0;
}

/* Keys and values that some query meets. In MLA's one latent head, the value is part of the key. */
static double cache_bytes(const Case *subject, const Attention *sizes)
{
    bool is_latent = sizes->kv_heads == 1 && sizes->head_dim > 512 && sizes->v_head_dim <= 512;
    double keys = fmin(sizes->kv_len, sizes->q_len + sizes->window - 1);
    return sizes->batch * sizes->kv_heads * keys *
           (sizes->head_dim + (is_latent ? 0 : sizes->v_head_dim)) *
           element_bytes(subject, "kv_dtype");
}

/* Each tensor crosses the memory bus once, and the scores never do. */
static bool work(const Case *subject, Work *work, GError **error)
{
    static const char *const types[] = {"dtype", "kv_dtype", "out_dtype"};
    const char *dtype = fields_text(&subject->params, "dtype");
    if (dtype == NULL) {
        return error_invalid(error, "attention needs dtype");
    }
    work->type = peak_type_of(dtype);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (work->type == PEAK_NONE || element_bytes(subject, types[i]) == 0) {
            return fail_without_model(subject, case_param_or_default(subject, types[i]), error);
        }
    }
    Attention sizes = attention_of(subject);
    double query_bytes = sizes.head_dim * element_bytes(subject, "dtype") +
                         sizes.v_head_dim * element_bytes(subject, "out_dtype");
    work->flop = flop_of(&sizes);
    work->memory_bytes =
        (sizes.batch * sizes.heads * sizes.q_len * query_bytes + cache_bytes(subject, &sizes)) *
        (sizes.is_backward ? BACKWARD_BYTES_FACTOR : 1);
    return true;
}

/*
 * A kernel may narrow its queries to the cache's type, and a mask that is not stated may be
 * causal. A parameter that we do not know may mean a sparse mask or a shared cache, and so any
 * amount of work.
 */
static LeastWork least_work(const Case *subject)
{
    Work usual = {0};
    if (!work(subject, &usual, NULL) || case_has_foreign_params(subject)) {
        return (LeastWork){.type = PEAK_NONE};
    }
    Attention sizes = attention_of(subject);
    sizes.is_causal |= fields_find(&subject->params, "causal") == NULL;
    bool is_narrowed = element_bytes(subject, "kv_dtype") < element_bytes(subject, "dtype");
    return (LeastWork){
        .flop = flop_of(&sizes),
        .type = is_narrowed ? peak_type_of(fields_text(&subject->params, "kv_dtype")) : usual.type,
        .memory_bytes = usual.memory_bytes / (sizes.v_head_dim < sizes.head_dim ? 2 : 1),
    };
}

const OpFamily attention_family = {
    .name = "attention",
    .ops = (const char *const[]){"attention", NULL},
    .params = params,
    .is_lenient = true,
    .flop = flop,
    .work = work,
    .least_work = least_work,
};
