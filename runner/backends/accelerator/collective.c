/* One rank's part in a collective: its buffers, in or out of place, and its clock. */
#include "../host.h"
#include "workload.h"

#include <stdlib.h>

enum {
    ALIGNMENT_BYTES = 512
};

struct CollectiveWork {
    const BackendProblem *problem;
    int rank;
    char *memory;
    char *staging; /* on the host */
    char *input;   /* where this rank's numbers start out */
    CollectiveCall call;
    CollectiveCall barrier;
};

static const char *const ops[] = {
    [ALL_REDUCE] = "all_reduce", [REDUCE_SCATTER] = "reduce_scatter", [REDUCE] = "reduce",
    [ALL_GATHER] = "all_gather", [BROADCAST] = "broadcast",           [ALLTOALL] = "alltoall",
    [SENDRECV] = "sendrecv",
};

static size_t whole_bytes(const BackendProblem *problem)
{
    return (size_t)larger(problem->send_count, problem->receive_count) * problem->dtype_bytes;
}

static bool describe_call(const BackendProblem *problem, CollectiveCall *call,
                          BackendMessage *message)
{
    size_t kind = 0;
    while (kind < COUNT_OF(ops) && !is(ops[kind], problem->op)) {
        kind++;
    }
    if (kind == COUNT_OF(ops)) {
        return backend_fail(message, "the %s backend has no %s", vendor_name, problem->op);
    }
    size_t count = (size_t)(smaller(problem->send_count, problem->receive_count) /
                            (kind == ALLTOALL ? problem->ranks : 1));
    *call = (CollectiveCall){.kind = (CollectiveKind)kind,
                             .root = problem->root,
                             .count = count,
                             .piece_bytes = count * problem->dtype_bytes};

    /* What is only moved can be moved as bytes. */
    bool is_opaque = !collective_reduces(call->kind) && problem->dtype_bytes == 1;
    return comm_encode(call, is_opaque ? "int8" : problem->dtype, problem->redop, message);
}

bool collective_supports(const BackendProblem *problem, BackendMessage *message)
{
    return describe_call(problem, &(CollectiveCall){0}, message) &&
           workload_fits(2 * (double)whole_bytes(problem), message) &&
           host_has_memory((double)whole_bytes(problem), message);
}

/* The libraries cannot exchange a buffer with itself. Like MPI's, these go by way of a copy. */
static bool goes_through_copy(const CollectiveWork *work)
{
    return work->problem->in_place && (work->call.kind == ALLTOALL || work->call.kind == SENDRECV);
}

static void place_buffers(CollectiveWork *work, size_t buffer_bytes)
{
    CollectiveCall *call = &work->call;
    work->barrier.send = work->barrier.receive = work->memory + 2 * buffer_bytes;
    call->receive = work->memory;
    call->send = work->memory + buffer_bytes;
    if (work->problem->in_place && !goes_through_copy(work)) {
        char *own_piece = work->memory + (size_t)work->rank * call->piece_bytes;
        call->send = call->kind == ALL_GATHER ? own_piece : work->memory;
        call->receive = call->kind == REDUCE_SCATTER ? own_piece : work->memory;
    }
    work->input = goes_through_copy(work) ? call->receive : call->send;
}

static bool reset_buffers(const CollectiveWork *work, BackendMessage *message)
{
    const BackendProblem *problem = work->problem;
    size_t send_bytes = (size_t)problem->send_count * problem->dtype_bytes;
    problem->fill(problem, BACKEND_SEND, (size_t)work->rank, work->staging);
    return send_bytes == 0 ||
           (device_set(work->memory, 0xFF, whole_bytes(problem), message) &&
            device_copy(work->input, work->staging, send_bytes, COPY_TO_DEVICE, message));
}

static bool set_up(CollectiveWork *work, BackendMessage *message)
{
    const BackendProblem *problem = work->problem;
    work->barrier = (CollectiveCall){.kind = ALL_REDUCE, .count = 1, .piece_bytes = sizeof(float)};
    if (!describe_call(problem, &work->call, message) ||
        !comm_encode(&work->barrier, "fp32", "sum", message)) {
        return false;
    }
    work->staging = host_allocate(whole_bytes(problem));
    if (work->staging == NULL) {
        return backend_fail(message, "out of host memory");
    }
    size_t buffer_bytes = round_up(whole_bytes(problem), ALIGNMENT_BYTES);
    work->memory = device_allocate(2 * buffer_bytes + ALIGNMENT_BYTES, message);
    if (work->memory == NULL) {
        return false;
    }
    place_buffers(work, buffer_bytes);
    if (goes_through_copy(work)) {
        problem->set_tag(problem, "operands", "copied first, timed");
    }
    return device_set(work->barrier.send, 0, sizeof(float), message) &&
           reset_buffers(work, message);
}

CollectiveWork *collective_prepare(const BackendProblem *problem, int rank, BackendMessage *message)
{
    CollectiveWork *work = allocate_zeroed(1, sizeof *work);
    work->problem = problem;
    work->rank = rank;
    if (!set_up(work, message)) {
        collective_release(work);
        return NULL;
    }
    return work;
}

static bool launch(const CollectiveWork *work, BackendMessage *message)
{
    size_t size_bytes = whole_bytes(work->problem);
    return (!goes_through_copy(work) || size_bytes == 0 ||
            device_copy(work->call.send, work->input, size_bytes, COPY_ON_DEVICE, message)) &&
           comm_launch(&work->call, message);
}

/* The devices meet before their clocks start, so none is charged for another's late host. */
bool collective_run(const CollectiveWork *work, int64_t iterations, double *elapsed_s,
                    BackendMessage *message)
{
    bool is_queued = comm_launch(&work->barrier, message) && device_mark_start(message);
    for (int64_t i = 0; is_queued && i < iterations; i++) {
        is_queued = launch(work, message);
    }
    return is_queued && device_mark_stop(message) && comm_wait(message) &&
           device_elapsed(elapsed_s, message);
}

/* In place, the timed calls have fed on their own output, so this makes one more from the start. */
bool collective_verify(const CollectiveWork *work, BackendMessage *message)
{
    const BackendProblem *problem = work->problem;
    size_t size_bytes = (size_t)problem->receive_count * problem->dtype_bytes;
    return reset_buffers(work, message) && launch(work, message) && comm_wait(message) &&
           (size_bytes == 0 ||
            device_copy(work->staging, work->call.receive, size_bytes, COPY_TO_HOST, message)) &&
           problem->check(problem, (size_t)work->rank, work->staging, message);
}

void collective_release(CollectiveWork *work)
{
    device_free(work->memory);
    free(work->staging);
    free(work);
}
