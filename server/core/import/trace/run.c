/* The PyTorch profiler's traces: a run with a result for each case, and a sample for each call. */
#include "events.h"
#include "import/adapter.h"

#include <math.h>
#include <string.h>

#define NS_PER_S 1e9
#define NS_PER_MS 1e6

/* A time must be above zero. A call that took none by the trace's clock gets the least there is. */
#define CALL_MIN_NS 1.0

/* 2015 to 2100. Outside these, the trace counts from something else, such as a boot. */
#define EPOCH_MIN_S 1.42e9
#define EPOCH_MAX_S 4.1e9

/* The share of the GPU's time above which it is worth saying how to record a better trace. */
#define WORTH_SAYING 0.01

enum {
    STEPS_MAX = 1000000000
};

/* All the calls of one case. */
typedef struct {
    const Case *subject;
    char *label;
    GArray *times_s;
    double time_ns;
    const Work *longest; /* NULL unless it is a GEMM, an attention or a collective */
} Tally;

static void tally_free(void *data)
{
    Tally *tally = data;
    g_free(tally->label);
    g_array_unref(tally->times_s);
    g_free(tally);
}

static Tally *tally_for(const Signature *signature, GHashTable *by_case, GPtrArray *tallies)
{
    g_autofree char *key = case_key(&signature->subject);
    Tally *tally = g_hash_table_lookup(by_case, key);
    if (tally == NULL) {
        tally = g_new(Tally, 1);
        *tally = (Tally){.subject = &signature->subject,
                         .times_s = g_array_new(FALSE, FALSE, sizeof(double))};
        g_hash_table_insert(by_case, g_steal_pointer(&key), tally);
        g_ptr_array_add(tallies, tally);
    }
    if (signature->stated > STATES_NAME && !signature->is_collective) {
        label_merge(&tally->label, signature->name);
    }
    return tally;
}

static int compare_tallies(const void *left, const void *right)
{
    double left_ns = (*(Tally *const *)left)->time_ns;
    double right_ns = (*(Tally *const *)right)->time_ns;
    return (left_ns < right_ns) - (left_ns > right_ns);
}

/* The case that takes most time comes first. */
static GPtrArray *tally_calls(const GArray *calls)
{
    GPtrArray *tallies = g_ptr_array_new_with_free_func(tally_free);
    g_autoptr(GHashTable) by_case = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_signature = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        Tally *tally = g_hash_table_lookup(by_signature, call->signature);
        if (tally == NULL) {
            tally = tally_for(call->signature, by_case, tallies);
            g_hash_table_insert(by_signature, call->signature, tally);
        }
        double time_s = MAX(call->time_ns, CALL_MIN_NS) / NS_PER_S;
        g_array_append_val(tally->times_s, time_s);
        tally->time_ns += call->time_ns;
        if (call->signature->stated > STATES_NAME &&
            (tally->longest == NULL || call->longest->duration_ns > tally->longest->duration_ns)) {
            tally->longest = call->longest;
        }
    }
    g_ptr_array_sort(tallies, compare_tallies);
    return tallies;
}

static void add_results(Import *import, Run *run, const Tally *tally, double step_count)
{
    for (guint first = 0, part = 1; first < tally->times_s->len; first += RESULT_SAMPLES_MAX) {
        Result *result = import_add_result(run, case_copy(tally->subject));
        guint count = MIN(tally->times_s->len - first, RESULT_SAMPLES_MAX);
        result_add_samples(result, &g_array_index(tally->times_s, double, first), count);
        result->calls = count / step_count;
        result->label = g_strdup(tally->label);
        if (tally->longest != NULL) {
            g_autofree char *kernel = signature_title(tally->longest->signature, NAME_MAX_BYTES);
            fields_set_text(&result->tags, "kernel", kernel);
        }
        if (first > 0) {
            fields_set_number(&result->subject.params, TRACE_PARAM_PART, ++part);
            text_list_add_once(import->warnings,
                               "a case with more than %d calls goes on in further results, with "
                               "part=2 and so on; record fewer steps to keep it in one",
                               RESULT_SAMPLES_MAX);
        }
    }
}

/* ROCm numbers a kernel's device in its own way, which matters only if the devices differ. */
static const char *device_name(const Trace *trace, const Calls *found)
{
    const Fields *names = &trace->device_names;
    for (size_t i = 1; i < names->count; i++) {
        if (!g_str_equal(names->items[i]->text, names->items[0]->text)) {
            char id[NUMBER_TEXT_BYTES];
            bool is_sure = !found->has_several_devices &&
                           fields_find(&trace->facts, "hip_runtime_version") == NULL;
            return is_sure ? fields_text(names, text_from_number((double)found->device, id)) : NULL;
        }
    }
    return names->count > 0 ? names->items[0]->text : NULL;
}

static bool has_lost_kernels(const Calls *found)
{
    return found->lost_count > WORTH_SAYING * found->kernel_launch_count;
}

