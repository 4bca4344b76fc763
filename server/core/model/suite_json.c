/* A suite's definition, with the sweeps and model tables that expand into its cases. */
#include "gemmwatch/suite.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>

/* The last three are what the server adds, passed over so that its answer can be sent back. */
static const char *const suite_members[] = {
    "name",      "description", "main_branch", "sweep",         "cases", "moe",
    "reference", "built_in",    "case_count",  "has_reference", NULL};
static const char *const case_members[] = {"op",    "params", "metric", "label",
                                           "calls", "sweep",  NULL};
static const char *const moe_members[] = {"expert_parallel", "models", NULL};
static const char *const model_members[] = {"name", "experts", "intermediate", "hidden", NULL};

typedef struct {
    Suite *suite;
    const cJSON *suite_sweep;
    double calls;          /* of the case that is being expanded */
    size_t expanded_count; /* repeats included, so that they cannot make the expansion endless */
} Expansion;

static bool add_expanded(Expansion *expansion, const Case *subject, const char *label,
                         GError **error)
{
    g_auto(Case) normal = case_copy(subject);
    if (!case_normalise(&normal, error)) {
        return false;
    }
    suite_add_calls(expansion->suite, &normal, label, expansion->calls);
    if (++expansion->expanded_count > SUITE_CASES_MAX ||
        expansion->suite->cases->len > SUITE_CASES_MAX) {
        return error_invalid(error, "the suite has more than %d cases; split it", SUITE_CASES_MAX);
    }
    return true;
}

/* Every combination of `axis`, the axes after it, and then those from `further_axes` on. */
static bool expand(Expansion *expansion, Case *subject, const char *label, const cJSON *axis,
                   const cJSON *further_axes, GError **error)
{
    if (axis == NULL) {
        return further_axes != NULL ? expand(expansion, subject, label, further_axes, NULL, error)
                                    : add_expanded(expansion, subject, label, error);
    }
    if (fields_find(&subject->params, axis->string) != NULL) {
        return expand(expansion, subject, label, axis->next, further_axes, error);
    }
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, axis) {
        fields_set_json(&subject->params, axis->string, value);
        if (!expand(expansion, subject, label, axis->next, further_axes, error)) {
            return false;
        }
        fields_remove(&subject->params, axis->string);
    }
    return true;
}

/* Gives the first axis, or NULL where there is no sweep. */
static bool read_sweep(const cJSON *parent, const cJSON **first_axis, GError **error)
{
    g_auto(Fields) within_limits = {0};
    if (!fields_read(&within_limits, parent, "sweep", error)) {
        return false;
    }
    const cJSON *sweep = json_member(parent, "sweep");
    const cJSON *axis = NULL;
    cJSON_ArrayForEach (axis, sweep) {
        if (!cJSON_IsArray(axis) || axis->child == NULL) {
            return error_invalid(error, "sweep.%s: must be a list of values", axis->string);
        }
    }
    *first_axis = sweep != NULL ? sweep->child : NULL;
    return true;
}

static bool read_case(Expansion *expansion, const cJSON *json, GError **error)
{
    g_auto(Case) subject = {0};
    g_autofree char *label = NULL;
    const cJSON *sweep = NULL;
    return json_expect_object(json, case_members, error) && case_read(&subject, json, error) &&
           json_read_text(json, "label", LONG_NAME_MAX_BYTES, &label, error) &&
           calls_read(json, &expansion->calls, error) && read_sweep(json, &sweep, error) &&
           expand(expansion, &subject, label, sweep, expansion->suite_sweep, error);
}

static bool read_cases(Expansion *expansion, const cJSON *json, GError **error)
{
    const cJSON *cases = json_member(json, "cases");
    if (cases != NULL && !cJSON_IsArray(cases)) {
        return error_invalid(error, "cases: must be a list, not %s", json_kind_name(cases));
    }
    int position = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, cases) {
        if (!read_case(expansion, item, error)) {
            return error_prefix(error, "cases[%d]: ", position);
        }
        position++;
    }
    return true;
}

static bool add_expert_layer(Expansion *expansion, const char *model, const char *layer,
                             int64_t groups, int64_t n, int64_t k, GError **error)
{
    g_auto(Case) subject = case_new("grouped_gemm");
    fields_set_number(&subject.params, "groups", (double)groups);
    fields_set_number(&subject.params, "n", (double)n);
    fields_set_number(&subject.params, "k", (double)k);
    g_autofree char *label = g_strdup_printf("%s-%s", model, layer);
    expansion->calls = NAN;
    return expand(expansion, &subject, label, expansion->suite_sweep, NULL, error);
}

