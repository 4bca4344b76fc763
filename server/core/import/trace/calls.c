/* Which call each piece of GPU work belongs to. */
#include "events.h"

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

enum {
    /* Real operators nest a few deep. Past this, looking at every ancestor would be quadratic. */
    ANCESTORS_MAX = 64
};

typedef struct {
    Trace *trace;
    Span *spans;
    bool *holds_known;   /* for each span: it is a GEMM, attention or collective, or encloses one */
    guint *call_numbers; /* for each span: its call's position from 1, or 0 */
    bool *has_launched;  /* for each step */
    Calls found;
} Finder;

/* An operator comes before those that it encloses. Of two alike, the outer has the lower id. */
static int compare_spans(const void *left_span, const void *right_span)
{
    const Span *left = left_span;
    const Span *right = right_span;
    int order = ORDER(left->thread, right->thread);
    order = order != 0 ? order : ORDER(left->start_ns, right->start_ns);
    order = order != 0 ? order : ORDER(right->end_ns, left->end_ns);
    return order != 0 ? order : ORDER(left->external_id, right->external_id);
}

static int compare_by_thread(const void *left_launch, const void *right_launch)
{
    const Launch *left = left_launch;
    const Launch *right = right_launch;
    int order = ORDER(left->thread, right->thread);
    return order != 0 ? order : ORDER(left->middle_ns, right->middle_ns);
}

static int compare_by_correlation(const void *left_launch, const void *right_launch)
{
    const Launch *left = left_launch;
    const Launch *right = right_launch;
    int order = ORDER(left->correlation, right->correlation);
    return order != 0 ? order : ORDER(left->middle_ns, right->middle_ns);
}

static int compare_work(const void *left_work, const void *right_work)
{
    const Work *left = left_work;
    const Work *right = right_work;
    int order = ORDER(left->end_ns, right->end_ns);
    return order != 0 ? order : ORDER(left->correlation, right->correlation);
}

static int compare_steps(const void *left, const void *right)
{
    return ORDER(((const Step *)left)->start_ns, ((const Step *)right)->start_ns);
}

/* How many of a sorted array's items are not above `key`. */
static guint count_up_to(GArray *items, const void *key, GCompareFunc compare)
{
    size_t item_bytes = g_array_get_element_size(items);
    guint low = 0;
    for (guint high = items->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare(items->data + middle * item_bytes, key) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The innermost of `open` and its ancestors that has not ended by then. */
static guint still_open(const Span *spans, guint open, guint thread, int64_t time_ns)
{
    while (open != SPAN_NONE && (spans[open].thread != thread || spans[open].end_ns <= time_ns)) {
        open = spans[open].parent;
    }
    return open;
}

static void nest_spans(Finder *finder)
{
    Span *spans = finder->spans;
    guint count = finder->trace->spans->len;
    for (guint i = 1; i < count; i++) {
        int64_t middle_ns = spans[i].start_ns + (spans[i].end_ns - spans[i].start_ns) / 2;
        spans[i].parent = still_open(spans, i - 1, spans[i].thread, middle_ns);
    }
    for (guint i = count; i-- > 0;) {
        finder->holds_known[i] |= spans[i].signature->is_known;
        if (spans[i].parent != SPAN_NONE) {
            finder->holds_known[spans[i].parent] |= finder->holds_known[i];
        }
    }
}

/* Older profilers number a thread in one way for operators and in another for launches. */
static void place_by_external_id(Finder *finder, GPtrArray *strays)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; strays->len > 0 && i < finder->trace->spans->len; i++) {
        g_hash_table_insert(by_id, &finder->spans[i].external_id, &finder->spans[i]);
    }
    for (guint i = 0; i < strays->len; i++) {
        Launch *launch = strays->pdata[i];
        const Span *span = g_hash_table_lookup(by_id, &launch->external_id);
        if (span != NULL && span->start_ns <= launch->middle_ns &&
            launch->middle_ns < span->end_ns) {
            launch->span = (guint)(span - finder->spans);
        }
    }
}

static void place_launches(Finder *finder)
{
    Trace *trace = finder->trace;
    const Span *spans = finder->spans;
    g_array_sort(trace->launches, compare_by_thread);
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    guint next = 0;
    guint open = SPAN_NONE;
    for (guint i = 0; i < trace->launches->len; i++) {
        Launch *launch = &g_array_index(trace->launches, Launch, i);
        Span last = {.thread = launch->thread, .start_ns = launch->middle_ns, .end_ns = TRACE_NONE};
        while (next < trace->spans->len && compare_spans(&spans[next], &last) < 0) {
            open = next++;
        }
        launch->span = open = still_open(spans, open, launch->thread, launch->middle_ns);
        if (open == SPAN_NONE && launch->external_id > 0) {
            g_ptr_array_add(strays, launch);
        }
    }
    place_by_external_id(finder, strays);
    g_array_sort(trace->launches, compare_by_correlation);
}

/* Traces that were joined can repeat a correlation. It then means the latest such launch. */
static const Launch *launch_of(const Trace *trace, const Work *work)
{
    Launch key = {.correlation = work->correlation, .middle_ns = work->end_ns};
    guint after = count_up_to(trace->launches, &key, compare_by_correlation);
    for (guint i = after > 0 ? after - 1 : 0; i <= after && i < trace->launches->len; i++) {
        const Launch *launch = &g_array_index(trace->launches, Launch, i);
        if (launch->correlation == work->correlation) {
            return launch;
        }
    }
    return NULL;
}

