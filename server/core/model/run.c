#include "gemmwatch/run.h"

#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"
#include "gemmwatch/units.h"

#include <math.h>
#include <string.h>

const char *const check_names[] = {"unchecked", "passed", "failed", "skipped", NULL};
const char *const origin_names[] = {"measured", "published", "simulated", NULL};
const char *const run_method_names[] = {"timer", RUN_ENV_CACHE, "warm_up", "launch", NULL};

const RunTextField run_text_fields[] = {
    {"key", offsetof(Run, key), NAME_MAX_BYTES},
    {"suite", offsetof(Run, suite), NAME_MAX_BYTES},
    {"impl", offsetof(Run, impl), NAME_MAX_BYTES},
    {"device", offsetof(Run, device), NAME_MAX_BYTES},
    {"node", offsetof(Run, node), NAME_MAX_BYTES},
    {"commit", offsetof(Run, commit), NAME_MAX_BYTES},
    {"branch", offsetof(Run, branch), NAME_MAX_BYTES},
    {"rerun_of", offsetof(Run, rerun_of), NAME_MAX_BYTES},
    {"credit", offsetof(Run, credit), LONG_TEXT_MAX_BYTES},
    {"target_branch", offsetof(Run, target_branch), NAME_MAX_BYTES},
    {"default_branch", offsetof(Run, default_branch), NAME_MAX_BYTES},
    {"merge_base", offsetof(Run, merge_base), NAME_MAX_BYTES},
    {0},
};

Result *result_new(Case subject)
{
    Result *result = g_new0(Result, 1);
    result->subject = subject;
    result->unit = name_copy(UNIT_SECONDS);
    result->calls = NAN;
    return result;
}

static void clear_samples(Result *result)
{
    if (result->sample_count > 1) {
        g_free(result->samples.many);
    }
    result->sample_count = 0;
}

void result_free(Result *result)
{
    case_clear(&result->subject);
    name_free(result->config);
    g_free(result->label);
    fields_clear(&result->tags);
    name_free(result->unit);
    clear_samples(result);
    g_free(result->reason);
    g_free(result);
}

Result *result_copy(const Result *result)
{
    Result *copy = result_new(case_copy(&result->subject));
    copy->label = g_strdup(result->label);
    copy->config = name_copy(result->config);
    copy->tags = fields_copy(&result->tags);
    name_replace(&copy->unit, result->unit);
    copy->higher_is_better = result->higher_is_better;
    result_add_samples(copy, result_samples(result), result->sample_count);
    copy->dropped = result->dropped;
    copy->calls = result->calls;
    result_set_check(copy, result->check, result->reason);
    return copy;
}

double *result_samples(const Result *result)
{
    return result->sample_count > 1 ? result->samples.many : (double *)&result->samples.one;
}

/* Doubling keeps a long series of additions quick. */
static gsize room_for(guint count)
{
    return count <= 1 ? 1 : (gsize)1 << g_bit_storage(count - 1);
}

void result_add_samples(Result *result, const void *samples, guint count)
{
    guint before = result->sample_count;
    gsize room = room_for(before + count);
    if (room > room_for(before) && before > 1) {
        result->samples.many = g_renew(double, result->samples.many, room);
    } else if (room > room_for(before)) {
        double *many = g_new(double, room);
        many[0] = result->samples.one;
        result->samples.many = many;
    }
    result->sample_count += count;
    if (count > 0) {
        memcpy(result_samples(result) + before, samples, count * sizeof(double));
    }
}

void result_add_sample(Result *result, double sample)
{
    result_add_samples(result, &sample, 1);
}

void result_set_check(Result *result, Check check, const char *reason)
{
    result->check = check;
    text_replace(&result->reason, reason);
}

bool result_is_time(const Result *result)
{
    return text_equal(result->unit, UNIT_SECONDS);
}

double result_calls(const Result *result)
{
    return isnan(result->calls) ? 1 : result->calls;
}

double result_value(const Result *result)
{
    return stats_median(result_samples(result), result->sample_count);
}

double result_usable_value(const Result *result)
{
    bool is_usable = result->check != CHECK_FAILED && result->check != CHECK_SKIPPED;
    return is_usable ? result_value(result) : NAN;
}

guint result_measured_count(const Result *result)
{
    return result->dropped.count > 0 ? result->dropped.count : result->sample_count;
}

double result_deviation(const Result *result)
{
    return result->dropped.count > 0
               ? result->dropped.deviation
               : stats_deviation(result_samples(result), result->sample_count);
}