static bool read_moe_model(Expansion *expansion, const cJSON *json, const cJSON *degrees,
                           GError **error)
{
    g_autofree char *name = NULL;
    int64_t experts = 0;
    int64_t intermediate = 0;
    int64_t hidden = 0;
    if (!json_expect_object(json, model_members, error) ||
        !json_read_text(json, "name", NAME_MAX_BYTES, &name, error) ||
        !json_read_integer(json, "experts", 1, G_MAXINT32, &experts, error) ||
        !json_read_integer(json, "intermediate", 1, G_MAXINT32, &intermediate, error) ||
        !json_read_integer(json, "hidden", 1, G_MAXINT32, &hidden, error)) {
        return false;
    }
    if (name == NULL || experts == 0 || intermediate == 0 || hidden == 0) {
        return error_invalid(error, "a model needs name, experts, intermediate and hidden");
    }

    const cJSON *degree = NULL;
    cJSON_ArrayForEach (degree, degrees) {
        if (degree->valueint < 1 || degree->valueint != degree->valuedouble) {
            return error_invalid(error, "expert_parallel must list whole numbers from 1");
        }
        /* The gate and up projections are fused, which doubles their width. */
        int64_t groups = experts / degree->valueint;
        if (experts % degree->valueint == 0 &&
            (!add_expert_layer(expansion, name, "GateUP", groups, 2 * intermediate, hidden,
                               error) ||
             !add_expert_layer(expansion, name, "Down", groups, hidden, intermediate, error))) {
            return false;
        }
    }
    return true;
}

static bool read_moe(Expansion *expansion, const cJSON *json, GError **error)
{
    const cJSON *moe = json_member(json, "moe");
    if (moe == NULL) {
        return true;
    }
    if (!json_expect_object(moe, moe_members, error)) {
        return error_prefix(error, "moe: ");
    }
    const cJSON *degrees = json_member(moe, "expert_parallel");
    const cJSON *models = json_member(moe, "models");
    if (!cJSON_IsArray(degrees) || cJSON_GetArraySize(degrees) > FIELDS_MAX ||
        !cJSON_IsArray(models)) {
        return error_invalid(error, "moe: needs the lists expert_parallel (at most %d) and models",
                             FIELDS_MAX);
    }
    int position = 0;
    const cJSON *model = NULL;
    cJSON_ArrayForEach (model, models) {
        if (!read_moe_model(expansion, model, degrees, error)) {
            return error_prefix(error, "moe.models[%d]: ", position);
        }
        position++;
    }
    return true;
}

static bool read_reference(Suite *suite, const cJSON *json, GError **error)
{
    const cJSON *reference = json_member(json, "reference");
    if (reference == NULL) {
        return true;
    }
    g_autoptr(Run) run = run_from_json(reference, NULL, error);
    g_autoptr(GPtrArray) merged = run_list_new();
    if (run == NULL || !run_merge_repeats(run, merged, NULL, error)) {
        return error_prefix(error, "reference: ");
    }
    if (merged->len > 1) {
        return error_invalid(error, "reference: cases repeat with no dtype; give their dtype");
    }
    suite->reference = run_ref(merged->pdata[0]);
    return true;
}

Suite *suite_from_json(const cJSON *json, GError **error)
{
    g_autoptr(Suite) suite = suite_new(NULL);
    Expansion expansion = {.suite = suite};
    bool is_read =
        json_expect_object(json, suite_members, error) &&
        json_read_text(json, "name", NAME_MAX_BYTES, &suite->name, error) &&
        suite_check_name(suite->name, error) &&
        json_read_text(json, "description", LONG_TEXT_MAX_BYTES, &suite->description, error) &&
        json_read_text(json, "main_branch", NAME_MAX_BYTES, &suite->main_branch, error) &&
        read_sweep(json, &expansion.suite_sweep, error) && read_cases(&expansion, json, error) &&
        read_moe(&expansion, json, error) && read_reference(suite, json, error);
    if (!is_read) {
        return NULL;
    }
    if (suite->cases->len == 0) {
        error_set(error, ERROR_INVALID_INPUT,
                  "cases: must list at least one, such as {\"op\": \"gemm\", \"params\": "
                  "{\"m\": 512, \"n\": 512, \"k\": 512, \"dtype\": \"bf16\", \"pass\": \"fwd\"}}");
        return NULL;
    }
    return g_steal_pointer(&suite);
}

cJSON *suite_header_to_json(const Suite *suite)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", suite->name);
    json_add_text_if_present(json, "description", suite->description);
    json_add_text_if_present(json, "main_branch", suite->main_branch);
    cJSON_AddBoolToObject(json, "built_in", suite->is_built_in);
    json_add_number(json, "case_count", suite->cases->len);
    cJSON_AddBoolToObject(json, "has_reference", suite->reference != NULL);
    return json;
}

cJSON *suite_to_json(const Suite *suite)
{
    cJSON *json = suite_header_to_json(suite);
    cJSON *cases = cJSON_AddArrayToObject(json, "cases");
    for (guint i = 0; i < suite->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(suite->cases, SuiteCase, i);
        cJSON *item = json_append_object(cases);
        case_add_to_json(&entry->subject, item);
        json_add_text_if_present(item, "label", entry->label);
        if (!isnan(entry->calls)) {
            json_add_number(item, "calls", entry->calls);
        }
    }
    if (suite->reference != NULL) {
        cJSON_AddItemToObject(json, "reference", run_to_json(suite->reference));
    }
    return json;
}
