/*
 * What is kept of a trace. parse.c reads its JSON, events.c keeps the events that matter, calls.c
 * finds the call that launched each piece of GPU work, and run.c makes results of the calls.
 */
#ifndef CORE_IMPORT_TRACE_EVENTS_H
#define CORE_IMPORT_TRACE_EVENTS_H

#include "gemmwatch/case.h"
#include "gemmwatch/trace.h"

#define TRACE_NONE INT64_MIN
#define SPAN_NONE G_MAXUINT

/* The members of an event's `args` that say what was computed. */
typedef enum {
    ARG_DIMS,
    ARG_TYPES,
    ARG_STRIDES,
    ARG_VALUES,
    ARG_COLLECTIVE,
    ARG_IN_COUNT,
    ARG_OUT_COUNT,
    ARG_GROUP_SIZE,
    ARG_DTYPE,
    ARG_COUNT
} Arg;

/* One event as the parser found it. A number that it lacks is TRACE_NONE, and a text is empty. */
typedef struct {
    GString *phase;
    GString *category;
    GString *name;
    GString *process;
    GString *thread;
    int64_t start_ns;
    int64_t duration_ns;
    int64_t correlation;
    int64_t external_id;
    int64_t device;
    GString *args[ARG_COUNT]; /* JSON */
} Event;

/* How much of a GEMM, an attention or a collective an event states. */
typedef enum {
    STATES_NOTHING, /* it is some other operator */
    STATES_NAME,
    STATES_SOME,
    STATES_ALL,
} Stated;

/* An operator or a kernel with its arguments, shared by all the events that have the same. */
typedef struct {
    char *name;
    const char *args; /* a JSON list, in the order of Arg */
    bool is_kernel;
    bool is_known; /* by its name, as a GEMM, an attention or a collective */

    /* signature_resolve fills these. */
    Case subject;
    Stated stated;
    bool is_collective;
    bool has_shapes;
} Signature;

/* An operator's time on a host thread. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    int64_t external_id;
    Signature *signature;
    guint thread;
    guint parent; /* a position in `spans`, or SPAN_NONE */
} Span;

/* A call of the GPU's runtime or driver. */
typedef struct {
    int64_t middle_ns; /* its ends may coincide with its neighbours' in a trace of microseconds */
    int64_t correlation;
    int64_t external_id;
    guint thread;
    guint span; /* the innermost that encloses it, or SPAN_NONE */
    bool is_graph;
    bool is_kernel;
} Launch;

/* A kernel, a copy or a memset on the GPU. */
typedef struct {
    int64_t end_ns;
    int64_t duration_ns;
    int64_t correlation;
    int64_t device;
    Signature *signature;
} Work;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} Step;

struct Trace {
    GArray *spans;
    GArray *launches;
    GArray *work;
    GArray *steps;
    GHashTable *signatures;
    GHashTable *threads;
    GString *key;        /* scratch space for looking in those two */
    bool captures_graph; /* a launch that is captured runs nothing */

    /* The only other things kept: a trace's header may name its user and job. */
    Fields facts;        /* numbers, such as "rank" */
    Fields device_names; /* by each device's id */
    int64_t base_ns;     /* which the events' times count from */
};

/* events.c */
Trace *trace_new(void);
void trace_add_event(Trace *trace, const Event *event);

/* operators.c */
bool operator_is_known(const char *name);
bool operator_is_aten(const Signature *signature);

/* Whether it only marks a stretch of the program, and so says less than its kernels' names. */
bool operator_is_region(const Signature *signature);
void signature_resolve(Signature *signature, const Trace *trace);

/* Its name, fit to print and to store. */
char *signature_title(const Signature *signature, size_t max_bytes);

/* calls.c */
typedef struct {
    Signature *signature;
    double time_ns;
    const Work *longest;
} Call;

typedef struct {
    GArray *calls;    /* Call, with their signatures resolved */
    guint step_count; /* of the marked steps that launched anything */
    int64_t first_ns;
    int64_t device; /* of the first call */
    bool has_several_devices;
    double total_ns;
    double replayed_ns; /* of the total, launched by a graph */
    double earlier_ns;  /* not in the total, since its launch is not in the trace */
    guint kernel_launch_count;
    guint lost_count; /* of those, whose kernel is not in the trace */
} Calls;

/* It sorts the trace's events. The caller frees `calls`. */
Calls trace_find_calls(Trace *trace);

#endif
