/* What happens when a run holds the same case twice. */
#include "gemmwatch/run.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

#define LABEL_SEPARATOR " / "

enum {
    SPLIT_RUNS_MAX = 1000
};

/* Of one case under one config. */
typedef struct {
    GHashTable *firsts;
    GHashTable *repeat_counts; /* of a first result, where further runs hold its case too */
} Seen;

guint result_hash(gconstpointer data)
{
    const Result *result = data;
    return case_hash(&result->subject) + (result->config != NULL ? g_str_hash(result->config) : 0);
}

gboolean results_repeat(gconstpointer left, gconstpointer right)
{
    const Result *one = left;
    const Result *other = right;
    return case_equal(&one->subject, &other->subject) && g_strcmp0(one->config, other->config) == 0;
}

static bool repeats_are_alike(const Case *subject)
{
    return !(case_is_gemm(subject) || case_is_collective(subject)) ||
           fields_find(&subject->params, "dtype") != NULL;
}

bool label_names(const char *label, const char *name)
{
    if (label == NULL) {
        return false;
    }
    g_auto(GStrv) parts = g_strsplit(label, LABEL_SEPARATOR, -1);
    return g_str_equal(label, name) || g_strv_contains((const char **)parts, name);
}

void label_merge(char **label, const char *other)
{
    if (*label == NULL || other == NULL) {
        text_replace(label, *label != NULL ? *label : other);
        return;
    }
    g_autofree char *joined = g_strconcat(*label, LABEL_SEPARATOR, other, NULL);
    if (!label_names(*label, other) && strlen(joined) <= NAME_MAX_BYTES) {
        text_replace(label, joined);
    }
}

/* One wrong answer condemns them all, and one measurement outweighs a skip. */
static int check_weight(Check check)
{
    static const int weights[CHECK_COUNT] = {
        [CHECK_SKIPPED] = 0, [CHECK_UNCHECKED] = 1, [CHECK_PASSED] = 2, [CHECK_FAILED] = 3};
    return weights[check];
}

static bool merge_into(Result *first, const Result *repeat, GError **error)
{
    if (first->dropped.count > 0 || repeat->dropped.count > 0) {
        return error_invalid(error, "repeats, and a median with dropped_samples cannot be pooled "
                                    "with other samples; post them as separate runs");
    }
    if (first->sample_count == 0) {
        name_replace(&first->unit, repeat->unit);
        first->higher_is_better = repeat->higher_is_better;
    } else if (repeat->sample_count > 0 && (!g_str_equal(first->unit, repeat->unit) ||
                                            first->higher_is_better != repeat->higher_is_better)) {
        return error_invalid(error, "is given in both %s and %s; give each quantity its own metric",
                             first->unit, repeat->unit);
    }
    if (first->sample_count + repeat->sample_count > RESULT_SAMPLES_MAX) {
        return error_invalid(error, "has more than %d samples; post them as several runs",
                             RESULT_SAMPLES_MAX);
    }
    result_add_samples(first, result_samples(repeat), repeat->sample_count);
    if (check_weight(repeat->check) > check_weight(first->check)) {
        result_set_check(first, repeat->check, repeat->reason);
    }
    /* Two layers of a model can make the same call, and the step then makes both. */
    if (!isnan(first->calls) || !isnan(repeat->calls)) {
        first->calls = result_calls(first) + result_calls(repeat);
    }
    label_merge(&first->label, repeat->label);
    for (size_t i = 0; i < repeat->tags.count && first->tags.count < FIELDS_MAX; i++) {
        if (fields_find(&first->tags, repeat->tags.items[i]->name) == NULL) {
            fields_set(&first->tags, repeat->tags.items[i]);
        }
    }
    return true;
}

void run_set_part_key(Run *part, const char *whole_key, guint position)
{
    g_autofree char *key = g_strdup_printf("%s/%u", whole_key, position + 1);
    text_replace(&part->key, key);
}

static Run *part_at(GPtrArray *parts, guint position, const Run *whole)
{
    if (position == parts->len) {
        Run *part = run_copy_header(whole);
        if (position > 0 && whole->key != NULL) {
            run_set_part_key(part, whole->key, position);
        }
        g_ptr_array_add(parts, part);
    }
    return parts->pdata[position];
}

/* Takes `*result` over, unless it only adds samples to an earlier one. */
static bool place(Result **result, const Seen *seen, const Run *whole, GPtrArray *parts,
                  GError **error)
{
    Result *first = g_hash_table_lookup(seen->firsts, *result);
    guint position = 0;
    if (first == NULL) {
        g_hash_table_add(seen->firsts, *result);
    } else if (repeats_are_alike(&(*result)->subject)) {
        return merge_into(first, *result, error);
    } else {
        position = GPOINTER_TO_UINT(g_hash_table_lookup(seen->repeat_counts, first)) + 1;
        g_hash_table_insert(seen->repeat_counts, first, GUINT_TO_POINTER(position));
        fields_set_number(&(*result)->tags, TAG_REPEAT, position + 1);
    }
    if (position == SPLIT_RUNS_MAX) {
        return error_invalid(error, "repeats more than %d times with no dtype; give its dtype",
                             SPLIT_RUNS_MAX);
    }
    g_ptr_array_add(part_at(parts, position, whole)->results, g_steal_pointer(result));
    return true;
}

bool run_merge_repeats(Run *run, GPtrArray *runs, GPtrArray *warnings, GError **error)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(result_hash, results_repeat);
    g_autoptr(GHashTable) repeat_counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) parts = run_list_new();
    gsize count = 0;
    g_autofree Result **results = (Result **)g_ptr_array_steal(run->results, &count);
    bool is_sound = true;
    for (gsize i = 0; i < count; i++) {
        g_autoptr(Result) result = results[i];
        if (is_sound && !place(&result, &(Seen){firsts, repeat_counts}, run, parts, error)) {
            g_autofree char *description = case_describe(&result->subject);
            is_sound = error_prefix(error, "results[%zu]: %s ", i, description);
        }
    }
    if (!is_sound) {
        return false;
    }

    if (parts->len > 1) {
        text_list_add(warnings,
                      "cases repeat with no dtype and may be different problems, so they became "
                      "%u separate runs; give the dtype if they are repeats of one problem",
                      parts->len);
    }
    g_ptr_array_extend_and_steal(runs, g_steal_pointer(&parts));
    return true;
}