static Run *header_of(const Trace *trace, const Calls *found, int64_t step_count)
{
    Run *header = import_header("pytorch");
    const char *device = device_name(trace, found);
    header->device = device != NULL && device[0] != '\0' ? g_strdup(device) : NULL;
    header->env = fields_copy(&trace->facts);
    fields_remove(&header->env, "pg_count");
    fields_set_number(&header->env, TRACE_ENV_STEPS, (double)step_count);
    fields_set_text(&header->env, "timer", "profiler");
    if (has_lost_kernels(found)) {
        fields_set_number(&header->env, TRACE_ENV_LOST_KERNELS, found->lost_count);
    }
    double start_s = ((double)trace->base_ns + (double)found->first_ns) / NS_PER_S;
    if (start_s > EPOCH_MIN_S && start_s < EPOCH_MAX_S) {
        header->time_us = (int64_t)start_s * G_USEC_PER_SEC;
    }
    return header;
}

static void advise_on_shapes(Import *import, const Calls *found)
{
    double shapeless_ns = 0;
    bool has_operators = false;
    bool has_shapes = false;
    for (guint i = 0; i < found->calls->len; i++) {
        const Call *call = &g_array_index(found->calls, Call, i);
        shapeless_ns += call->signature->has_shapes ? 0 : call->time_ns;
        has_operators |= !call->signature->is_kernel;
        has_shapes |= call->signature->has_shapes && !call->signature->is_collective;
    }
    if (found->replayed_ns > WORTH_SAYING * found->total_ns) {
        text_list_add(import->warnings,
                      "%.0f%% of the GPU's time is in replayed graphs, whose kernels have names "
                      "but no shapes; for shapes, record with graphs off (vLLM: --enforce-eager; "
                      "SGLang: --disable-cuda-graph)",
                      100 * found->replayed_ns / found->total_ns);
    }
    if (!has_shapes && shapeless_ns - found->replayed_ns > WORTH_SAYING * found->total_ns) {
        text_list_add(import->warnings,
                      "this trace has no %s, so its GEMMs and attention are not cases; record with "
                      "%srecord_shapes=True",
                      has_operators ? "shapes" : "operators",
                      has_operators ? "" : "ProfilerActivity.CPU too, and ");
    }
}

static void advise(Import *import, const Calls *found, const Run *run)
{
    advise_on_shapes(import, found);
    if (found->earlier_ns > WORTH_SAYING * found->total_ns) {
        text_list_add(
            import->warnings,
            "%.3g ms of GPU work was launched before the recording began, and is left out",
            found->earlier_ns / NS_PER_MS);
    }
    if (has_lost_kernels(found)) {
        text_list_add(import->warnings,
                      "%u of the %u kernels that were launched are not in this trace, so its step "
                      "is too short; record fewer steps, and synchronize before the last one ends",
                      found->lost_count, found->kernel_launch_count);
    }
    if (found->has_several_devices) {
        text_list_add(import->warnings, "this trace is of several GPUs, whose times are added up");
    }
    if (run->device == NULL && import_setting(import, "device") == NULL) {
        g_autofree char *option = import_option(import->options, "device", "NAME");
        text_list_add(import->warnings, "this trace does not name its GPU; give %s", option);
    }
}

static bool count_steps(Import *import, const Calls *found, int64_t *step_count, GError **error)
{
    const char *given = import_setting(import, "env." TRACE_ENV_STEPS);
    g_autofree char *option = import_option(import->options, "env." TRACE_ENV_STEPS, "N");
    *step_count = MAX(found->step_count, 1);
    if (given == NULL && found->step_count == 0) {
        text_list_add(import->warnings,
                      "this trace marks no steps, so it counts as one; if it holds more, give %s",
                      option);
    }
    return given == NULL || text_to_integer(given, 1, STEPS_MAX, step_count) ||
           error_invalid(error, "%s: the steps must be a whole number, 1 or more", option);
}

static bool add_run(Trace *trace, Import *import, GError **error)
{
    Calls found = trace_find_calls(trace);
    g_autoptr(GArray) calls = found.calls;
    if (calls->len == 0) {
        return error_invalid(error,
                             "%s; record with activities=[ProfilerActivity.CPU, "
                             "ProfilerActivity.CUDA], on ROCm too",
                             trace->work->len == 0
                                 ? "it has no work on a CUDA or ROCm GPU"
                                 : "none of its GPU work was launched while it recorded");
    }
    int64_t step_count = 1;
    if (!count_steps(import, &found, &step_count, error)) {
        return false;
    }
    g_autoptr(Run) header = header_of(trace, &found, step_count);
    Run *run = import_run_like(import, header);
    g_autoptr(GPtrArray) tallies = tally_calls(calls);
    for (guint i = 0; i < tallies->len; i++) {
        add_results(import, run, tallies->pdata[i], (double)step_count);
    }
    advise(import, &found, run);
    return true;
}

/* For a trace that trace_is_start cannot tell, such as one printed into a CI job's log. */
static bool has_events(const char *text)
{
    return text[strspn(text, " \t\n")] == '{' && strstr(text, "\"traceevents\":") != NULL;
}

static bool parse(const char *text, Import *import, GError **error)
{
    if (import->options->trace != NULL) {
        return add_run(import->options->trace, import, error);
    }
    g_autoptr(Trace) trace = trace_read(text, strlen(text), NULL, error);
    return trace != NULL && add_run(trace, import, error);
}

const Adapter pytorch_trace_adapter = {
    .name = "pytorch-trace",
    .detect = has_events,
    .parse = parse,
};
