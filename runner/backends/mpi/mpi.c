/* The mpi backend: collectives on host memory. Every rank is a process, started by mpirun. */
#include "../host.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

typedef struct State State;

typedef struct {
    const char *op;
    bool reduces;
    void (*call)(const State *state);
} Collective;

struct State {
    const BackendProblem *problem;
    const Collective *collective;
    MPI_Datatype type;
    MPI_Op redop;
    int piece_count; /* elements that each rank sends to each other, or the whole buffer's */
    char *send;
    char *receive; /* in place, the only buffer */
};

static int own_rank;
static int rank_count;

static const void *source(const State *state)
{
    return state->problem->in_place ? MPI_IN_PLACE : state->send;
}

static void all_reduce(const State *state)
{
    MPI_Allreduce(source(state), state->receive, state->piece_count, state->type, state->redop,
                  MPI_COMM_WORLD);
}

static void all_gather(const State *state)
{
    MPI_Allgather(source(state), state->piece_count, state->type, state->receive,
                  state->piece_count, state->type, MPI_COMM_WORLD);
}

static void reduce_scatter(const State *state)
{
    MPI_Reduce_scatter_block(source(state), state->receive, state->piece_count, state->type,
                             state->redop, MPI_COMM_WORLD);
}

static void alltoall(const State *state)
{
    int count = state->piece_count / rank_count;
    MPI_Alltoall(source(state), count, state->type, state->receive, count, state->type,
                 MPI_COMM_WORLD);
}

/* MPI's broadcast is always in place. Out of place the root also copies, as NCCL's does. */
static void broadcast(const State *state)
{
    if (!state->problem->in_place && own_rank == state->problem->root) {
        memcpy(state->receive, state->send,
               (size_t)state->piece_count * state->problem->dtype_bytes);
    }
    MPI_Bcast(state->receive, state->piece_count, state->type, state->problem->root,
              MPI_COMM_WORLD);
}

/* Only the root may say MPI_IN_PLACE. */
static void reduce(const State *state)
{
    int root = state->problem->root;
    const void *own_input = state->problem->in_place ? state->receive : state->send;
    MPI_Reduce(own_rank == root ? source(state) : own_input,
               own_rank == root ? state->receive : NULL, state->piece_count, state->type,
               state->redop, root, MPI_COMM_WORLD);
}

