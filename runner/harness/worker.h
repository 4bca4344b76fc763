/*
 * Kernels run in a worker process, so that a crash or a hang costs one case and not the run.
 *
 * The worker reads a plan: {"backend": path, "device_index", "seed", "cases": [...]}. It answers on
 * standard output, in lines that start with WORKER_MARK: first {"impl", "device", "device_count",
 * "env"} or {"error"}, then one result for each case.
 */
#ifndef RUNNER_HARNESS_WORKER_H
#define RUNNER_HARNESS_WORKER_H

#include "gemmwatch/json.h"

#define WORKER_COMMAND "worker"
#define WORKER_MARK "@gemmwatch "

/* worker.c: the worker's side. */
bool worker_serve(const char *plan_path, GError **error);

/* worker_process.c: the parent's side. */
typedef struct WorkerProcess WorkerProcess;

/* With `mpi_ranks` above 0, that many are started under mpirun. */
WorkerProcess *worker_start(const cJSON *plan, int mpi_ranks, GError **error);

/* The next answer. Fails, saying how, if the worker dies or is silent for `timeout_s`. */
cJSON *worker_read(WorkerProcess *worker, double timeout_s, GError **error);

/* Waits a moment for it to finish, then ends it. */
void worker_stop(WorkerProcess *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkerProcess, worker_stop)

#endif
