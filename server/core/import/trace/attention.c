/* Operators that are fused attention. */
#include "operators.h"

#include "gemmwatch/text.h"

#include <math.h>

/* Its numbers are positions of arguments. */
typedef struct {
    const char *name;
    int q;            /* which k and v follow */
    int causal;       /* the first boolean from here on, since releases add arguments before it */
    int window;       /* how far after that the left and the right window are, or 0 */
    int lengths;      /* the offsets of sequences that are packed together */
    int max_lengths;  /* the longest query, and then the longest key */
    int used_keys[2]; /* tensors that say how much of a cache is used */
    bool is_backward;
    bool has_heads_first; /* [batch, heads, length, size], and not [batch, length, heads, size] */
    bool has_mask_type; /* `causal` is exactly where a MaskType is, and the window is one number */
    bool is_cached;     /* the keys are in a cache, whatever the arguments */
} AttentionOperator;

typedef enum {
    MASK_NONE,
    MASK_TOP_LEFT,
    MASK_BOTTOM_RIGHT,
} MaskType;

enum {
    ARGUMENTS_MAX = 40
};

#define SDPA(name) "aten::_scaled_dot_product_" name

static const AttentionOperator operators[] = {
    {SDPA("flash_attention"), .q = 0, .causal = AT(4), .has_heads_first = true},
    {SDPA("efficient_attention"), .q = 0, .causal = AT(6), .has_heads_first = true},
    {SDPA("cudnn_attention"), .q = 0, .causal = AT(6), .has_heads_first = true},
    {SDPA("flash_attention_backward"), .q = 1, .causal = AT(11), .has_heads_first = true,
     .is_backward = true},
    {SDPA("efficient_attention_backward"), .q = 1, .causal = AT(11), .has_heads_first = true,
     .is_backward = true},
    {SDPA("cudnn_attention_backward"), .q = 1, .causal = AT(11), .has_heads_first = true,
     .is_backward = true},
    {"aten::_flash_attention_forward", .q = 0, .causal = AT(8), .window = 3, .lengths = AT(3),
     .max_lengths = AT(5), .used_keys = {AT(13)}},
    {"aten::_flash_attention_backward", .q = 1, .causal = AT(11), .window = 4, .lengths = AT(6),
     .max_lengths = AT(8), .is_backward = true},
    {"aten::_efficient_attention_forward", .q = 0, .causal = AT(9), .window = 4, .lengths = AT(4),
     .max_lengths = AT(6), .used_keys = {AT(12)}, .has_mask_type = true},
    {"aten::_efficient_attention_backward", .q = 1, .causal = AT(14), .window = 4, .lengths = AT(6),
     .max_lengths = AT(8), .has_mask_type = true, .is_backward = true},
    {"flash_attn::_flash_attn_forward", .q = 0, .causal = AT(5), .window = 1},
    {"flash_attn::_flash_attn_backward", .q = 1, .causal = AT(10), .window = 1,
     .is_backward = true},
    {"flash_attn::_flash_attn_varlen_forward", .q = 0, .causal = AT(9), .window = 1,
     .lengths = AT(3), .max_lengths = AT(5)},
    {"flash_attn::_flash_attn_varlen_backward", .q = 1, .causal = AT(15), .window = 1,
     .lengths = AT(9), .max_lengths = AT(11), .is_backward = true},
    {"flash_attn_3::fwd", .q = 0, .causal = AT(23), .window = 1, .lengths = AT(7),
     .max_lengths = AT(12), .used_keys = {AT(11), AT(14)}},
    {"flash_attn_3::bwd", .q = 1, .causal = AT(16), .window = 1, .lengths = AT(9),
     .max_lengths = AT(13), .used_keys = {AT(12)}, .is_backward = true},
    {"aiter::mha_fwd", .q = 0, .causal = AT(5), .window = 1},
    {"aiter::fmha_v3_fwd", .q = 0, .causal = AT(5), .window = 1},
    {"aiter::wrapper_fmha_v3_fwd", .q = 1, .causal = AT(6), .window = 1},
    {"aiter::mha_bwd", .q = 1, .causal = AT(8), .window = 1, .is_backward = true},
    {"aiter::fmha_v3_bwd", .q = 1, .causal = AT(8), .window = 1, .is_backward = true},
    {"aiter::mha_varlen_fwd", .q = 0, .causal = AT(12), .window = 1, .lengths = AT(3),
     .max_lengths = AT(5)},
    {"aiter::fmha_v3_varlen_fwd", .q = 0, .causal = AT(12), .window = 1, .lengths = AT(3),
     .max_lengths = AT(5)},
    {"aiter::mha_batch_prefill", .q = 0, .causal = AT(12), .window = 1, .lengths = AT(3),
     .max_lengths = AT(6), .is_cached = true},
    {"vllm::unified_attention", .q = 0, .is_cached = true},
    {"vllm::unified_attention_with_output", .q = 0, .is_cached = true},
};

static const AttentionOperator *find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (text_equal(operators[i].name, name)) {
            return &operators[i];
        }
    }
    return NULL;
}

bool attention_operator_is_known(const char *name)
{
    return find(name) != NULL;
}

/* NAN stands for what the trace does not state. */
typedef struct {
    double batch;
    double q_tokens; /* in the whole batch */
    double kv_tokens;
    double q_len;
    double kv_len;
} Lengths;

typedef struct {
    double type; /* a MaskType */
    double window;
    bool is_expressible; /* by `causal` and `window` */
} Mask;

static double heads_of(const AttentionOperator *known, const Tensor *tensor)
{
    return tensor->sizes[tensor->rank - (known->has_heads_first ? 3 : 2)];
}

static double head_dim_of(const Tensor *tensor)
{
    return tensor->sizes[tensor->rank - 1];
}

