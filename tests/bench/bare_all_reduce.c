/* A bare loop of MPI_Allreduce: mpirun bare-all-reduce BYTES. Prints seconds a call. */
#include "bare.h"

#include <mpi.h>

static int count;
static float *sent;
static float *received;

static double time_calls(long calls)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start_s = now_s();
    for (long i = 0; i < calls; i++) {
        MPI_Allreduce(sent, received, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }
    double elapsed_s = now_s() - start_s;
    MPI_Bcast(&elapsed_s, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return elapsed_s;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        return 2;
    }
    count = (int)(strtoul(argv[1], NULL, 10) / sizeof(float));
    sent = aligned_alloc(4096, (size_t)count * sizeof(float));
    received = aligned_alloc(4096, (size_t)count * sizeof(float));
    for (int i = 0; i < count; i++) {
        sent[i] = received[i] = (float)(i % 8);
    }
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double call_s = median_call_s(time_calls);
    if (rank == 0) {
        printf("%g\n", call_s);
    }
    return MPI_Finalize();
}
