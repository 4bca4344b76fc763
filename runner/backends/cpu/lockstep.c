#include "lockstep.h"

#include "../host.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    int thread_count;
    int64_t step_count;
    Step *step;
    const void *context;
    atomic_int last_thread;
    atomic_llong arrivals;
    atomic_bool is_cancelled;
} Team;

/*
 * It yields, as OpenBLAS's threads do. Sleeping would add a wake-up to every step, and OpenMP's
 * spinning wastes a time slice on each whenever two threads share a core.
 */
static bool meet(Team *team, int64_t meeting)
{
    team->arrivals++;
    while (team->arrivals < meeting * team->thread_count && !team->is_cancelled) {
        sched_yield();
    }
    return !team->is_cancelled;
}

static double take_steps(Team *team, int thread)
{
    if (!meet(team, 1)) {
        return NAN;
    }
    double start_s = host_clock_s();
    for (int64_t step = 0; step < team->step_count; step++) {
        team->step(team->context, step, thread);
        meet(team, step + 2);
    }
    return host_clock_s() - start_s;
}

static void *follow(void *data)
{
    Team *team = data;
    take_steps(team, ++team->last_thread);
    return NULL;
}

double lockstep_run(int thread_count, int64_t step_count, Step *step, const void *context)
{
    Team team = {
        .thread_count = thread_count, .step_count = step_count, .step = step, .context = context};
    pthread_t *threads = allocate_zeroed((size_t)thread_count, sizeof *threads);
    int started = 1;
    while (started < thread_count && pthread_create(&threads[started], NULL, follow, &team) == 0) {
        started++;
    }
    team.is_cancelled = started < thread_count;
    double elapsed_s = take_steps(&team, 0);
    while (--started > 0) {
        pthread_join(threads[started], NULL);
    }
    free(threads);
    return elapsed_s;
}