static void sendrecv(const State *state)
{
    int next = (own_rank + 1) % rank_count;
    int previous = (own_rank + rank_count - 1) % rank_count;
    if (state->problem->in_place) {
        MPI_Sendrecv_replace(state->receive, state->piece_count, state->type, next, 0, previous, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Sendrecv(state->send, state->piece_count, state->type, next, 0, state->receive,
                     state->piece_count, state->type, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

static const Collective collectives[] = {
    {"all_reduce", true, all_reduce},
    {"all_gather", false, all_gather},
    {"reduce_scatter", true, reduce_scatter},
    {"alltoall", false, alltoall},
    {"broadcast", false, broadcast},
    {"reduce", true, reduce},
    {"sendrecv", false, sendrecv},
};

static const Collective *find_collective(const char *op)
{
    for (size_t i = 0; i < sizeof collectives / sizeof *collectives; i++) {
        if (strcmp(collectives[i].op, op) == 0) {
            return &collectives[i];
        }
    }
    return NULL;
}

/* MPI has no 16-bit float, so bf16 can be moved but not reduced. */
static MPI_Datatype find_type(const char *dtype, bool reduces)
{
    const struct {
        const char *name;
        MPI_Datatype type;
    } types[] = {{"fp32", MPI_FLOAT},
                 {"fp64", MPI_DOUBLE},
                 {"int32", MPI_INT32_T},
                 {"int64", MPI_INT64_T},
                 {"bf16", reduces ? MPI_DATATYPE_NULL : MPI_UINT16_T}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(types[i].name, dtype) == 0) {
            return types[i].type;
        }
    }
    return MPI_DATATYPE_NULL;
}

static MPI_Op find_redop(const char *redop)
{
    if (strcmp(redop, "max") == 0) {
        return MPI_MAX;
    }
    if (strcmp(redop, "min") == 0) {
        return MPI_MIN;
    }
    return strcmp(redop, "sum") == 0 ? MPI_SUM : MPI_OP_NULL;
}

/* Ranks that disagreed would go on to different calls, and hang. The first to fail speaks for all.
 */
static bool all_agree(bool is_fine, BackendMessage *message)
{
    int first_failing = is_fine ? INT_MAX : own_rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failing, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first_failing != INT_MAX) {
        MPI_Bcast(message->text, sizeof message->text, MPI_CHAR, first_failing, MPI_COMM_WORLD);
    }
    return first_failing == INT_MAX;
}

/* MPI's default of aborting on an error stays: the harness reports it as this case's crash. */
static bool mpi_open(BackendSession *session, BackendMessage *message)
{
    if (MPI_Init(NULL, NULL) != MPI_SUCCESS) {
        return backend_fail(message, "MPI_Init failed");
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    session->rank = own_rank; /* the harness sees one worker, and hears only rank 0 */
    return true;
}

static void mpi_describe(BackendSession *session)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    session->set_env(session, "mpi", version);
}

static void mpi_close(void)
{
    MPI_Finalize();
}

static bool mpi_supports(const BackendProblem *problem, BackendMessage *message)
{
    const Collective *collective = find_collective(problem->op);
    if (collective == NULL) {
        return backend_fail(message, "the mpi backend has no %s", problem->op);
    }
    if (find_type(problem->dtype, collective->reduces) == MPI_DATATYPE_NULL ||
        find_redop(problem->redop) == MPI_OP_NULL) {
        return backend_fail(message, "MPI has no %s of %s", problem->redop, problem->dtype);
    }
    if (problem->ranks != rank_count) {
        return backend_fail(message, "it needs %d ranks, and MPI has %d", problem->ranks,
                            rank_count);
    }
    if (problem->send_count > INT_MAX || problem->receive_count > INT_MAX) {
        return backend_fail(message, "MPI takes at most %d elements", INT_MAX);
    }

    /* Half as much again, for MPI's own temporary buffers. */
    double size_bytes = 1.5 * rank_count * (double)problem->dtype_bytes *
                        (double)(problem->send_count + problem->receive_count);
    return backend_has_no_extra_params(problem, message) &&
           all_agree(host_has_memory(size_bytes, message), message);
}

static size_t buffer_bytes(const BackendProblem *problem)
{
    bool send_is_larger = problem->in_place && problem->send_count > problem->receive_count;
    return (size_t)(send_is_larger ? problem->send_count : problem->receive_count) *
           problem->dtype_bytes;
}

static void reset_buffers(const State *state)
{
    const BackendProblem *problem = state->problem;
    memset(state->receive, 0xFF, buffer_bytes(problem));

    /* In place, all_gather's input lies where it will stand in the output. */
    bool gathers = problem->send_count < problem->receive_count;
    size_t offset = gathers ? (size_t)(own_rank * problem->send_count) * problem->dtype_bytes : 0;
    problem->fill(problem, BACKEND_SEND, (size_t)own_rank,
                  problem->in_place ? state->receive + offset : state->send);
}

static void mpi_release(void *data)
{
    State *state = data;
    if (state != NULL) {
        free(state->send);
        free(state->receive);
        free(state);
    }
}

static State *allocate_state(const BackendProblem *problem)
{
    State *state = malloc(sizeof *state);
    if (state == NULL) {
        return NULL;
    }
    const Collective *collective = find_collective(problem->op);
    bool send_is_smaller = problem->send_count < problem->receive_count;
    *state = (State){
        .problem = problem,
        .collective = collective,
        .type = find_type(problem->dtype, collective->reduces),
        .redop = find_redop(problem->redop),
        .piece_count = (int)(send_is_smaller ? problem->send_count : problem->receive_count),
        .send = host_allocate(
            problem->in_place ? 0 : (size_t)problem->send_count * problem->dtype_bytes),
        .receive = host_allocate(buffer_bytes(problem)),
    };
    if (state->send == NULL || state->receive == NULL) {
        mpi_release(state);
        return NULL;
    }
    return state;
}

static void *mpi_prepare(const BackendProblem *problem, BackendMessage *message)
{
    State *state = allocate_state(problem);
    if (!all_agree(state != NULL || backend_fail(message, "out of memory"), message) ||
        state == NULL) {
        mpi_release(state);
        return NULL;
    }
    reset_buffers(state);
    return state;
}

static bool mpi_run(void *data, int64_t iterations, double *elapsed_s, BackendMessage *message)
{
    (void)message;
    const State *state = data;
    MPI_Barrier(MPI_COMM_WORLD);
    double start_s = host_clock_s();
    for (int64_t i = 0; i < iterations; i++) {
        state->collective->call(state);
    }
    double own_s = host_clock_s() - start_s;

    /* A collective finishes when its slowest rank does. */
    MPI_Allreduce(&own_s, elapsed_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return true;
}

/* In place, the timed calls have fed on their own output, so this makes one more from the start. */
static bool mpi_verify(void *data, BackendMessage *message)
{
    const State *state = data;
    reset_buffers(state);
    state->collective->call(state);
    return all_agree(
        state->problem->check(state->problem, (size_t)own_rank, state->receive, message), message);
}

const BackendOps gemmwatch_backend = {
    .abi_version = BACKEND_ABI_VERSION,
    .name = "mpi",
    .list_devices = host_list_devices,
    .open = mpi_open,
    .close = mpi_close,
    .supports = mpi_supports,
    .prepare = mpi_prepare,
    .run = mpi_run,
    .verify = mpi_verify,
    .release = mpi_release,
    .describe = mpi_describe,
};
