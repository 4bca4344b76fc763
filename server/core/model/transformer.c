#include "transformer.h"

#include "gemmwatch/case.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

enum {
    SIZE_MAX_IN_CONFIG = 1 << 24,
    LAYERS_MAX = 4096,
    GEMMA_3_PATTERN = 6,
};

/* Reading stops at the first error, so that a list of sizes reads as a list. */
typedef struct {
    const cJSON *json;
    GError *error;
} Config;

/* The first of these names, which spaces separate, that the config has; else 0. */
static int64_t size_of(Config *config, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    int64_t size = 0;
    for (GStrv name = list; *name != NULL && size == 0 && config->error == NULL; name++) {
        json_read_integer(config->json, *name, 0, SIZE_MAX_IN_CONFIG, &size, &config->error);
    }
    return size;
}

static int64_t required(Config *config, const char *names)
{
    int64_t size = size_of(config, names);
    if (size == 0 && config->error == NULL) {
        error_set(&config->error, ERROR_INVALID_INPUT,
                  "it has no %.*s. A config.json may leave out its model's defaults; to get them "
                  "all, use AutoConfig.from_pretrained(MODEL).get_text_config().to_json_file("
                  "\"config.json\", use_diff=False)",
                  (int)strcspn(names, " "), names);
    }
    return MAX(size, 1);
}

static int64_t size_or(Config *config, const char *names, int64_t otherwise)
{
    int64_t size = size_of(config, names);
    return size != 0 ? size : otherwise;
}

static const char *text_of(const cJSON *json, const char *name, const char *otherwise)
{
    const char *text = cJSON_GetStringValue(json_member(json, name));
    return text != NULL ? text : otherwise;
}

static bool is_type(const Transformer *model, const char *prefix)
{
    return g_str_has_prefix(model->type, prefix);
}

/* A model that also takes images or sound keeps its language model's config inside its own. */
static const cJSON *text_config_of(const cJSON *json)
{
    static const char *const names[] = {"text_config", "llm_config", "language_config"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (cJSON_IsObject(json_member(json, names[i]))) {
            return json_member(json, names[i]);
        }
    }
    return json;
}

/* Each gives some layers shapes of their own. To pass over it would give a wrong suite. */
static const char *const unknown_designs[] = {"attention_other_setting",
                                              "block_configs",
                                              "compress_ratios",
                                              "cross_attention_layers",
                                              "enable_moe_block",
                                              "global_head_dim",
                                              "hybrid_layer_pattern",
                                              "hybrid_override_pattern",
                                              "linear_attn_config",
                                              "mamba_d_state",
                                              "num_kv_shared_layers",
                                              "o_lora_rank",
                                              "routed_expert_hidden_size",
                                              "sparse_attention_config",
                                              "ssm_state_size"};

static bool is_masked_model(const cJSON *json)
{
    const char *name =
        cJSON_GetStringValue(cJSON_GetArrayItem(json_member(json, "architectures"), 0));
    return name != NULL && g_str_has_suffix(name, "ForMaskedLM");
}

static bool check_design(const cJSON *json, const Transformer *model, GError **error)
{
    static const char advice[] = "record a trace, and use `gemmwatch suite from-trace`";
    if (cJSON_IsTrue(json_member(json, "is_encoder_decoder")) || is_masked_model(json) ||
        strstr(model->type, "bert") != NULL || is_type(model, "vit") ||
        strstr(model->type, "mamba") != NULL) {
        return error_invalid(error, "%s is not a decoder-only transformer; %s", model->type,
                             advice);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unknown_designs); i++) {
        const cJSON *member = json_member(json, unknown_designs[i]);
        if (member != NULL && !cJSON_IsFalse(member) && cJSON_GetNumberValue(member) != 0) {
            return error_invalid(error, "gemmwatch does not know the layers of a model with %s; %s",
                                 unknown_designs[i], advice);
        }
    }
    return true;
}