void result_drop_samples(Result *result)
{
    double median = result_value(result);
    double deviation = result_deviation(result);

    /* Values near the largest double have a spread that no document could state. */
    if (result->sample_count > 1 && isfinite(median) && isfinite(deviation)) {
        result->dropped = (DroppedSamples){result->sample_count, deviation};
        clear_samples(result);
        result_add_sample(result, median);
    }
}

Run *run_new(void)
{
    Run *run = g_atomic_rc_box_new0(Run);
    run->nodes = g_ptr_array_new_with_free_func(g_free);
    run->ancestry = g_ptr_array_new_with_free_func(g_free);
    run->device_index = DEVICE_INDEX_NONE;
    run->time_us = RUN_TIME_NONE;
    run->results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    return run;
}

Run *run_ref(Run *run)
{
    return g_atomic_rc_box_acquire(run);
}

static void run_clear(gpointer data)
{
    Run *run = data;
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        g_free(*run_text_slot(run, field));
    }
    g_ptr_array_unref(run->nodes);
    g_ptr_array_unref(run->ancestry);
    fields_clear(&run->env);
    g_ptr_array_unref(run->results);
}

void run_unref(Run *run)
{
    g_atomic_rc_box_release_full(run, run_clear);
}

GPtrArray *run_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_unref);
}

bool run_list_has_id(const GPtrArray *runs, int64_t id)
{
    for (guint i = 0; i < runs->len; i++) {
        if (((const Run *)runs->pdata[i])->id == id) {
            return true;
        }
    }
    return false;
}

Run *run_copy_header(const Run *run)
{
    Run *copy = run_new();
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        text_replace(run_text_slot(copy, field), run_text(run, field));
    }
    for (guint i = 0; i < run->nodes->len; i++) {
        g_ptr_array_add(copy->nodes, g_strdup(run->nodes->pdata[i]));
    }
    run_copy_code(copy, run);
    copy->device_index = run->device_index;
    copy->env = fields_copy(&run->env);
    copy->partial = run->partial;
    copy->time_us = run->time_us;
    copy->origin = run->origin;
    return copy;
}

void run_copy_code(Run *run, const Run *code)
{
    text_replace(&run->commit, code->commit);
    text_replace(&run->branch, code->branch);
    text_replace(&run->target_branch, code->target_branch);
    text_replace(&run->default_branch, code->default_branch);
    text_replace(&run->merge_base, code->merge_base);
    g_ptr_array_set_size(run->ancestry, 0);
    for (guint i = 0; i < code->ancestry->len; i++) {
        g_ptr_array_add(run->ancestry, g_strdup(code->ancestry->pdata[i]));
    }
    run->dirty = code->dirty;
    run->shallow = code->shallow;
}

Run *run_at_merge_base(const Run *run)
{
    Run *copy = run_copy_header(run);
    text_replace(&copy->commit, run->merge_base);
    copy->dirty = true;
    copy->id = run->id;
    copy->stream_id = run->stream_id;
    copy->order_us = run->order_us;
    return copy;
}

bool run_is_on(const Run *run, const GPtrArray *branches)
{
    return text_list_contains(branches, run->branch != NULL ? run->branch : "");
}

size_t run_count_unreached(const Run *run)
{
    size_t count = 0;
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        count += result->check == CHECK_SKIPPED && g_strcmp0(result->reason, SKIPPED_BY_STOP) == 0;
    }
    return count;
}

size_t run_count_checks(const Run *run, Check check)
{
    size_t count = 0;
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        count += result->check == check;
    }
    return count;
}

char *run_method(const Run *run)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *name = run_method_names; *name != NULL; name++) {
        const char *value = fields_text(&run->env, *name);
        if (value != NULL) {
            text_list_add(parts, "%s=%s", *name, value);
        }
    }
    return parts->len > 0 ? text_list_join(parts, " ") : NULL;
}

bool run_states_method(const Run *run)
{
    return !runs_share_a_method(run, &(Run){0});
}

bool runs_share_a_method(const Run *run, const Run *other)
{
    for (const char *const *name = run_method_names; *name != NULL; name++) {
        if (g_strcmp0(fields_text(&run->env, *name), fields_text(&other->env, *name)) != 0) {
            return false;
        }
    }
    return true;
}

const RunTextField *run_text_field_find(const char *name)
{
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        if (g_str_equal(field->name, name)) {
            return field;
        }
    }
    return NULL;
}

const char *run_text(const Run *run, const RunTextField *field)
{
    return G_STRUCT_MEMBER(char *, run, field->offset);
}

char **run_text_slot(Run *run, const RunTextField *field)
{
    return G_STRUCT_MEMBER_P(run, field->offset);
}
