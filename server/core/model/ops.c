#include "ops.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

static const char *const layouts[] = {"rr", "rc", "cr", "cc", NULL};
static const char *const passes[] = {"fwd", "grad_a", "grad_b", "bwd", NULL};

static const ParamRule gemm_params[] = {
    {.name = "groups", .type = PARAM_POSITIVE},
    {.name = "batch", .type = PARAM_POSITIVE, .default_text = "1"},
    {.name = "m", .type = PARAM_POSITIVE},
    {.name = "n", .type = PARAM_POSITIVE},
    {.name = "k", .type = PARAM_POSITIVE},
    {.name = "shapes", .type = PARAM_SHAPES},
    {.name = "dtype", .type = PARAM_DTYPE},
    {.name = "out_dtype", .type = PARAM_DTYPE},
    {.name = "layout", .type = PARAM_CHOICE, .choices = layouts},
    {.name = "pass", .type = PARAM_CHOICE, .choices = passes},
    {0},
};

static const ParamRule collective_params[] = {
    {.name = "bytes", .type = PARAM_NATURAL},
    {.name = "ranks", .type = PARAM_POSITIVE},
    {.name = "dtype", .type = PARAM_DTYPE},
    {.name = "in_place", .type = PARAM_FLAG},
    {.name = "redop", .type = PARAM_CHOICE, .default_text = "sum"},
    {.name = "root", .type = PARAM_NATURAL, .default_text = "0"},
    {0},
};

static const ParamRule other_params[] = {
    {.name = "dtype", .type = PARAM_DTYPE},
    {.name = "out_dtype", .type = PARAM_DTYPE},
    {0},
};

static const Op ops[] = {
    {"gemm", OP_GEMM, gemm_params},
    {"grouped_gemm", OP_GEMM, gemm_params},
    {"all_reduce", OP_COLLECTIVE, collective_params},
    {"all_gather", OP_COLLECTIVE, collective_params},
    {"reduce_scatter", OP_COLLECTIVE, collective_params},
    {"alltoall", OP_COLLECTIVE, collective_params},
    {"broadcast", OP_COLLECTIVE, collective_params},
    {"reduce", OP_COLLECTIVE, collective_params},
    {"sendrecv", OP_COLLECTIVE, collective_params},
    {"gather", OP_COLLECTIVE, collective_params},
    {"scatter", OP_COLLECTIVE, collective_params},
};

static const Op other_op = {NULL, OP_OTHER, other_params};

static const struct {
    const char *alias;
    const char *choice;
} choice_aliases[] = {{"forward", "fwd"}, {"backward", "bwd"}};

static const char *skip_separators(const char *at)
{
    while (*at == '_' || *at == '-' || *at == ' ') {
        at++;
    }
    return at;
}

/* AllReduce, all-reduce and all_reduce are one name. */
static bool spelled_alike(const char *left, const char *right)
{
    for (;; left++, right++) {
        left = skip_separators(left);
        right = skip_separators(right);
        if (*left == '\0' || g_ascii_tolower(*left) != g_ascii_tolower(*right)) {
            return *left == *right;
        }
    }
}

const char *op_canonical(const char *op)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
        if (spelled_alike(ops[i].name, op)) {
            return ops[i].name;
        }
    }
    return op;
}

const Op *op_find(const char *canonical_name)
{
    for (size_t i = 0; canonical_name != NULL && i < G_N_ELEMENTS(ops); i++) {
        if (text_equal(ops[i].name, canonical_name)) {
            return &ops[i];
        }
    }
    return &other_op;
}

const ParamRule *op_find_param(const Op *op, const char *name)
{
    /* Nearly every name is spelled right, and that is much quicker to tell. */
    for (const ParamRule *rule = op->params; rule->name != NULL; rule++) {
        if (text_equal(rule->name, name)) {
            return rule;
        }
    }
    for (const ParamRule *rule = op->params; rule->name != NULL; rule++) {
        if (spelled_alike(rule->name, name)) {
            return rule;
        }
    }
    return NULL;
}

static bool is_whole(double number, double minimum)
{
    return number == floor(number) && number >= minimum && number <= EXACT_INTEGER_MAX;
}

static bool normalise_count(const Field *field, double minimum, Fields *params, GError **error)
{
    double number = NAN;
    if (!text_to_number(field->text, &number) || !is_whole(number, minimum)) {
        return error_invalid(error, "must be a whole number, %.0f or more", minimum);
    }
    if (field->kind != FIELD_NUMBER) {
        fields_set_number(params, field->name, number);
    }
    return true;
}

static bool normalise_flag(const Field *field, Fields *params, GError **error)
{
    bool is_true = spelled_alike(field->text, "true") || g_str_equal(field->text, "1");
    if (!is_true && !spelled_alike(field->text, "false") && !g_str_equal(field->text, "0")) {
        return error_invalid(error, "must be true or false");
    }
    fields_set_bool(params, field->name, is_true);
    return true;
}

static bool normalise_dtype(const Field *field, Fields *params, GError **error)
{
    g_autofree char *dtype = dtype_canonical(field->text);
    if (field->kind != FIELD_TEXT || dtype[0] == '\0') {
        return error_invalid(error, "must name a type, such as \"bf16\"");
    }
    fields_set_text(params, field->name, dtype);
    return true;
}

/* A rule with no choices takes any word. */
static bool normalise_choice(const Field *field, const char *const *choices, Fields *params,
                             GError **error)
{
    g_autofree char *word = g_strstrip(g_ascii_strdown(field->text, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(choice_aliases); i++) {
        if (g_str_equal(word, choice_aliases[i].alias)) {
            text_replace(&word, choice_aliases[i].choice);
        }
    }
    if (choices != NULL && !g_strv_contains(choices, word)) {
        g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
        return error_invalid(error, "must be one of %s", allowed);
    }
    fields_set_text(params, field->name, word);
    return true;
}

/* An expert that was routed no tokens makes a group with a side of 0. */
static bool is_shape(const cJSON *shape)
{
    const cJSON *side = NULL;
    cJSON_ArrayForEach (side, shape) {
        if (!cJSON_IsNumber(side) || !is_whole(side->valuedouble, 0)) {
            return false;
        }
    }
    return cJSON_IsArray(shape) && cJSON_GetArraySize(shape) == 3;
}

static bool normalise_shapes(const Field *field, Fields *params, GError **error)
{
    g_autoptr(cJSON) shapes = json_parse(field->text, strlen(field->text), NULL);
    bool is_sound = cJSON_IsArray(shapes) && shapes->child != NULL;
    const cJSON *shape = NULL;
    cJSON_ArrayForEach (shape, shapes) {
        is_sound = is_sound && is_shape(shape);
    }
    if (!is_sound) {
        return error_invalid(error, "must be a list with one [m, n, k] for each group");
    }
    fields_set_json(params, field->name, shapes);
    return true;
}

bool param_normalise(const ParamRule *rule, Fields *params, GError **error)
{
    const Field *field = fields_find(params, rule->name);
    if (field == NULL) {
        return true;
    }
    switch (rule->type) {
    case PARAM_POSITIVE:
        return normalise_count(field, 1, params, error);
    case PARAM_NATURAL:
        return normalise_count(field, 0, params, error);
    case PARAM_FLAG:
        return normalise_flag(field, params, error);
    case PARAM_DTYPE:
        return normalise_dtype(field, params, error);
    case PARAM_CHOICE:
        return normalise_choice(field, rule->choices, params, error);
    case PARAM_SHAPES:
        return normalise_shapes(field, params, error);
    }
    g_assert_not_reached();
}