/* Packed sequences are known to be equally long only where the longest leaves no room for less. */
static double even_length(double tokens, double batch, double longest)
{
    return batch == 1 || tokens == batch * longest ? tokens / batch : NAN;
}

static Lengths read_lengths(const AttentionOperator *known, const cJSON *args, const Tensor *q,
                            const Tensor *k)
{
    bool is_cached = known->is_cached || k->rank != q->rank ||
                     input_tensor(args, known->used_keys[0] - 1).rank > 0 ||
                     input_tensor(args, known->used_keys[1] - 1).rank > 0;
    Lengths lengths = {.q_tokens = q->count / heads_of(known, q) / head_dim_of(q),
                       .kv_tokens =
                           is_cached ? NAN : k->count / heads_of(known, k) / head_dim_of(k)};
    Tensor offsets = input_tensor(args, known->lengths - 1);
    if (offsets.rank == 0 && q->rank == 4) {
        lengths.batch = q->sizes[0];
        lengths.q_len = lengths.q_tokens / lengths.batch;
        lengths.kv_len = k->sizes[0] == lengths.batch ? lengths.kv_tokens / lengths.batch : NAN;
        return lengths;
    }
    lengths.batch = offsets.rank == 1 && offsets.count > 1 ? offsets.count - 1 : NAN;
    lengths.q_len =
        even_length(lengths.q_tokens, lengths.batch, input_number(args, known->max_lengths - 1));
    lengths.kv_len =
        even_length(lengths.kv_tokens, lengths.batch, input_number(args, known->max_lengths));
    return lengths;
}

static Mask read_typed_mask(const AttentionOperator *known, const cJSON *args)
{
    double type = input_number(args, known->causal - 1);
    double window = input_number(args, known->causal - 1 + known->window);
    return (Mask){type, window > 0 ? window : NAN, !(window > 0) || type > MASK_NONE};
}

/* Flash attention's left window leaves out the query's own key, and ours counts it. */
static Mask read_mask(const AttentionOperator *known, const cJSON *args, double kv_len)
{
    if (known->has_mask_type) {
        return read_typed_mask(known, args);
    }
    for (int at = known->causal - 1; at >= 0 && at < ARGUMENTS_MAX; at++) {
        bool is_causal = g_str_equal(input_value(args, at), "True");
        if (!is_causal && !g_str_equal(input_value(args, at), "False")) {
            continue;
        }
        double left = known->window != 0 ? input_number(args, at + known->window) : NAN;
        double right = known->window != 0 ? input_number(args, at + known->window + 1) : NAN;
        bool has_left = left >= 0 && !(left + 1 >= kv_len);
        if (is_causal || right == 0) {
            return (Mask){known->has_heads_first ? MASK_TOP_LEFT : MASK_BOTTOM_RIGHT,
                          has_left ? left + 1 : NAN, true};
        }
        return (Mask){MASK_NONE, has_left ? left + 1 : NAN,
                      left == right || (!has_left && !(right > 0))};
    }
    return (Mask){NAN, NAN, true};
}

static void set_if_stated(Fields *params, const char *name, double number)
{
    if (!isnan(number)) {
        fields_set_number(params, name, number);
    }
}

static void set_lengths(Fields *params, Lengths lengths)
{
    set_if_stated(params, "batch", lengths.batch);
    set_if_stated(params, "q_len", lengths.q_len);
    set_if_stated(params, "kv_len", lengths.kv_len);
    set_if_stated(params, "total_q", isnan(lengths.q_len) ? lengths.q_tokens : NAN);
    set_if_stated(params, "total_kv", isnan(lengths.kv_len) ? lengths.kv_tokens : NAN);
}

Stated attention_operator_read(const char *name, const cJSON *args, Case *subject)
{
    const AttentionOperator *known = find(name);
    Tensor q = input_tensor(args, known->q);
    Tensor k = input_tensor(args, known->q + 1);
    Tensor v = input_tensor(args, known->q + 2);
    if (q.rank < 3 || q.rank > 4 || k.rank < 3 || v.rank != k.rank ||
        head_dim_of(&q) != head_dim_of(&k)) {
        return STATES_NAME;
    }
    Lengths lengths = read_lengths(known, args, &q, &k);
    Mask mask = read_mask(known, args, lengths.kv_len);

    /* Our causal mask ends at the last key. One that starts at the first does other work. */
    if (!mask.is_expressible || (mask.type == MASK_TOP_LEFT && lengths.q_len != lengths.kv_len)) {
        return STATES_NAME;
    }

    Fields *params = &subject->params;
    subject->op = g_strdup("attention");
    set_lengths(params, lengths);
    fields_set_number(params, "heads", heads_of(known, &q));
    fields_set_number(params, "head_dim", head_dim_of(&q));
    set_if_stated(params, "kv_heads",
                  heads_of(known, &k) != heads_of(known, &q) ? heads_of(known, &k) : NAN);
    set_if_stated(params, "v_head_dim", head_dim_of(&v) != head_dim_of(&q) ? head_dim_of(&v) : NAN);
    set_if_stated(params, "window", mask.window);
    if (!isnan(mask.type)) {
        fields_set_bool(params, "causal", mask.type != MASK_NONE);
    }
    fields_set_text(params, "dtype", q.dtype);
    if (!g_str_equal(k.dtype, q.dtype) && known->causal != 0) {
        fields_set_text(params, "kv_dtype", k.dtype);
    }
    if (known->is_backward) {
        fields_set_text(params, "pass", "bwd");
    }
    if (lengths.batch == 1) {
        fields_remove(params, "batch");
    }
    return isnan(lengths.q_len + lengths.kv_len + mask.type) ? STATES_SOME : STATES_ALL;
}