static void read_heads(Config *config, Transformer *model)
{
    model->heads = required(config, "num_attention_heads n_head");
    model->kv_rank = size_of(config, "kv_lora_rank");
    if (model->kv_rank > 0) {
        model->kv_heads = model->heads;
        model->q_rank = size_of(config, "q_lora_rank");
        model->head_dim = required(config, "qk_nope_head_dim");
        model->rope_dim = required(config, "qk_rope_head_dim");
        model->v_head_dim = required(config, "v_head_dim");
        return;
    }
    bool has_one = cJSON_IsTrue(json_member(config->json, "multi_query")) &&
                   !cJSON_IsTrue(json_member(config->json, "new_decoder_architecture"));
    const char *names = cJSON_IsTrue(json_member(config->json, "multi_query_attention"))
                            ? "multi_query_group_num num_key_value_heads"
                            : "num_key_value_heads num_kv_heads";
    model->kv_heads = has_one ? 1 : size_or(config, names, model->heads);

    /* Gemma's default is a size of its own, and not the hidden size over the heads. */
    model->head_dim = is_type(model, "gemma") || model->hidden % model->heads != 0
                          ? required(config, "head_dim")
                          : size_or(config, "head_dim kv_channels", model->hidden / model->heads);
    model->v_head_dim = size_or(config, "v_head_dim", model->head_dim);
    model->has_query_gate =
        cJSON_IsTrue(json_member(config->json, "attn_output_gate")) || is_type(model, "qwen3_next");
}

/* Before `layer_types`, each family had its own way to say which layers have the window. */
static int64_t count_windowed(Config *config, const Transformer *model)
{
    if (model->window == 0) {
        return 0;
    }
    if (json_member(config->json, "max_window_layers") != NULL) {
        return MAX(model->layers - size_of(config, "max_window_layers"), 0);
    }
    int64_t usual = is_type(model, "gemma2") ? 2 : is_type(model, "gemma3") ? GEMMA_3_PATTERN : 0;
    int64_t pattern = size_or(config, "sliding_window_pattern", usual);
    return model->layers - (pattern > 0 ? model->layers / pattern : 0);
}

static void read_layer_types(Config *config, Transformer *model, GPtrArray *warnings)
{
    const cJSON *json = config->json;
    model->window = cJSON_IsFalse(json_member(json, "use_sliding_window"))
                        ? 0
                        : size_of(config, "sliding_window");
    model->dense_keys_max = size_of(config, "attention_chunk_size index_topk");
    const cJSON *types = json_member(json, "layer_types");
    if (cJSON_GetArraySize(types) == model->layers) {
        const cJSON *type = NULL;
        cJSON_ArrayForEach (type, types) {
            const char *name = cJSON_IsString(type) ? type->valuestring : "";
            model->windowed_layers += g_str_equal(name, "sliding_attention");
            model->full_layers +=
                g_str_equal(name, "full_attention") || g_str_equal(name, "chunked_attention");
        }
    } else {
        int64_t interval = size_or(config, "full_attention_interval", 1);
        model->windowed_layers = count_windowed(config, model);
        model->full_layers = (model->layers - model->windowed_layers) / interval;
    }
    int64_t others = model->layers - model->full_layers - model->windowed_layers;
    if (others > 0) {
        text_list_add(warnings,
                      "%d of the %d layers have something else in place of attention, such as "
                      "linear attention; only their MLPs are in the suite",
                      (int)others, (int)model->layers);
    }
}

static bool list_has(const cJSON *list, int64_t number)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (cJSON_GetNumberValue(item) == (double)number) {
            return true;
        }
    }
    return false;
}

static int64_t count_expert_layers(Config *config, const Transformer *model)
{
    const cJSON *flags = json_member(config->json, "moe_layer_freq");
    const cJSON *flag = cJSON_IsArray(flags) ? flags->child : NULL;
    int64_t frequency = cJSON_IsArray(flags) ? 1 : size_or(config, "moe_layer_freq", 1);
    int64_t step = size_or(config, "decoder_sparse_step interleave_moe_layer_step", 1);
    int64_t first = size_of(config, "first_k_dense_replace num_dense_layers moe_layer_start_index");
    int64_t count = 0;
    for (int64_t i = 0; i < model->layers; i++, flag = flag != NULL ? flag->next : NULL) {
        count += i >= first && i % frequency == 0 && (i + 1) % step == 0 &&
                 cJSON_GetNumberValue(flag) != 0 &&
                 !list_has(json_member(config->json, "mlp_only_layers"), i);
    }
    return count;
}

