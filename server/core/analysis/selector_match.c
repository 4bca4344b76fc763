/* Whether a selector picks a run, a result or a case. */
#include "gemmwatch/selector.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

static bool run_text_matches(const Term *term, const Run *run)
{
    const char *actual = run_text(run, run_text_field_find(term->name));
    if (g_str_equal(term->name, "commit") && actual != NULL &&
        (commit_abbreviates(actual, term->value) || commit_abbreviates(term->value, actual))) {
        return true;
    }
    if (g_str_equal(term->name, "node") && text_list_contains(run->nodes, term->value)) {
        return true;
    }
    if (g_str_equal(term->name, "branch") && actual == NULL) {
        actual = "main";
    }
    return g_strcmp0(actual, term->value) == 0;
}

static bool term_matches_run(const Term *term, const Run *run)
{
    switch (term->kind) {
    case TERM_RUN_ID:
        return run->id == g_ascii_strtoll(term->value, NULL, 10);
    case TERM_DEVICE_INDEX:
        return run->device_index == g_ascii_strtoll(term->value, NULL, 10);
    case TERM_RUN_TEXT:
        return run_text_matches(term, run);
    case TERM_ENV:
        return g_strcmp0(fields_text(&run->env, term->name), term->value) == 0;
    default:
        return true;
    }
}

bool selector_matches_run(const Selector *selector, const Run *run)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        if (!term_matches_run(&g_array_index(selector->terms, Term, i), run)) {
            return false;
        }
    }
    return true;
}

bool selector_matches_result(const Selector *selector, const Result *result)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        if (term->kind == TERM_CONFIG && g_strcmp0(result->config, term->value) != 0) {
            return false;
        }
        if (term->kind == TERM_TAG &&
            g_strcmp0(fields_text(&result->tags, term->name), term->value) != 0) {
            return false;
        }
    }
    return true;
}

static bool case_has_value(const Term *term, const char *value, const Case *subject,
                           const char *label)
{
    switch (term->kind) {
    case TERM_LABEL:
        return label_names(label, value);
    case TERM_OP:
        return g_str_equal(subject->op, op_canonical(value));
    case TERM_METRIC:
        return g_str_equal(subject->metric, value);
    case TERM_PARAM:
        return case_param_is(subject, term->name, value);
    default:
        return true;
    }
}

/* NAN, which is within no bound, unless the parameter or its default is a number. */
static double param_number(const Case *subject, const char *name)
{
    double number = fields_number(&subject->params, name);
    const char *text = isnan(number) ? case_param_or_default(subject, name) : NULL;
    return text == NULL || text_to_number(text, &number) ? number : NAN;
}

bool term_matches_case(const Term *term, const Case *subject, const char *label)
{
    switch (term->relation) {
    case RELATION_IS:
        return case_has_value(term, term->value, subject, label);
    case RELATION_ONE_OF:
        for (char *const *choice = term->choices; *choice != NULL; choice++) {
            if (case_has_value(term, *choice, subject, label)) {
                return true;
            }
        }
        return false;
    case RELATION_AT_LEAST:
        return param_number(subject, term->name) >= term->number;
    case RELATION_AT_MOST:
        return param_number(subject, term->name) <= term->number;
    case RELATION_ABOVE:
        return param_number(subject, term->name) > term->number;
    case RELATION_BELOW:
        return param_number(subject, term->name) < term->number;
    case RELATION_MULTIPLE:
        return fmod(param_number(subject, term->name), term->number) == 0;
    case RELATION_NOT_MULTIPLE:
        return fabs(fmod(param_number(subject, term->name), term->number)) > 0;
    case RELATION_ABSENT:
        return case_param_or_default(subject, term->name) == NULL;
    }
    g_assert_not_reached();
}

bool selector_is_about_cases(const Selector *selector)
{
    for (guint i = 0; i < selector->terms->len; i++) {
        if (!term_is_about_case(&g_array_index(selector->terms, Term, i))) {
            return false;
        }
    }
    return !selector->is_reference;
}

bool selector_matches_case(const Selector *selector, const Case *subject, const char *label)
{
    Pass pass = case_pass(subject);
    bool is_gradient = pass == PASS_GRAD_A || pass == PASS_GRAD_B;
    g_auto(Case) backward = is_gradient ? case_with_pass(subject, PASS_BWD) : (Case){0};
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        bool matches = term_matches_case(term, subject, label) ||
                       (is_gradient && term_matches_case(term, &backward, label));
        if (!matches) {
            return false;
        }
    }
    return true;
}
