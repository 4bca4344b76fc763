/* The cases that a run is asked for, with nothing left open. */
#include "runner_commands.h"

#include "harness/inventory.h"

static void supply(Case *subject, const char *name, const char *text)
{
    if (fields_find(&subject->params, name) == NULL) {
        fields_set_typed(&subject->params, name, text);
    }
}

/* Sums of 8-bit products do not fit in 8 bits, so --dtype alone must mean a wider output. */
static void supply_types(Case *subject, const char *text)
{
    g_autofree char *dtype = dtype_canonical(text);
    if (case_is_gemm(subject) && fields_find(&subject->params, "dtype") == NULL &&
        (dtype_size_bytes(dtype) == 1 || dtype_format(dtype).block_length > 0)) {
        supply(subject, "out_dtype", strstr(dtype, "fp") != NULL ? "bf16" : "int32");
    }
    supply(subject, "dtype", dtype);
}

static int default_ranks(const HarnessOptions *options)
{
    if (options->launch != NULL) {
        return options->launch->rank_count;
    }
    g_autoptr(Inventory) inventory =
        harness_uses_mpirun(options->backend) ? NULL : inventory_take(options->backend, NULL);
    return MAX(inventory != NULL ? (int)inventory->devices->len - options->device_index : 0, 2);
}

/* A suite may leave things open, but a result says what was run. */
static bool complete_case(Case *subject, CaseChoice *choice, const HarnessOptions *options,
                          GError **error)
{
    char ranks[NUMBER_TEXT_BYTES];
    if (case_is_gemm(subject) || case_is_collective(subject)) {
        supply_types(subject, choice->dtype);
    }
    if (case_is_collective(subject)) {
        choice->ranks = choice->ranks > 0 ? choice->ranks : default_ranks(options);
        supply(subject, "ranks", text_from_number(choice->ranks, ranks));
        supply(subject, "in_place", "false");
    } else if (case_is_gemm(subject) && case_pass(subject) == PASS_NONE) {
        supply(subject, "layout", gemm_layout_for_pass(PASS_FWD));
    }
    return case_normalise(subject, error);
}

Suite *suite_of_selectors(const char *const *texts, GError **error)
{
    g_autoptr(Suite) suite = suite_new(NULL);
    for (const char *const *text = texts; *text != NULL; text++) {
        g_autoptr(Selector) selector = selector_parse(*text, error);
        g_auto(Case) subject = {0};
        if (selector == NULL || !selector_to_case(selector, &subject, error)) {
            g_prefix_error(error, "--case: ");
            return NULL;
        }
        suite_add_case(suite, &subject, NULL);
    }
    return g_steal_pointer(&suite);
}

Suite *cases_to_run(CaseChoice *choice, const HarnessOptions *options, GError **error)
{
    g_autoptr(Selector) only = selector_parse(choice->only, error);
    if (only == NULL) {
        return NULL;
    }
    g_autoptr(Suite) suite = choice->suite != NULL
                                 ? cli_load_suite(choice->suite, error)
                                 : suite_of_selectors((const char *const *)choice->cases, error);
    if (suite == NULL) {
        return NULL;
    }
    g_autoptr(Suite) chosen = suite_new(suite->name);
    for (guint i = 0; i < suite->cases->len; i++) {
        const SuiteCase *entry = &g_array_index(suite->cases, SuiteCase, i);
        g_auto(Case) subject = case_copy(&entry->subject);
        if (!complete_case(&subject, choice, options, error)) {
            return NULL;
        }
        if (selector_is_about_cases(only) && selector_matches_case(only, &subject, entry->label)) {
            suite_add_calls(chosen, &subject, entry->label, entry->calls);
        }
    }
    if (chosen->cases->len == 0) {
        error_set(error, ERROR_INVALID_INPUT,
                  "--only: no case matches; it takes op, label and parameters");
        return NULL;
    }
    return g_steal_pointer(&chosen);
}
