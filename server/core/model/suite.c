#include "gemmwatch/suite.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

static void suite_case_clear(gpointer data)
{
    SuiteCase *entry = data;
    case_clear(&entry->subject);
    g_free(entry->label);
}

Suite *suite_new(const char *name)
{
    Suite *suite = g_new0(Suite, 1);
    suite->name = g_strdup(name);
    suite->cases = g_array_new(FALSE, FALSE, sizeof(SuiteCase));
    g_array_set_clear_func(suite->cases, suite_case_clear);
    suite->case_positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    suite->shape_ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return suite;
}

void suite_free(Suite *suite)
{
    g_free(suite->name);
    g_free(suite->description);
    g_free(suite->main_branch);
    g_array_unref(suite->cases);
    g_clear_pointer(&suite->reference, run_unref);
    g_hash_table_unref(suite->case_positions);
    g_hash_table_unref(suite->shape_ranks);
    g_free(suite);
}

static guint shape_rank(Suite *suite, const Case *subject)
{
    char *key = case_shape_key(subject);
    guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(suite->shape_ranks, key));
    if (rank == 0) {
        rank = g_hash_table_size(suite->shape_ranks) + 1;
    }
    g_hash_table_insert(suite->shape_ranks, key, GUINT_TO_POINTER(rank));
    return rank;
}

void suite_add_case(Suite *suite, const Case *subject, const char *label)
{
    suite_add_calls(suite, subject, label, NAN);
}

static SuiteCase *find_case(const Suite *suite, const char *key)
{
    gpointer position = NULL;
    return g_hash_table_lookup_extended(suite->case_positions, key, NULL, &position)
               ? &g_array_index(suite->cases, SuiteCase, GPOINTER_TO_UINT(position))
               : NULL;
}

double suite_calls_of(const Suite *suite, const Case *subject)
{
    g_autofree char *key = case_key(subject);
    const SuiteCase *entry = find_case(suite, key);
    return entry != NULL ? entry->calls : NAN;
}

void suite_add_calls(Suite *suite, const Case *subject, const char *label, double calls)
{
    if (case_pass(subject) == PASS_BWD) {
        for (Pass pass = PASS_GRAD_A; pass <= PASS_GRAD_B; pass++) {
            g_auto(Case) gradient = case_with_pass(subject, pass);
            suite_add_calls(suite, &gradient, label, calls);
        }
        return;
    }

    g_autofree char *key = case_key(subject);
    SuiteCase *earlier = find_case(suite, key);
    if (earlier != NULL) {
        label_merge(&earlier->label, label);
        if (!isnan(earlier->calls) || !isnan(calls)) {
            earlier->calls =
                fmin((isnan(earlier->calls) ? 1 : earlier->calls) + (isnan(calls) ? 1 : calls),
                     RESULT_CALLS_MAX);
        }
        return;
    }
    g_hash_table_insert(suite->case_positions, g_steal_pointer(&key),
                        GUINT_TO_POINTER(suite->cases->len));
    SuiteCase entry = {case_copy(subject), g_strdup(label), shape_rank(suite, subject), calls};
    g_array_append_val(suite->cases, entry);
}

bool suite_check_name(const char *name, GError **error)
{
    if (name == NULL || name[0] == '\0') {
        return error_invalid(error, "name: is required; it is what --suite and suite= will take");
    }
    g_autofree char *printable = text_printable(name);
    if (strlen(name) > NAME_MAX_BYTES || strchr(name, '/') != NULL || name[0] == '.' ||
        !g_str_equal(name, printable)) {
        return error_invalid(error,
                             "name: must be at most %d bytes, with no slash, control character or "
                             "leading dot, because it goes in URLs",
                             NAME_MAX_BYTES);
    }
    return true;
}
