/* A suite of the GEMMs, attention and collectives that one GPU runs in a step of a model. */
#include "gemmwatch/suite.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "transformer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    TOKENS_MAX = 1 << 26,
    DEGREE_MAX = 1 << 16,
};

/* Sizes are doubles here, since their products can pass what an integer holds. */
typedef struct {
    Suite *suite;
    const Transformer *model;
    const ModelStep *step;
    const char *dtype; /* of the layers' GEMMs */
    double tokens;
    double hidden;
    double tensor_parallel;
    double heads; /* on one GPU */
    GError *error;
} Builder;

typedef struct {
    const char *label;
    double m;
    double n;
    double k;
    double batch;
    double groups;
    bool is_never_quantised;
} Product;

static void add_case(Builder *builder, Case *subject, const char *label, double calls)
{
    if (calls > 0 && builder->error == NULL && case_normalise(subject, &builder->error)) {
        suite_add_calls(builder->suite, subject, label, calls);
    }
}

static void set_numbers(Case *subject, const char *const *names, const double *numbers)
{
    for (size_t i = 0; names[i] != NULL; i++) {
        if (numbers[i] > 0) {
            fields_set_number(&subject->params, names[i], numbers[i]);
        }
    }
}

static void add_gemm(Builder *builder, int64_t calls, Product product)
{
    static const char *const names[] = {"m", "n", "k", "batch", "groups", NULL};
    g_auto(Case) subject = case_new(product.groups > 0 ? "grouped_gemm" : "gemm");
    set_numbers(&subject, names,
                (double[]){product.m, product.n, product.k, product.batch, product.groups});
    const char *dtype = product.is_never_quantised ? builder->model->dtype : builder->dtype;
    fields_set_text(&subject.params, "dtype", dtype);
    if (dtype_format(dtype).element_bits < 16) {
        fields_set_text(&subject.params, "out_dtype",
                        strstr(dtype, "fp") != NULL ? builder->model->dtype : "int32");
    }
    for (Pass pass = PASS_FWD; pass < (builder->step->is_training ? PASS_BWD : PASS_GRAD_A);
         pass++) {
        fields_set_text(&subject.params, "pass", pass_name(pass));
        add_case(builder, &subject, product.label, (double)calls);
    }
}

static void add_linear(Builder *builder, int64_t calls, const char *label, double n, double k)
{
    add_gemm(builder, calls, (Product){label, builder->tokens, .n = n, .k = k});
}

static int64_t kv_length(const ModelStep *step)
{
    return step->context + step->tokens / step->batch;
}

static void add_attention(Builder *builder, double kv_heads, double head_dim, double v_head_dim)
{
    static const char *const names[] = {"batch",    "heads",      "kv_heads", "q_len", "kv_len",
                                        "head_dim", "v_head_dim", "window",   NULL};
    const Transformer *model = builder->model;
    const ModelStep *step = builder->step;
    for (int is_windowed = 0; is_windowed <= 1; is_windowed++) {
        double window = is_windowed && model->window < kv_length(step) ? (double)model->window : 0;
        double calls = (double)(is_windowed ? model->windowed_layers : model->full_layers);
        g_auto(Case) subject = case_new("attention");
        set_numbers(&subject, names,
                    (double[]){(double)step->batch, builder->heads, kv_heads,
                               builder->tokens / (double)step->batch, (double)kv_length(step),
                               head_dim, v_head_dim, window});
        fields_set_bool(&subject.params, "causal", true);
        fields_set_text(&subject.params, "dtype", model->dtype);
        add_case(builder, &subject, "Attention", calls);
        fields_set_text(&subject.params, "pass", "bwd");
        add_case(builder, &subject, "Attention", step->is_training ? calls : 0);
    }
}

