#include "gemmwatch/case.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "ops.h"

Case case_new(const char *op)
{
    return (Case){.op = g_strdup(op), .metric = g_strdup(METRIC_TIME)};
}

Case case_copy(const Case *source)
{
    return (Case){g_strdup(source->op), g_strdup(source->metric), fields_copy(&source->params)};
}

bool case_equal(const Case *left, const Case *right)
{
    return fields_equal(&left->params, &right->params) && g_str_equal(left->op, right->op) &&
           g_str_equal(left->metric, right->metric);
}

void case_clear(Case *subject)
{
    g_clear_pointer(&subject->op, g_free);
    g_clear_pointer(&subject->metric, g_free);
    fields_clear(&subject->params);
}

OpFamily case_family(const Case *subject)
{
    return op_find(subject->op)->family;
}

/* M, N and K are m, n and k. */
static bool respell_names(const Op *op, Fields *params, GError **error)
{
    size_t position = 0;
    while (position < params->count) {
        Field field = params->items[position++];
        const ParamRule *rule = op_find_param(op, field.name);
        if (rule == NULL || g_str_equal(rule->name, field.name)) {
            continue;
        }
        if (fields_find(params, rule->name) != NULL) {
            return error_invalid(error, "params: both \"%s\" and \"%s\" are given; keep one",
                                 field.name, rule->name);
        }
        fields_set(params, &(Field){(char *)rule->name, field.kind, field.text, field.number});
        fields_remove(params, field.name);
        position = 0;
    }
    return true;
}

static bool normalise_params(const Op *op, Fields *params, GError **error)
{
    for (const ParamRule *rule = op->params; rule->name != NULL; rule++) {
        if (!param_normalise(rule, params, error)) {
            g_autofree char *excerpt = text_excerpt(fields_text(params, rule->name));
            return error_prefix(error, "params.%s: is %s, but ", rule->name, excerpt);
        }
        if (g_strcmp0(fields_text(params, rule->name), rule->default_text) == 0) {
            fields_remove(params, rule->name);
        }
    }
    if (g_strcmp0(fields_text(params, "out_dtype"), fields_text(params, "dtype")) == 0) {
        fields_remove(params, "out_dtype");
    }
    return true;
}

static bool has_param(const Case *subject, const char *name)
{
    return fields_find(&subject->params, name) != NULL;
}

static bool normalise_uneven_groups(Case *subject, GError **error)
{
    if (has_param(subject, "m") || has_param(subject, "n") || has_param(subject, "k")) {
        return error_invalid(error, "params.shapes: give either shapes, or groups, m, n and k");
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    if (has_param(subject, "groups") && fields_number(&subject->params, "groups") != shapes->len) {
        return error_invalid(error, "params.groups: shapes lists %u groups; leave groups out",
                             shapes->len);
    }
    case_set_gemm_shapes(subject, shapes);
    return true;
}

static bool normalise_gemm(Case *subject, GError **error)
{
    bool is_grouped = g_str_equal(subject->op, "grouped_gemm");
    if (!is_grouped && (has_param(subject, "groups") || has_param(subject, "shapes"))) {
        return error_invalid(error, "params: groups and shapes belong to the op grouped_gemm; a "
                                    "gemm has batch");
    }
    if (is_grouped && has_param(subject, "batch")) {
        return error_invalid(error, "params.batch: a grouped_gemm has groups instead");
    }
    if (has_param(subject, "pass") && has_param(subject, "layout")) {
        return error_invalid(error, "params: a pass fixes the layout, so give either pass (with "
                                    "the forward problem's m, n and k) or layout");
    }
    return !has_param(subject, "shapes") || normalise_uneven_groups(subject, error);
}

bool case_normalise(Case *subject, GError **error)
{
    if (subject->op == NULL) {
        return error_invalid(error, "op: is required; name what was computed, such as \"gemm\"");
    }
    text_replace(&subject->op, op_canonical(subject->op));
    const Op *op = op_find(subject->op);
    return respell_names(op, &subject->params, error) &&
           normalise_params(op, &subject->params, error) &&
           (op->family != OP_GEMM || normalise_gemm(subject, error));
}

bool case_read(Case *subject, const cJSON *object, GError **error)
{
    text_replace(&subject->metric, METRIC_TIME);
    return json_read_text(object, "op", LONG_NAME_MAX_BYTES, &subject->op, error) &&
           json_read_text(object, "metric", NAME_MAX_BYTES, &subject->metric, error) &&
           fields_read(&subject->params, object, "params", error) && case_normalise(subject, error);
}

void case_add_to_json(const Case *subject, cJSON *object)
{
    cJSON_AddStringToObject(object, "op", subject->op);
    fields_add_to_json(&subject->params, object, "params");
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        cJSON_AddStringToObject(object, "metric", subject->metric);
    }
}

void case_put_json(const Case *subject, GString *out)
{
    json_put_text(out, "op", subject->op);
    json_put_raw(out, "params", fields_json(&subject->params));
    json_put_text(out, "metric",
                  g_str_equal(subject->metric, METRIC_TIME) ? NULL : subject->metric);
}

char *case_key(const Case *subject)
{
    GString *key = g_string_sized_new(128);
    json_append_quoted(key, subject->op);
    g_string_append(key, fields_json(&subject->params));
    json_append_quoted(key, subject->metric);
    return g_string_free(key, FALSE);
}

char *case_describe(const Case *subject)
{
    const Op *op = op_find(subject->op);
    GString *text = g_string_new(subject->op);
    g_auto(Fields) rest = fields_copy(&subject->params);
    for (const ParamRule *rule = op->params; rule->name != NULL; rule++) {
        if (has_param(subject, rule->name)) {
            g_autofree char *value = text_excerpt(fields_text(&rest, rule->name));
            g_string_append_printf(text, " %s=%s", rule->name, value);
            fields_remove(&rest, rule->name);
        }
    }
    if (rest.count > 0) {
        g_autofree char *others = fields_describe(&rest);
        g_string_append_printf(text, " %s", others);
    }
    if (!g_str_equal(subject->metric, METRIC_TIME)) {
        g_string_append_printf(text, " (%s)", subject->metric);
    }
    return g_string_free(text, FALSE);
}

const char *case_param_or_default(const Case *subject, const char *name)
{
    const char *text = fields_text(&subject->params, name);
    if (text != NULL) {
        return text;
    }
    if (g_str_equal(name, "out_dtype")) {
        return fields_text(&subject->params, "dtype");
    }
    const ParamRule *rule = op_find_param(op_find(subject->op), name);
    return rule != NULL && g_str_equal(rule->name, name) ? rule->default_text : NULL;
}

bool case_knows_param(const Case *subject, const char *name)
{
    const Op *op = op_find(subject->op);
    return op->family == OP_OTHER || op_find_param(op, name) != NULL;
}

bool case_param_is(const Case *subject, const char *name, const char *text)
{
    const ParamRule *rule = op_find_param(op_find(subject->op), name);
    const char *actual = case_param_or_default(subject, name);
    if (actual == NULL || g_str_equal(actual, text)) {
        return actual != NULL;
    }
    if (rule == NULL) {
        double number = 0;
        return text_to_number(text, &number) && number == fields_number(&subject->params, name);
    }
    g_auto(Fields) asked = {0};
    fields_set_text(&asked, rule->name, text);
    return param_normalise(rule, &asked, NULL) && g_str_equal(actual, asked.items[0].text);
}
