/*
 * Ranks that mpirun, srun or torchrun started, each a `gemmwatch run`. Rank 0 directs the workers
 * of all, and alone has the run; the others relay between it and a worker of their own.
 */
#ifndef RUNNER_HARNESS_LAUNCHER_H
#define RUNNER_HARNESS_LAUNCHER_H

#include "channel.h"

typedef struct {
    int rank;
    int rank_count;
    int local_rank;
    char *job;  /* the same on every rank, and different for another launch */
    char *host; /* rank 0's; NULL if the launcher does not say */
    int port;
    const char *key;                /* borrowed; NULL for those of rank_keys_find */
    bool (*is_stopped)(void *data); /* ends the wait for the others; may be NULL */
    void *stop_data;
    GPtrArray *links; /* Channel *, once met: on rank 0 one for each rank from 1, else its own */
    GPtrArray *nodes; /* char *, on rank 0: the hosts of the ranks, each once */
} Launch;

/*
 * Reads the launcher's variables into `*launch`, which stays NULL unless there are several ranks.
 * `rendezvous` is HOST or HOST:PORT, or NULL.
 */
bool launch_detect(const char *rendezvous, Launch **launch, GError **error);

/* An empty one, for a caller that is its own launcher. */
Launch *launch_new(void);

/* Makes this process `count` ranks that follow each other. Each returns, and has its own place. */
bool launch_fork(Launch *launch, int count, GError **error);

/* On rank 0, this lets the others go. */
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* For a rank that measures alone: moves `*device_index` on to a device that no other rank has. */
bool launch_pick_device(const Launch *launch, const char *backend, int *device_index,
                        GError **error);

/* rendezvous.c: waits until every rank has reached rank 0. */
bool launch_meet(Launch *launch, double timeout_s, GError **error);

/* relay.c: the whole work of a rank other than 0. It returns when rank 0 has finished. */
bool launch_relay(const Launch *launch, const char *backend, bool (*is_interrupted)(void),
                  GError **error);

#endif
