/* HCCL. */
#include "stand_in.h"

enum {
    BAD_PARAMETER = 1,
    REMOTE_ERROR = 21,
    ROOT_INFO_BYTES = 4108,
};

typedef struct {
    int is_receive;
    void *address;
    uint64_t count;
    int type;
    uint32_t peer;
} Item;

static Type type_of(int code)
{
    static const Type types[] = {INT8,    NO_TYPE, INT32,   FP16,    FP32,    INT64,
                                 NO_TYPE, NO_TYPE, NO_TYPE, NO_TYPE, NO_TYPE, BF16};
    return code >= 0 && code <= 11 ? types[code] : NO_TYPE;
}

static int run(Collective call, const void *send, const void *receive, Fabric *fabric,
               const void *stream)
{
    REQUIRE(stream == &device && call.reduction != AVERAGE &&
                !(call.reduction == PRODUCT && call.type == BF16),
            BAD_PARAMETER);
    return fabric_run(fabric, call, send, receive) ? 0 : BAD_PARAMETER;
}

EXPORT int HcclGetRootInfo(char *info)
{
    memset(info, 0, ROOT_INFO_BYTES);
    fabric_new_id(info + ROOT_INFO_BYTES - 64);
    return 0;
}

EXPORT int HcclCommInitRootInfo(uint32_t rank_count, const char *info, uint32_t rank,
                                Fabric **fabric)
{
    *fabric = fabric_join(info + ROOT_INFO_BYTES - 64, (int)rank, (int)rank_count);
    return *fabric != NULL ? 0 : BAD_PARAMETER;
}

EXPORT int HcclGetCommAsyncError(UNUSED Fabric *fabric, int *error)
{
    *error = device.has_lost_peer ? REMOTE_ERROR : 0;
    return 0;
}

EXPORT int HcclCommDestroy(UNUSED Fabric *fabric)
{
    return 0;
}

EXPORT int HcclAllReduce(void *send, void *receive, uint64_t count, int type, int op,
                         Fabric *fabric, void *stream)
{
    return run((Collective){ALL_REDUCE, (int64_t)count, type_of(type), op, 0}, send, receive,
               fabric, stream);
}

EXPORT int HcclReduceScatter(void *send, void *receive, uint64_t count, int type, int op,
                             Fabric *fabric, void *stream)
{
    return run((Collective){REDUCE_SCATTER, (int64_t)count, type_of(type), op, 0}, send, receive,
               fabric, stream);
}

EXPORT int HcclReduce(void *send, void *receive, uint64_t count, int type, int op, uint32_t root,
                      Fabric *fabric, void *stream)
{
    return run((Collective){REDUCE, (int64_t)count, type_of(type), op, root}, send, receive, fabric,
               stream);
}

EXPORT int HcclAllGather(void *send, void *receive, uint64_t count, int type, Fabric *fabric,
                         void *stream)
{
    return run((Collective){ALL_GATHER, (int64_t)count, type_of(type), 0, 0}, send, receive, fabric,
               stream);
}

EXPORT int HcclBroadcast(void *buffer, uint64_t count, int type, uint32_t root, Fabric *fabric,
                         void *stream)
{
    return run((Collective){BROADCAST, (int64_t)count, type_of(type), 0, root}, buffer, buffer,
               fabric, stream);
}

EXPORT int HcclAlltoAll(const void *send, uint64_t count, int type, const void *receive,
                        uint64_t receive_count, int receive_type, Fabric *fabric, void *stream)
{
    REQUIRE(count == receive_count && type == receive_type, BAD_PARAMETER);
    return run((Collective){ALLTOALL, (int64_t)count, type_of(type), 0, 0}, send, receive, fabric,
               stream);
}

EXPORT int HcclBatchSendRecv(const Item *items, uint32_t count, Fabric *fabric, void *stream)
{
    Transfer transfers[2 * RANKS_MAX];
    REQUIRE(stream == &device && count <= 2 * RANKS_MAX, BAD_PARAMETER);
    for (uint32_t i = 0; i < count; i++) {
        transfers[i] = (Transfer){!items[i].is_receive, (int)items[i].peer, items[i].address,
                                  items[i].count * type_bytes(type_of(items[i].type))};
    }
    return fabric_transfer(fabric, transfers, count) ? 0 : BAD_PARAMETER;
}