/*
 * Of the GEMMs, attentions and collectives round a launch, the outermost that states the most. A
 * collective leaves out the copies that PyTorch makes for it, as nccl-tests would.
 */
static guint known_owner(const Finder *finder, guint innermost)
{
    const Span *spans = finder->spans;
    bool is_copy = operator_is_aten(spans[innermost].signature);
    guint owner = SPAN_NONE;
    Stated most = STATES_NAME;
    guint at = innermost;
    for (int i = 0; at != SPAN_NONE && i < ANCESTORS_MAX; i++, at = spans[at].parent) {
        Signature *signature = spans[at].signature;
        if (!signature->is_known) {
            continue;
        }
        signature_resolve(signature, finder->trace);
        if (signature->stated >= most && !(signature->is_collective && is_copy)) {
            most = signature->stated;
            owner = at;
        }
    }
    return owner;
}

/* The operator that the model called, such as conv2d, is the same for every vendor's library. */
static guint other_owner(const Finder *finder, guint at)
{
    const Span *spans = finder->spans;
    for (int i = 0; i < ANCESTORS_MAX && spans[at].parent != SPAN_NONE; i++) {
        guint parent = spans[at].parent;
        if (!operator_is_aten(spans[parent].signature) || finder->holds_known[parent]) {
            break;
        }
        at = parent;
    }
    return operator_is_region(spans[at].signature) ? SPAN_NONE : at;
}

/* SPAN_NONE where the kernel itself says more than any operator does. */
static guint owner_of(const Finder *finder, const Launch *launch, const Work *work)
{
    signature_resolve(work->signature, finder->trace);
    if (launch->is_graph || launch->span == SPAN_NONE) {
        return SPAN_NONE;
    }
    guint owner = known_owner(finder, launch->span);
    Stated stated = owner != SPAN_NONE ? finder->spans[owner].signature->stated : STATES_NOTHING;
    if (work->signature->stated > stated) {
        return SPAN_NONE;
    }
    return owner != SPAN_NONE ? owner : other_owner(finder, launch->span);
}

static void add_to_call(Finder *finder, guint owner, const Work *work)
{
    GArray *calls = finder->found.calls;
    guint number = owner != SPAN_NONE ? finder->call_numbers[owner] : 0;
    if (number == 0) {
        Call call = {.signature = work->signature, .longest = work};
        number = calls->len + 1;
        if (owner != SPAN_NONE) {
            call.signature = finder->spans[owner].signature;
            signature_resolve(call.signature, finder->trace);
            finder->call_numbers[owner] = number;
        }
        g_array_append_val(calls, call);
    }
    Call *call = &g_array_index(calls, Call, number - 1);
    call->time_ns += (double)work->duration_ns;
    call->longest = work->duration_ns > call->longest->duration_ns ? work : call->longest;
}

/* The profiler marks a step that it stops in, too, though nothing runs in that one. */
static void count_step(Finder *finder, const Launch *launch)
{
    GArray *steps = finder->trace->steps;
    guint after = count_up_to(steps, &(Step){.start_ns = launch->middle_ns}, compare_steps);
    if (after > 0 && launch->middle_ns <= g_array_index(steps, Step, after - 1).end_ns) {
        finder->found.step_count += !finder->has_launched[after - 1];
        finder->has_launched[after - 1] = true;
    }
}

static void add_work(Finder *finder, const Work *work)
{
    Calls *found = &finder->found;
    const Launch *launch = launch_of(finder->trace, work);
    if (launch == NULL) {
        found->earlier_ns += (double)work->duration_ns;
        return;
    }
    if (found->calls->len == 0) {
        found->first_ns = launch->middle_ns;
        found->device = work->device;
    }
    found->has_several_devices |= work->device != found->device;
    found->total_ns += (double)work->duration_ns;
    found->replayed_ns += launch->is_graph ? (double)work->duration_ns : 0;
    count_step(finder, launch);
    add_to_call(finder, owner_of(finder, launch, work), work);
}

/* A profiler that stops early, as when its buffers are full, still writes a whole file. */
static void count_lost(const Trace *trace, Calls *found)
{
    g_autoptr(GHashTable) ran = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < trace->work->len; i++) {
        g_hash_table_add(ran, &g_array_index(trace->work, Work, i).correlation);
    }
    for (guint i = 0; !trace->captures_graph && i < trace->launches->len; i++) {
        const Launch *launch = &g_array_index(trace->launches, Launch, i);
        found->kernel_launch_count += launch->is_kernel;
        found->lost_count += launch->is_kernel && !g_hash_table_contains(ran, &launch->correlation);
    }
}

Calls trace_find_calls(Trace *trace)
{
    g_array_sort(trace->spans, compare_spans);
    g_array_sort(trace->work, compare_work);
    g_array_sort(trace->steps, compare_steps);
    g_autofree bool *holds_known = g_new0(bool, trace->spans->len);
    g_autofree guint *call_numbers = g_new0(guint, trace->spans->len);
    g_autofree bool *has_launched = g_new0(bool, trace->steps->len);
    Finder finder = {.trace = trace,
                     .spans = (Span *)(void *)trace->spans->data,
                     .holds_known = holds_known,
                     .call_numbers = call_numbers,
                     .has_launched = has_launched,
                     .found.calls = g_array_new(FALSE, FALSE, sizeof(Call))};
    nest_spans(&finder);
    place_launches(&finder);
    for (guint i = 0; i < trace->work->len; i++) {
        add_work(&finder, &g_array_index(trace->work, Work, i));
    }
    count_lost(trace, &finder.found);
    return finder.found;
}