static void read_experts(Config *config, Transformer *model)
{
    model->experts =
        size_of(config, "n_routed_experts num_local_experts num_experts moe_num_experts");
    if (model->experts <= 1) {
        model->experts = 0;
        return;
    }
    model->experts_per_token = required(
        config, "num_experts_per_tok num_experts_per_token experts_per_token moe_k moe_top_k");
    model->expert_intermediate = required(config, "moe_intermediate_size intermediate_size");
    model->expert_layers = count_expert_layers(config, model);
    int64_t shared = size_or(config, "n_shared_experts num_shared_experts moe_num_shared_experts",
                             is_type(model, "llama4"));
    model->shared_intermediate =
        size_or(config, "shared_expert_intermediate_size shared_intermediate_size share_expert_dim",
                shared * model->expert_intermediate);
}

/* No config says whether its MLP has a gate, but SiLU has always come with one. */
static void read_mlp(Config *config, Transformer *model)
{
    const cJSON *json = config->json;
    const char *activation = text_of(json, "hidden_act", text_of(json, "activation_function", ""));
    model->is_gated = is_type(model, "gemma") || model->experts > 0 ||
                      (strstr(activation, "elu") == NULL && !is_type(model, "falcon"));
    if (model->expert_layers < model->layers) {
        const char *names = "intermediate_size ffn_dim ffn_hidden_size n_inner";
        model->intermediate = size_of(config, "intermediate_size_mlp dense_intermediate_size");
        bool is_fourfold = is_type(model, "gpt2") || is_type(model, "falcon");
        if (model->intermediate == 0) {
            model->intermediate =
                is_fourfold ? size_or(config, names, 4 * model->hidden) : required(config, names);
        }

        /* The first Qwen states the gate's and the up projection's sizes together. */
        model->intermediate /= g_str_equal(model->type, "qwen") ? 2 : 1;
    }
}

static void read_names(const cJSON *whole, const cJSON *json, Transformer *model)
{
    g_strlcpy(model->type, text_of(json, "model_type", text_of(whole, "model_type", "a_model")),
              sizeof model->type);
    g_strcanon(model->type, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.", '_');
    const char *outer = text_of(whole, "dtype", text_of(whole, "torch_dtype", ""));
    g_autofree char *dtype =
        dtype_canonical(text_of(json, "dtype", text_of(json, "torch_dtype", outer)));
    bool is_stated = g_str_equal(dtype, "fp16") || g_str_equal(dtype, "fp32");
    g_strlcpy(model->dtype, is_stated ? dtype : "bf16", sizeof model->dtype);
    model->is_quantised = json_member(whole, "quantization_config") != NULL ||
                          json_member(json, "quantization_config") != NULL;
}

bool transformer_read(const cJSON *config_json, Transformer *model, GPtrArray *warnings,
                      GError **error)
{
    if (!cJSON_IsObject(config_json)) {
        return error_invalid(error, "a config.json is an object, not %s",
                             json_kind_name(config_json));
    }
    Config config = {.json = text_config_of(config_json)};
    *model = (Transformer){0};
    read_names(config_json, config.json, model);
    if (!check_design(config.json, model, error)) {
        return false;
    }
    model->hidden = required(&config, "hidden_size n_embd");
    model->layers = required(&config, "num_hidden_layers n_layer");
    if (model->layers > LAYERS_MAX) {
        g_clear_error(&config.error);
        return error_invalid(error, "num_hidden_layers: must be at most %d", LAYERS_MAX);
    }
    model->vocabulary = size_of(&config, "vocab_size padded_vocab_size");
    read_heads(&config, model);
    read_layer_types(&config, model, warnings);
    read_experts(&config, model);
    read_mlp(&config, model);
    if (config.error != NULL) {
        g_propagate_error(error, config.error);
        return false;
    }
    return true;
}