/* Where there are more GPUs than key heads, each has a copy of one. */
static void add_plain_attention(Builder *builder, int64_t layers)
{
    const Transformer *model = builder->model;
    double kv_heads = ceil((double)model->kv_heads / builder->tensor_parallel);
    double q = builder->heads * (double)model->head_dim * (model->has_query_gate ? 2 : 1);
    double k = kv_heads * (double)model->head_dim;
    double v = kv_heads * (double)model->v_head_dim;
    if (builder->step->is_unfused) {
        add_linear(builder, layers, "Q", q, builder->hidden);
        add_linear(builder, layers, "K", k, builder->hidden);
        add_linear(builder, layers, "V", v, builder->hidden);
    } else {
        add_linear(builder, layers, "QKV", q + k + v, builder->hidden);
    }
    add_attention(builder, kv_heads, (double)model->head_dim, (double)model->v_head_dim);
}

static void add_latent_projections(Builder *builder, int64_t layers)
{
    const Transformer *model = builder->model;
    double q_rank = (double)model->q_rank;
    double latent = (double)(model->kv_rank + model->rope_dim);
    if (q_rank > 0 && !builder->step->is_unfused) {
        add_linear(builder, layers, "QKV-Down", q_rank + latent, builder->hidden);
    } else {
        add_linear(builder, q_rank > 0 ? layers : 0, "Q-Down", q_rank, builder->hidden);
        add_linear(builder, layers, "KV-Down", latent, builder->hidden);
    }
    add_linear(builder, layers, q_rank > 0 ? "Q-Up" : "Q",
               builder->heads * (double)(model->head_dim + model->rope_dim),
               q_rank > 0 ? q_rank : builder->hidden);
}

/* To decode, servers fold the keys' and values' projections into the query and the output. */
static void add_latent_attention(Builder *builder, int64_t layers)
{
    const Transformer *model = builder->model;
    const ModelStep *step = builder->step;
    double rank = (double)model->kv_rank;
    double plain = (double)model->head_dim;
    double rope = (double)model->rope_dim;
    double value = (double)model->v_head_dim;
    add_latent_projections(builder, layers);
    if (step->tokens > step->batch || step->context == 0) {
        double keys = (double)step->batch * (double)kv_length(step);
        add_gemm(builder, layers,
                 (Product){"KV-Up", keys, .n = builder->heads * (plain + value), .k = rank});
        add_attention(builder, builder->heads, plain + rope, value);
        return;
    }
    add_gemm(builder, layers,
             (Product){"K-Absorbed", builder->tokens, rank, plain, builder->heads,
                       .is_never_quantised = true});
    add_attention(builder, 1, rank + rope, rank);
    add_gemm(builder, layers,
             (Product){"V-Absorbed", builder->tokens, value, rank, builder->heads,
                       .is_never_quantised = true});
}

/* `rows` gives m and the groups, and `width` is one GPU's share of the intermediate size. */
static void add_mlp(Builder *builder, int64_t layers, const char *prefix, Product rows,
                    double width)
{
    bool is_gated = builder->model->is_gated;
    bool is_fused = is_gated && !builder->step->is_unfused;
    const struct {
        const char *name;
        bool is_there;
        double n;
        double k;
    } projections[] = {{"GateUP", is_fused, 2 * width, builder->hidden},
                       {"Gate", is_gated && !is_fused, width, builder->hidden},
                       {"Up", !is_fused, width, builder->hidden},
                       {"Down", true, builder->hidden, width}};
    for (size_t i = 0; width > 0 && i < G_N_ELEMENTS(projections); i++) {
        g_autofree char *label = g_strconcat(prefix, projections[i].name, NULL);
        add_gemm(
            builder, projections[i].is_there ? layers : 0,
            (Product){label, rows.m, projections[i].n, projections[i].k, .groups = rows.groups});
    }
}

