/* NCCL, and so RCCL. */
#include "stand_in.h"

enum {
    INVALID_ARGUMENT = 4,
    INVALID_USAGE = 5,
    REMOTE_ERROR = 6,
};

typedef struct {
    char text[128];
} UniqueId;

static Fabric *joined;
static bool is_in_group;
static Transfer transfers[2 * RANKS_MAX];
static size_t transfer_count;

static Type type_of(int code)
{
    static const Type types[] = {INT8,    UINT8, INT32, NO_TYPE, INT64,
                                 NO_TYPE, FP16,  FP32,  FP64,    BF16};
    return code >= 0 && code <= 9 ? types[code] : NO_TYPE;
}

static int run(Collective call, const void *send, const void *receive, const Fabric *fabric,
               const void *stream)
{
    REQUIRE(joined != NULL && fabric == joined && stream == &device, INVALID_ARGUMENT);
    return fabric_run(joined, call, send, receive) ? 0 : INVALID_ARGUMENT;
}

EXPORT int ncclGetVersion(int *version)
{
    *version = 22809;
    return 0;
}

EXPORT const char *ncclGetErrorString(int error)
{
    return error == REMOTE_ERROR ? "remote process exited or there was a network error"
                                 : "invalid usage";
}

EXPORT const char *ncclGetLastError(UNUSED void *fabric)
{
    return "";
}

EXPORT int ncclGetUniqueId(UniqueId *id)
{
    fabric_new_id(id->text);
    return 0;
}

EXPORT int ncclCommInitRank(Fabric **fabric, int rank_count, UniqueId id, int rank)
{
    *fabric = joined = fabric_join(id.text, rank, rank_count);
    return joined != NULL ? 0 : INVALID_USAGE;
}

EXPORT int ncclCommGetAsyncError(UNUSED void *fabric, int *error)
{
    *error = device.has_lost_peer ? REMOTE_ERROR : 0;
    return 0;
}

EXPORT int ncclCommAbort(const Fabric *fabric)
{
    REQUIRE(fabric == joined, INVALID_ARGUMENT);
    joined = NULL;
    return 0;
}

EXPORT int ncclAllReduce(const void *send, void *receive, size_t count, int type, int op,
                         Fabric *fabric, void *stream)
{
    return run((Collective){ALL_REDUCE, (int64_t)count, type_of(type), op, 0}, send, receive,
               fabric, stream);
}

EXPORT int ncclReduceScatter(const void *send, void *receive, size_t count, int type, int op,
                             Fabric *fabric, void *stream)
{
    return run((Collective){REDUCE_SCATTER, (int64_t)count, type_of(type), op, 0}, send, receive,
               fabric, stream);
}

EXPORT int ncclReduce(const void *send, void *receive, size_t count, int type, int op, int root,
                      Fabric *fabric, void *stream)
{
    return run((Collective){REDUCE, (int64_t)count, type_of(type), op, root}, send, receive, fabric,
               stream);
}

EXPORT int ncclAllGather(const void *send, void *receive, size_t count, int type, Fabric *fabric,
                         void *stream)
{
    return run((Collective){ALL_GATHER, (int64_t)count, type_of(type), 0, 0}, send, receive, fabric,
               stream);
}

EXPORT int ncclBroadcast(const void *send, void *receive, size_t count, int type, int root,
                         Fabric *fabric, void *stream)
{
    return run((Collective){BROADCAST, (int64_t)count, type_of(type), 0, root}, send, receive,
               fabric, stream);
}

EXPORT int ncclGroupStart(void)
{
    is_in_group = true;
    transfer_count = 0;
    return 0;
}

/* Outside a group, the real ones would deadlock. */
static int queue(Transfer transfer, const Fabric *fabric, const void *stream)
{
    REQUIRE(is_in_group && fabric == joined && stream == &device &&
                transfer_count < sizeof transfers / sizeof *transfers,
            INVALID_USAGE);
    transfers[transfer_count++] = transfer;
    return 0;
}

EXPORT int ncclSend(const void *address, size_t count, int type, int peer, Fabric *fabric,
                    void *stream)
{
    return queue((Transfer){true, peer, address, count * type_bytes(type_of(type))}, fabric,
                 stream);
}

EXPORT int ncclRecv(void *address, size_t count, int type, int peer, Fabric *fabric, void *stream)
{
    return queue((Transfer){false, peer, address, count * type_bytes(type_of(type))}, fabric,
                 stream);
}

EXPORT int ncclGroupEnd(void)
{
    is_in_group = false;
    return fabric_transfer(joined, transfers, transfer_count) ? 0 : INVALID_USAGE;
}
