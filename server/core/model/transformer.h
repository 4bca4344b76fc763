/* The sizes of a decoder-only language model, from its Hugging Face config.json. */
#ifndef CORE_MODEL_TRANSFORMER_H
#define CORE_MODEL_TRANSFORMER_H

#include "gemmwatch/json.h"

/* A size that the model does not have is 0. */
typedef struct {
    char type[64];
    char dtype[8]; /* of its activations */
    int64_t layers;
    int64_t hidden;
    int64_t vocabulary;

    int64_t heads;
    int64_t kv_heads;
    int64_t head_dim; /* in MLA, the part without rotary positions */
    bool has_query_gate;
    int64_t full_layers; /* those that are neither these nor windowed have no attention */
    int64_t windowed_layers;
    int64_t window;
    int64_t dense_keys_max; /* past which its attention is chunked or sparse */

    /* Multi-head latent attention. */
    int64_t kv_rank;
    int64_t q_rank;
    int64_t rope_dim;
    int64_t v_head_dim;

    int64_t intermediate;
    bool is_gated;

    int64_t expert_layers;
    int64_t experts;
    int64_t experts_per_token;
    int64_t expert_intermediate;
    int64_t shared_intermediate; /* of all the shared experts */
    bool is_quantised;
} Transformer;

/* `warnings` collects strings, about layers that it does not know. */
bool transformer_read(const cJSON *config_json, Transformer *model, GPtrArray *warnings,
                      GError **error);

#endif