/* The backward pass makes each again. */
static void add_collective(Builder *builder, int64_t calls, const char *op, const char *label,
                           double elements, int64_t ranks)
{
    g_auto(Case) subject = case_new(op);
    fields_set_number(&subject.params, "bytes",
                      elements * (double)dtype_size_bytes(builder->model->dtype));
    fields_set_number(&subject.params, "ranks", (double)ranks);
    fields_set_text(&subject.params, "dtype", builder->model->dtype);
    add_case(builder, &subject, label,
             ranks > 1 ? (double)calls * (builder->step->is_training ? 2 : 1) : 0);
}

/* Routing is taken to be even. With fewer tokens than experts, only some experts have a row. */
static void add_experts(Builder *builder)
{
    const Transformer *model = builder->model;
    int64_t layers = model->expert_layers;
    double degree = (double)builder->step->expert_parallel;
    double groups_of_tensors = fmax(degree / builder->tensor_parallel, 1);
    double rows =
        ceil(builder->tokens * groups_of_tensors * (double)model->experts_per_token / degree);
    double groups = fmin((double)model->experts / degree, rows);
    add_gemm(builder, layers,
             (Product){"Router", builder->tokens, (double)model->experts, builder->hidden,
                       .is_never_quantised = true});
    add_mlp(builder, layers, "Experts-", (Product){.m = ceil(rows / groups), .groups = groups},
            (double)model->expert_intermediate / fmax(builder->tensor_parallel / degree, 1));
    add_mlp(builder, layers, "Shared-", (Product){.m = builder->tokens},
            (double)model->shared_intermediate / builder->tensor_parallel);

    /* Within one tensor-parallel group every GPU has every token, and the all-reduce combines. */
    if (groups_of_tensors > 1) {
        add_collective(builder, 2 * layers, "alltoall", "Dispatch / Combine",
                       ceil(rows * builder->hidden / degree) * degree,
                       builder->step->expert_parallel);
    }
}

static void add_step(Builder *builder)
{
    const Transformer *model = builder->model;
    const ModelStep *step = builder->step;
    int64_t attending = model->full_layers + model->windowed_layers;
    if (model->kv_rank > 0) {
        add_latent_attention(builder, attending);
    } else {
        add_plain_attention(builder, attending);
    }
    add_linear(builder, attending, "Out", builder->hidden,
               builder->heads * (double)model->v_head_dim);
    add_mlp(builder, model->layers - model->expert_layers, "", (Product){.m = builder->tokens},
            (double)model->intermediate / builder->tensor_parallel);
    if (model->experts > 0) {
        add_experts(builder);
    }
    add_collective(builder, 2 * model->layers, "all_reduce", "Tensor-Parallel",
                   builder->tokens * builder->hidden, step->tensor_parallel);

    /* A server needs the logits of each sequence's last token only. */
    add_gemm(builder, model->vocabulary > 0,
             (Product){"Logits", (double)(step->is_training ? step->tokens : step->batch),
                       ceil((double)model->vocabulary / builder->tensor_parallel), builder->hidden,
                       .is_never_quantised = true});
}

static bool check_divides(const char *option, int64_t degree, int64_t size, const char *what,
                          GError **error)
{
    return size % degree == 0 || error_invalid(error, "%s %" PRId64 " does not divide %s, %" PRId64,
                                               option, degree, what, size);
}

static bool check_step(const ModelStep *step, GError **error)
{
    if (step->tokens < 1 || step->tokens > TOKENS_MAX || step->batch < 1 || step->context < 0 ||
        step->context > TOKENS_MAX) {
        return error_invalid(
            error, "--tokens and --batch must be from 1, and --context from 0, to %d", TOKENS_MAX);
    }
    if (MIN(step->tensor_parallel, step->expert_parallel) < 1 ||
        MAX(step->tensor_parallel, step->expert_parallel) > DEGREE_MAX) {
        return error_invalid(error, "--tp and --ep must be from 1 to %d", DEGREE_MAX);
    }
    if (step->is_training && step->context > 0) {
        return error_invalid(error, "training has no cache; leave out --context");
    }
    return check_divides("--batch", step->batch, step->tokens, "the tokens", error);
}

