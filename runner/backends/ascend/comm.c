/* Collectives, on HCCL. */
#include "ascend.h"

enum {
    HCCL_CONSTANTS(CONSTANT_ENUMERATOR)
};

static struct {
    HCCL_FUNCTIONS(FUNCTION_MEMBER)
} hccl;

static Library hccl_library = LIBRARY(&cann_sdk, &hccl, HCCL_FUNCTIONS, "libhccl.so");
static void *communicator;
static uint32_t own_rank;
static uint32_t rank_count;

bool comm_open(BackendSession *session, BackendMessage *message)
{
    if (communicator != NULL) {
        return true;
    }
    own_rank = (uint32_t)session->rank;
    rank_count = (uint32_t)session->rank_count;
    HcclRoot root = {0};
    if (!library_load(&hccl_library, message) ||
        (own_rank == 0 && !npu_ok(hccl.new_root(&root), "start HCCL", message))) {
        return false;
    }
    session_broadcast(session, &root, sizeof root);
    return npu_ok(hccl.join(rank_count, &root, own_rank, &communicator), "connect the ranks",
                  message);
}

void comm_close(void)
{
    if (communicator != NULL) {
        hccl.destroy(communicator);
    }
}

bool comm_encode(CollectiveCall *call, const char *dtype, const char *redop,
                 BackendMessage *message)
{
    static const Code types[] = {{"int8", COMM_INT8},
                                 {"int32", COMM_INT32},
                                 {"int64", COMM_INT64},
                                 {"fp16", COMM_FP16},
                                 {"fp32", COMM_FP32},
                                 {"bf16", COMM_BF16},
                                 {0}};
    static const Code redops[] = {
        {"sum", COMM_SUM}, {"prod", COMM_PROD}, {"max", COMM_MAX}, {"min", COMM_MIN}, {0}};
    call->type = code_of(types, dtype);
    call->redop = code_of(redops, redop);
    return (call->type >= 0 && call->redop >= 0 &&
            !(call->type == COMM_BF16 && call->redop == COMM_PROD)) ||
           backend_fail(message, "the ascend backend has no %s of %s", redop, dtype);
}

/* A lone send waits for its receiver, so a ring of them would never start. */
static int pass_along_ring(const CollectiveCall *call)
{
    HcclTransfer transfers[] = {
        {COMM_SEND, call->send, call->count, call->type, (own_rank + 1) % rank_count},
        {COMM_RECEIVE, call->receive, call->count, call->type,
         (own_rank + rank_count - 1) % rank_count},
    };
    return hccl.transfer(transfers, COUNT_OF(transfers), communicator, npu.stream);
}

static int queue(const CollectiveCall *call)
{
    uint32_t root = (uint32_t)call->root;
    switch (call->kind) {
    case ALL_REDUCE:
        return hccl.all_reduce(call->send, call->receive, call->count, call->type, call->redop,
                               communicator, npu.stream);
    case REDUCE_SCATTER:
        return hccl.reduce_scatter(call->send, call->receive, call->count, call->type, call->redop,
                                   communicator, npu.stream);
    case REDUCE:
        return hccl.reduce(call->send, call->receive, call->count, call->type, call->redop, root,
                           communicator, npu.stream);
    case ALL_GATHER:
        return hccl.all_gather(call->send, call->receive, call->count, call->type, communicator,
                               npu.stream);
    case BROADCAST:
        return hccl.broadcast(call->receive, call->count, call->type, root, communicator,
                              npu.stream);
    case ALLTOALL:
        return hccl.alltoall(call->send, call->count, call->type, call->receive, call->count,
                             call->type, communicator, npu.stream);
    default:
        return pass_along_ring(call);
    }
}

/* HCCL's broadcast is always in place. Out of place the root also copies, as NCCL's does. */
bool comm_launch(const CollectiveCall *call, BackendMessage *message)
{
    bool copies = call->kind == BROADCAST && call->root == (int)own_rank &&
                  call->send != call->receive && call->count > 0;
    return (!copies ||
            device_copy(call->receive, call->send, call->piece_bytes, COPY_ON_DEVICE, message)) &&
           npu_ok(queue(call), "launch the collective", message);
}

bool comm_wait(BackendMessage *message)
{
    int trouble = 0;
    if (npu_wait(message)) {
        return true;
    }
    if (hccl.async_error(communicator, &trouble) == 0 && trouble != 0) {
        backend_say(message, "HCCL could not finish the collective: error %d", trouble);
    }
    return false;
}
