/* Keeps the events of a trace that say what ran on the GPU and why. */
#include "events.h"

#include <string.h>

/* An event that claims to last longer is damaged, and its end could overflow. */
#define DURATION_MAX_NS ((int64_t)24 * 3600 * 1000000000)

typedef enum {
    KIND_OTHER,
    KIND_OPERATOR,
    KIND_ANNOTATION,
    KIND_LAUNCH,
    KIND_WORK,
} Kind;

/* ROCm's traces use CUDA's names. Those with capitals are from before PyTorch 1.13. */
static const struct {
    const char *name;
    Kind kind;
} categories[] = {
    {"python_function", KIND_OTHER}, {"cpu_op", KIND_OPERATOR},
    {"cuda_runtime", KIND_LAUNCH},   {"kernel", KIND_WORK},
    {"cuda_driver", KIND_LAUNCH},    {"gpu_memcpy", KIND_WORK},
    {"gpu_memset", KIND_WORK},       {"user_annotation", KIND_ANNOTATION},
    {"Operator", KIND_OPERATOR},     {"Runtime", KIND_LAUNCH},
    {"Memcpy", KIND_WORK},           {"Memset", KIND_WORK},
};

static Kind kind_of(const Event *event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
        if (g_ascii_strcasecmp(event->category->str, categories[i].name) == 0) {
            return categories[i].kind;
        }
    }
    return KIND_OTHER;
}

static void signature_free(void *data)
{
    Signature *signature = data;
    g_free(signature->name);
    case_clear(&signature->subject);
    g_free(signature);
}

Trace *trace_new(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){
        .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
        .launches = g_array_new(FALSE, FALSE, sizeof(Launch)),
        .work = g_array_new(FALSE, FALSE, sizeof(Work)),
        .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
        .signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, signature_free),
        .threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .key = g_string_new(NULL),
    };
    return trace;
}

void trace_free(Trace *trace)
{
    g_array_unref(trace->spans);
    g_array_unref(trace->launches);
    g_array_unref(trace->work);
    g_array_unref(trace->steps);
    g_hash_table_unref(trace->signatures);
    g_hash_table_unref(trace->threads);
    g_string_free(trace->key, TRUE);
    fields_clear(&trace->facts);
    fields_clear(&trace->device_names);
    g_free(trace);
}

static guint thread_of(Trace *trace, const Event *event)
{
    GString *key = g_string_assign(trace->key, event->process->str);
    g_string_append(g_string_append_c(key, '/'), event->thread->str);
    guint *thread = g_hash_table_lookup(trace->threads, key->str);
    if (thread == NULL) {
        thread = g_new(guint, 1);
        *thread = g_hash_table_size(trace->threads);
        g_hash_table_insert(trace->threads, g_strdup(key->str), thread);
    }
    return *thread;
}

/* Other operators' strides and scalars are not used, and would make nearly every event unique. */
static Signature *signature_of(Trace *trace, const Event *event, bool is_kernel)
{
    bool is_known = !is_kernel && operator_is_known(event->name->str);
    GString *key =
        g_string_append(g_string_assign(trace->key, is_kernel ? "k" : "o"), event->name->str);
    size_t args_offset = key->len;
    for (Arg arg = 0; arg < ARG_COUNT; arg++) {
        bool is_kept =
            event->args[arg]->len > 0 && (is_known || (arg != ARG_STRIDES && arg != ARG_VALUES));
        g_string_append_c(key, arg == 0 ? '[' : ',');
        if (is_kept) {
            g_string_append_len(key, event->args[arg]->str, (gssize)event->args[arg]->len);
        } else {
            g_string_append_c(key, '0');
        }
    }
    g_string_append_c(key, ']');

    Signature *signature = g_hash_table_lookup(trace->signatures, key->str);
    if (signature == NULL) {
        char *kept = g_strdup(key->str);
        signature = g_new(Signature, 1);
        *signature = (Signature){.name = g_utf8_make_valid(event->name->str, -1),
                                 .args = kept + args_offset,
                                 .is_kernel = is_kernel,
                                 .is_known = is_known};
        g_hash_table_insert(trace->signatures, kept, signature);
    }
    return signature;
}

/* Of annotations only PyTorch's own are kept, since a user's may say anything. */
static void add_host_event(Trace *trace, const Event *event, Kind kind, int64_t end_ns)
{
    if (g_str_has_prefix(event->name->str, "ProfilerStep#")) {
        Step step = {event->start_ns, end_ns};
        g_array_append_val(trace->steps, step);
    } else if (kind == KIND_OPERATOR || operator_is_known(event->name->str)) {
        Span span = {.start_ns = event->start_ns,
                     .end_ns = end_ns,
                     .external_id = event->external_id,
                     .signature = signature_of(trace, event, false),
                     .thread = thread_of(trace, event),
                     .parent = SPAN_NONE};
        g_array_append_val(trace->spans, span);
    }
}

void trace_add_event(Trace *trace, const Event *event)
{
    Kind kind = g_str_equal(event->phase->str, "X") ? kind_of(event) : KIND_OTHER;
    if (kind == KIND_OTHER || (kind != KIND_WORK && event->start_ns == TRACE_NONE)) {
        return;
    }
    int64_t duration_ns = CLAMP(event->duration_ns, 0, DURATION_MAX_NS);
    if (kind == KIND_WORK) {
        Work work = {.end_ns = event->start_ns + duration_ns,
                     .duration_ns = duration_ns,
                     .correlation = event->correlation,
                     .device = event->device,
                     .signature = signature_of(trace, event, true)};
        g_array_append_val(trace->work, work);
    } else if (kind != KIND_LAUNCH) {
        add_host_event(trace, event, kind, event->start_ns + duration_ns);
    } else if (event->correlation != TRACE_NONE) {
        Launch launch = {.middle_ns = event->start_ns + duration_ns / 2,
                         .correlation = event->correlation,
                         .external_id = event->external_id,
                         .thread = thread_of(trace, event),
                         .span = SPAN_NONE,
                         .is_graph = strstr(event->name->str, "GraphLaunch") != NULL,
                         .is_kernel = strstr(event->name->str, "LaunchKernel") != NULL};
        trace->captures_graph |= strstr(event->name->str, "BeginCapture") != NULL;
        g_array_append_val(trace->launches, launch);
    }
}
