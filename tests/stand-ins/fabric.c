#include "stand_in.h"

#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLOT_BYTES = 8 << 20,
    POLL_US = 100,
};

typedef struct {
    atomic_long meetings;
    Collective call;
    size_t offsets[RANKS_MAX]; /* of what a transfer has for each peer */
    size_t sizes_bytes[RANKS_MAX];
    _Alignas(8) char data[SLOT_BYTES];
} Slot;

struct Fabric {
    Slot *slots;
    int rank;
    int rank_count;
};

void fabric_new_id(char id[64])
{
    int file = memfd_create("stand-in", 0);
    if (ftruncate(file, RANKS_MAX * sizeof(Slot)) == 0) {
        snprintf(id, 64, "/proc/%d/fd/%d", (int)getpid(), file);
    }
}

/* Like the real thing, it waits for ever for a rank that has gone. */
static void meet(Fabric *fabric)
{
    long meeting = ++fabric->slots[fabric->rank].meetings;
    for (int rank = 0; rank < fabric->rank_count; rank++) {
        while (fabric->slots[rank].meetings < meeting) {
            usleep(POLL_US);
        }
    }
}

Fabric *fabric_join(const char *id, int rank, int rank_count)
{
    static Fabric fabric;
    REQUIRE(rank < rank_count && rank_count <= RANKS_MAX && device.index >= 0, NULL);
    int file = open(id, O_RDWR);
    fabric =
        (Fabric){mmap(NULL, RANKS_MAX * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
                 rank, rank_count};
    REQUIRE(fabric.slots != MAP_FAILED, NULL);

    /* A process that sees one device is taken to be alone on its node. STAND_IN_NODE numbers the
     * others'. */
    const char *node = getenv("STAND_IN_NODE");
    int first = node != NULL ? (int)strtol(node, NULL, 10) * RANKS_MAX : 0;
    fabric.slots[rank].call.root = device_count() > 1 ? first + device.index : rank;
    meet(&fabric);
    for (int other = 0; other < rank; other++) {
        REQUIRE(fabric.slots[other].call.root != fabric.slots[rank].call.root, NULL);
    }
    meet(&fabric);
    return &fabric;
}

/* Faults strike rank 1 alone. Gives false if the ranks' calls differ. */
static bool begin(Fabric *fabric, Collective call, bool *corrupts)
{
    *corrupts = fabric->rank == 1 && suffer_faults(call.count);
    device.has_lost_peer =
        device.has_lost_peer || (fabric->rank == 1 && has_fault("network", call.count));
    fabric->slots[fabric->rank].call = call;
    meet(fabric);
    device_spend(1e-3 * (fabric->rank + 1));
    return memcmp(&fabric->slots[0].call, &call, sizeof call) == 0;
}

static double reduce(const Fabric *fabric, Collective call, int64_t position)
{
    double total = value_load((Type)call.type, fabric->slots[0].data, position);
    for (int rank = 1; rank < fabric->rank_count; rank++) {
        double value = value_load((Type)call.type, fabric->slots[rank].data, position);
        const double results[] = {total + value, total * value, fmax(total, value),
                                  fmin(total, value), total + value};
        total = results[call.reduction];
    }
    return call.reduction == AVERAGE ? total / fabric->rank_count : total;
}

static void deliver(const Fabric *fabric, Collective call, char *output)
{
    size_t piece_bytes = (size_t)call.count * type_bytes((Type)call.type);
    if (call.kind == BROADCAST) {
        memcpy(output, fabric->slots[call.root].data, piece_bytes);
    } else if (call.kind == ALL_GATHER || call.kind == ALLTOALL) {
        size_t offset = call.kind == ALLTOALL ? (size_t)fabric->rank * piece_bytes : 0;
        for (int rank = 0; rank < fabric->rank_count; rank++) {
            memcpy(output + (size_t)rank * piece_bytes, fabric->slots[rank].data + offset,
                   piece_bytes);
        }
    } else if (call.kind != REDUCE || call.root == fabric->rank) {
        int64_t first = call.kind == REDUCE_SCATTER ? fabric->rank * call.count : 0;
        for (int64_t i = 0; i < call.count; i++) {
            value_store((Type)call.type, output, i, reduce(fabric, call, first + i));
        }
    }
}

bool fabric_run(Fabric *fabric, Collective call, const void *send, const void *receive)
{
    REQUIRE(call.type != NO_TYPE && call.reduction <= AVERAGE && call.root < fabric->rank_count,
            false);
    size_t piece_bytes = (size_t)call.count * type_bytes((Type)call.type);
    size_t all_bytes = piece_bytes * (size_t)fabric->rank_count;
    size_t send_bytes =
        call.kind == REDUCE_SCATTER || call.kind == ALLTOALL ? all_bytes : piece_bytes;
    size_t receive_bytes =
        call.kind == ALL_GATHER || call.kind == ALLTOALL ? all_bytes : piece_bytes;
    char *input = device_resolve(send, send_bytes);
    char *output = device_resolve(receive, receive_bytes);
    REQUIRE(input != NULL && output != NULL && send_bytes <= SLOT_BYTES, false);

    size_t own_offset = (size_t)fabric->rank * piece_bytes;
    bool are_apart = input + send_bytes <= output || output + receive_bytes <= input;
    bool is_in_place =
        call.kind != ALLTOALL && input + (call.kind == REDUCE_SCATTER ? own_offset : 0) ==
                                     output + (call.kind == ALL_GATHER ? own_offset : 0);
    REQUIRE(are_apart || is_in_place, false);

    memcpy(fabric->slots[fabric->rank].data, input, send_bytes);
    bool corrupts = false;
    bool calls_match = begin(fabric, call, &corrupts);
    REQUIRE(calls_match, false);
    deliver(fabric, call, output);
    if (corrupts) {
        value_store((Type)call.type, output, 0, -1);
    }
    meet(fabric);
    return true;
}

bool fabric_transfer(Fabric *fabric, const Transfer *transfers, size_t count)
{
    Slot *own = &fabric->slots[fabric->rank];
    memset(own->sizes_bytes, 0, sizeof own->sizes_bytes);
    size_t used_bytes = 0;
    for (const Transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        const void *host = device_resolve(transfer->address, transfer->size_bytes);
        REQUIRE(host != NULL && transfer->peer < fabric->rank_count &&
                    used_bytes + transfer->size_bytes <= SLOT_BYTES,
                false);
        for (const Transfer *other = transfers; other < transfer; other++) {
            REQUIRE(other->address != transfer->address || transfer->size_bytes == 0, false);
        }
        if (transfer->is_send) {
            own->offsets[transfer->peer] = used_bytes;
            own->sizes_bytes[transfer->peer] = transfer->size_bytes;
            memcpy(own->data + used_bytes, host, transfer->size_bytes);
            used_bytes += transfer->size_bytes;
        }
    }
    bool calls_match = begin(fabric, (Collective){.kind = TRANSFER}, &(bool){false});
    REQUIRE(calls_match, false);
    for (const Transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        const Slot *peer = &fabric->slots[transfer->peer];
        if (!transfer->is_send) {
            REQUIRE(peer->sizes_bytes[fabric->rank] == transfer->size_bytes, false);
            memcpy(device_resolve(transfer->address, transfer->size_bytes),
                   peer->data + peer->offsets[fabric->rank], transfer->size_bytes);
        }
    }
    meet(fabric);
    return true;
}
