/* Collectives, on NCCL or RCCL. */
#include "gpu.h"

#include <sched.h>

enum {
    CCL_CONSTANTS(CONSTANT_ENUMERATOR)
};

CclFunctions ccl;

static void *communicator;
static int own_rank;
static int rank_count;

/* Work that waits for a lost peer never ends by itself, and freeing memory would wait for it. */
void comm_close(void)
{
    if (communicator != NULL) {
        ccl.abort(communicator);
        communicator = NULL;
    }
}

static bool ccl_ok(int status, const char *action, BackendMessage *message)
{
    if (status != 0) {
        const char *detail = ccl.last_error(NULL);
        backend_say(message, "%s could not %s: %s%s%s", vendor.ccl_name, action,
                    ccl.error_text(status), detail[0] != '\0' ? ": " : "", detail);
        comm_close();
    }
    return status == 0;
}

bool comm_open(BackendSession *session, BackendMessage *message)
{
    if (communicator != NULL) {
        return true;
    }
    own_rank = session->rank;
    rank_count = session->rank_count;
    CclId id = {0};
    if (!library_load(vendor.ccl, message) ||
        (own_rank == 0 && !ccl_ok(ccl.new_id(&id), "start", message))) {
        return false;
    }
    session_broadcast(session, &id, sizeof id);
    return ccl_ok(ccl.join(&communicator, rank_count, id, own_rank), "connect the ranks", message);
}

bool comm_encode(CollectiveCall *call, const char *dtype, const char *redop,
                 BackendMessage *message)
{
    static const Code types[] = {{"int8", CCL_INT8},   {"uint8", CCL_UINT8}, {"int32", CCL_INT32},
                                 {"int64", CCL_INT64}, {"fp16", CCL_FP16},   {"fp32", CCL_FP32},
                                 {"fp64", CCL_FP64},   {"bf16", CCL_BF16},   {0}};
    static const Code redops[] = {{"sum", CCL_SUM}, {"prod", CCL_PROD}, {"max", CCL_MAX},
                                  {"min", CCL_MIN}, {"avg", CCL_AVG},   {0}};
    call->type = code_of(types, dtype);
    call->redop = code_of(redops, redop);
    return (call->type >= 0 && call->redop >= 0) ||
           backend_fail(message, "the %s backend has no %s of %s", vendor_name, redop, dtype);
}

static int swap_pieces(const CollectiveCall *call, size_t offset_bytes, int to, int from)
{
    int status =
        ccl.send(call->send + offset_bytes, call->count, call->type, to, communicator, gpu.stream);
    return status != 0 ? status
                       : ccl.receive(call->receive + offset_bytes, call->count, call->type, from,
                                     communicator, gpu.stream);
}

/* Outside a group, each send would wait for a receive that is queued behind another send. */
static int exchange_in_group(const CollectiveCall *call)
{
    int status = ccl.group_start();
    if (status != 0) {
        return status;
    }
    if (call->kind == SENDRECV) {
        status = swap_pieces(call, 0, (own_rank + 1) % rank_count,
                             (own_rank + rank_count - 1) % rank_count);
    }
    for (int peer = 0; call->kind == ALLTOALL && status == 0 && peer < rank_count; peer++) {
        status = swap_pieces(call, (size_t)peer * call->piece_bytes, peer, peer);
    }
    int end_status = ccl.group_end();
    return status != 0 ? status : end_status;
}

static int queue(const CollectiveCall *call)
{
    switch (call->kind) {
    case ALL_REDUCE:
        return ccl.all_reduce(call->send, call->receive, call->count, call->type, call->redop,
                              communicator, gpu.stream);
    case REDUCE_SCATTER:
        return ccl.reduce_scatter(call->send, call->receive, call->count, call->type, call->redop,
                                  communicator, gpu.stream);
    case REDUCE:
        return ccl.reduce(call->send, call->receive, call->count, call->type, call->redop,
                          call->root, communicator, gpu.stream);
    case ALL_GATHER:
        return ccl.all_gather(call->send, call->receive, call->count, call->type, communicator,
                              gpu.stream);
    case BROADCAST:
        return ccl.broadcast(call->send, call->receive, call->count, call->type, call->root,
                             communicator, gpu.stream);
    default:
        return exchange_in_group(call);
    }
}

bool comm_launch(const CollectiveCall *call, BackendMessage *message)
{
    return ccl_ok(queue(call), "launch the collective", message);
}

bool comm_wait(BackendMessage *message)
{
    int status = 0;
    while ((status = runtime.stream_query(gpu.stream)) == codes.not_ready) {
        int trouble = 0;
        if (!ccl_ok(ccl.async_error(communicator, &trouble), "report", message) ||
            !ccl_ok(trouble, "finish the collective", message)) {
            return false;
        }
        sched_yield();
    }
    return runtime_ok(status, "finish the collective", message);
}