static bool check_split(const Transformer *model, const ModelStep *step, GError **error)
{
    int64_t tensors = step->tensor_parallel;
    int64_t experts = step->expert_parallel;
    if (experts > 1 && model->experts == 0) {
        return error_invalid(error, "this model has no experts; leave out --ep");
    }
    if (MAX(tensors, experts) % MIN(tensors, experts) != 0) {
        return error_invalid(error, "one of --tp and --ep must divide the other");
    }
    return check_divides("--tp", tensors, model->heads, "the heads", error) &&
           (tensors % model->kv_heads == 0 ||
            check_divides("--tp", tensors, model->kv_heads, "the key heads", error)) &&
           check_divides("--tp", tensors, model->intermediate, "the MLP's size", error) &&
           check_divides("--tp", tensors, model->shared_intermediate, "the shared experts' size",
                         error) &&
           check_divides("--ep", experts, model->experts, "the experts", error) &&
           check_divides(experts > 1 ? "--tp over --ep" : "--tp", MAX(tensors / experts, 1),
                         model->expert_intermediate, "an expert's size", error);
}

static void warn_of_gaps(const Transformer *model, const ModelStep *step, GPtrArray *warnings)
{
    if (model->vocabulary == 0) {
        text_list_add(warnings, "it has no vocab_size, so the logits' GEMM is left out");
    }
    if (model->is_quantised && step->dtype == NULL) {
        text_list_add(warnings,
                      "the model is quantised, but its GEMMs are in %s unless you give --dtype, "
                      "such as fp8",
                      model->dtype);
    }
    if (model->dense_keys_max > 0 && kv_length(step) > model->dense_keys_max) {
        text_list_add(warnings,
                      "past %" PRId64 " keys this model's attention is chunked or sparse; the "
                      "suite's is whole, and so does more work",
                      model->dense_keys_max);
    }
}

static char *describe(const Transformer *model, const ModelStep *step)
{
    return g_strdup_printf("One GPU's share of a%s step of %s: %" PRId64 " tokens in %" PRId64
                           " sequence%s with %" PRId64 " cached, TP %" PRId64 ", EP %" PRId64 ".",
                           step->is_training ? " training" : "n inference", model->type,
                           step->tokens, step->batch, text_plural((size_t)step->batch),
                           step->context, step->tensor_parallel, step->expert_parallel);
}

Suite *suite_of_model(const char *name, const cJSON *config, const ModelStep *step,
                      GPtrArray *warnings, GError **error)
{
    Transformer model;
    if (!check_step(step, error) || !transformer_read(config, &model, warnings, error) ||
        !check_split(&model, step, error)) {
        return NULL;
    }
    g_autofree char *dtype = dtype_canonical(step->dtype != NULL ? step->dtype : model.dtype);
    int bits = dtype_format(dtype).element_bits;
    if (bits == 0) {
        error_set(error, ERROR_INVALID_INPUT,
                  "--dtype: %s is not a type whose size is known; try bf16 or fp8", dtype);
        return NULL;
    }

    /* A type that is not quantised is the activations' too. */
    if (bits >= 16) {
        g_strlcpy(model.dtype, g_str_equal(dtype, "tf32") ? "fp32" : dtype, sizeof model.dtype);
    }
    g_autoptr(Suite) suite = suite_new(name);
    Builder builder = {.suite = suite,
                       .model = &model,
                       .step = step,
                       .dtype = dtype,
                       .tokens = (double)step->tokens,
                       .hidden = (double)model.hidden,
                       .tensor_parallel = (double)step->tensor_parallel,
                       .heads = (double)model.heads / (double)step->tensor_parallel};
    add_step(&builder);
    if (builder.error != NULL) {
        g_propagate_prefixed_error(error, builder.error, "these sizes are too large: ");
        return NULL;
    }
    warn_of_gaps(&model, step, warnings);
    suite->description = describe(&model, step);
    return g_steal_pointer(&suite);
}
