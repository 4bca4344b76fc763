/* The one spelling of each kind of parameter. A value that has it already costs no allocation. */
#include "params.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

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

bool names_are_alike(const char *left, const char *right)
{
    for (;; left++, right++) {
        left = skip_separators(left);
        right = skip_separators(right);
        if (*left == '\0' ||
            (*left != *right && g_ascii_tolower(*left) != g_ascii_tolower(*right))) {
            return *left == *right;
        }
    }
}

const ParamRule *param_find(const OpFamily *family, const char *name)
{
    /* Nearly every name is spelled right, and that is much quicker to tell. */
    for (const ParamRule *rule = family->params; rule->name != NULL; rule++) {
        if (text_equal(rule->name, name)) {
            return rule;
        }
    }
    for (const ParamRule *rule = family->params; !family->is_lenient && rule->name != NULL;
         rule++) {
        if (names_are_alike(rule->name, name)) {
            return rule;
        }
    }
    return NULL;
}

static bool is_whole(double number, double minimum)
{
    return number >= minimum && number <= EXACT_INTEGER_MAX && number == (double)(int64_t)number;
}

/* Here and below, `params` is NULL if the value is only to be checked. */
static bool normalise_count(const Field *field, double minimum, Fields *params, GError **error)
{
    double number = field->number;
    bool is_number = field->kind == FIELD_NUMBER;
    if (!(is_number || text_to_number(field->text, &number)) || !is_whole(number, minimum)) {
        return error_invalid(error, "must be a whole number, %.0f or more", minimum);
    }
    if (!is_number && params != NULL) {
        fields_set_number(params, field->name, number);
    }
    return true;
}

static bool normalise_flag(const Field *field, Fields *params, GError **error)
{
    if (field->kind == FIELD_BOOL) {
        return true;
    }
    bool is_true = names_are_alike(field->text, "true") || g_str_equal(field->text, "1");
    if (!is_true && !names_are_alike(field->text, "false") && !g_str_equal(field->text, "0")) {
        return error_invalid(error, "must be true or false");
    }
    if (params != NULL) {
        fields_set_bool(params, field->name, is_true);
    }
    return true;
}

static bool normalise_dtype(const Field *field, Fields *params, GError **error)
{
    if (field->kind == FIELD_TEXT && dtype_is_canonical(field->text)) {
        return true;
    }
    g_autofree char *dtype = dtype_canonical(field->text);
    if (field->kind != FIELD_TEXT || dtype[0] == '\0') {
        return error_invalid(error, "must name a type, such as \"bf16\"");
    }
    if (params != NULL && !g_str_equal(dtype, field->text)) {
        fields_set_text(params, field->name, dtype);
    }
    return true;
}

static bool normalise_choice(const Field *field, const char *const *choices, Fields *params,
                             GError **error)
{
    if (choices != NULL && text_is_among(choices, field->text)) {
        return true;
    }
    g_autofree char *word = g_strstrip(g_ascii_strdown(field->text, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(choice_aliases); i++) {
        if (g_str_equal(word, choice_aliases[i].alias)) {
            text_replace(&word, choice_aliases[i].choice);
        }
    }
    if (choices != NULL && !text_is_among(choices, word)) {
        g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
        return error_invalid(error, "must be one of %s", allowed);
    }
    if (params != NULL) {
        fields_set_text(params, field->name, word);
    }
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
    if (params != NULL) {
        fields_set_json(params, field->name, shapes);
    }
    return true;
}

bool param_normalise(const ParamRule *rule, const Field *field, Fields *params, GError **error)
{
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

static bool blame(const Field *field, GError **error)
{
    g_autofree char *excerpt = error != NULL ? text_excerpt(field->text) : NULL;
    return error != NULL && error_prefix(error, "params.%s: is %s, but ", field->name, excerpt);
}

/* M, N and K are m, n and k. */
static bool respell_name(const ParamRule *rule, const Field *field, Fields *params, GError **error)
{
    if (fields_find(params, rule->name) != NULL) {
        return error_invalid(error, "params: both \"%s\" and \"%s\" are given; keep one",
                             field->name, rule->name);
    }
    fields_rename(params, field, rule->name);
    return true;
}

static void remove_defaults(const OpFamily *family, Fields *params)
{
    for (const ParamRule *rule = family->params; rule->name != NULL; rule++) {
        bool has_default = rule->default_text != NULL || rule->default_param != NULL;
        const char *text = has_default ? fields_text(params, rule->name) : NULL;
        if (text != NULL && g_strcmp0(text, rule->default_text != NULL
                                                ? rule->default_text
                                                : fields_text(params, rule->default_param)) == 0) {
            fields_remove(params, rule->name);
        }
    }
}

bool params_normalise(const OpFamily *family, Fields *params, GError **error)
{
    bool may_have_default = false;
    size_t position = 0;
    while (position < params->count) {
        const Field *field = params->items[position++];
        const ParamRule *rule = param_find(family, field->name);
        if (rule == NULL) {
            continue;
        }
        may_have_default |= rule->default_text != NULL || rule->default_param != NULL;
        if (!text_equal(rule->name, field->name)) {
            if (!respell_name(rule, field, params, error)) {
                return false;
            }
            position = 0;
        } else if (!param_normalise(rule, field, params, error)) {
            return blame(field, error);
        }
    }
    if (may_have_default) {
        remove_defaults(family, params);
    }
    return true;
}

bool params_fit(const OpFamily *family, const Fields *params, GError **error)
{
    for (const ParamRule *rule = family->params; rule->name != NULL; rule++) {
        const Field *field = fields_find(params, rule->name);
        if (field == NULL && rule->is_required) {
            return error != NULL && error_invalid(error, "params.%s: is missing", rule->name);
        }
        if (field != NULL && !param_normalise(rule, field, NULL, error)) {
            return blame(field, error);
        }
    }
    return true;
}
