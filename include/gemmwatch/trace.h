/* A PyTorch profiler trace, read as a stream. import_runs makes a run of it. */
#ifndef GEMMWATCH_TRACE_H
#define GEMMWATCH_TRACE_H

#include "gemmwatch/gzip.h"

enum {
    TRACE_START_BYTES = 65536 /* enough of a file to tell whether it is a trace */
};

/* The names in a trace's `env`. */
#define TRACE_ENV_STEPS "steps"
#define TRACE_ENV_RANK "rank"
#define TRACE_ENV_WORLD_SIZE "world_size"

/* The parameter that numbers, from 2, the results of a case with more calls than one can hold. */
#define TRACE_PARAM_PART "part"

typedef struct Trace Trace;

/* Whether a file that starts so is a trace, plain or gzipped. */
bool trace_is_start(const char *bytes, size_t size_bytes);

/*
 * Reads `start`, and then what `rest` gives, and keeps a few numbers for each event. With no `rest`
 * the file is all in `start`. A trace that is cut off is refused.
 */
Trace *trace_read(const char *start, size_t size_bytes, const ByteSource *rest, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* In the `env` of a trace that lacks the GPU's side of some launches: how many. */
#define TRACE_ENV_LOST_KERNELS "lost_kernels"

#endif
