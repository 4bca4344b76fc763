/*
 * Rank 0 sends {"start": plan}, {"exchanged"}, {"stop": may_be_stuck} and {"done"}. It gets the
 * worker's messages, {"exit": how} if that dies, {"interrupted"} at a signal, and {"stopped"}. It
 * cannot name the library to load.
 */
#include "launcher.h"

#include "gemmwatch/error.h"
#include "worker.h"

typedef struct {
    const Launch *launch;
    const char *backend;
    Channel *link;
    WorkerProcess *worker;
    bool is_done;
    bool has_told_of_signal;
} Relay;

static void start(Relay *relay, cJSON *plan)
{
    cJSON_AddNumberToObject(plan, "local_rank", relay->launch->local_rank);
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&relay->worker, worker_stop);
    relay->has_told_of_signal = false; /* rank 0 drops what is said between two workers */
    relay->worker = worker_start(relay->backend, plan, 0, &error);
    if (relay->worker == NULL) {
        channel_send_member(relay->link, "exit", cJSON_CreateString(error->message));
    }
}

static void obey(Relay *relay, cJSON *order)
{
    if (json_member(order, "start") != NULL) {
        start(relay, cJSON_GetObjectItemCaseSensitive(order, "start"));
    } else if (json_member(order, "stop") != NULL) {
        if (relay->worker != NULL) {
            worker_dismiss(relay->worker, cJSON_IsTrue(json_member(order, "stop")));
        }
        g_clear_pointer(&relay->worker, worker_stop);
        channel_send_member(relay->link, "stopped", cJSON_CreateTrue());
    } else if (json_member(order, "done") != NULL) {
        relay->is_done = true;
    } else if (relay->worker != NULL) {
        channel_send(worker_channel(relay->worker), order);
    }
}

static void pass_on_answers(Relay *relay)
{
    Channel *channel = worker_channel(relay->worker);
    for (cJSON *answer = NULL; (answer = channel_take(channel)) != NULL; cJSON_Delete(answer)) {
        channel_send(relay->link, answer);
    }
    if (channel->has_ended) {
        g_autofree char *how = worker_describe_exit(relay->worker);
        channel_send_member(relay->link, "exit", cJSON_CreateString(how));
        g_clear_pointer(&relay->worker, worker_stop);
    }
}

/* After a signal it still waits for rank 0 to save the run, since launchers end all ranks with one.
 */
bool launch_relay(const Launch *launch, const char *backend, bool (*is_interrupted)(void),
                  GError **error)
{
    Relay relay = {.launch = launch, .backend = backend, .link = launch->links->pdata[0]};
    while (!relay.is_done && !relay.link->has_ended) {
        Channel *channels[] = {relay.link, relay.worker ? worker_channel(relay.worker) : NULL};
        channel_wait(channels, relay.worker != NULL ? 2 : 1, G_MAXINT64);
        if (is_interrupted() && !relay.has_told_of_signal) {
            relay.has_told_of_signal = true;
            channel_send_member(relay.link, "interrupted", cJSON_CreateTrue());
        }
        if (relay.worker != NULL) {
            pass_on_answers(&relay);
        }
        for (cJSON *order = NULL; (order = channel_take(relay.link)) != NULL; cJSON_Delete(order)) {
            obey(&relay, order);
        }
    }
    if (relay.worker != NULL) {
        worker_dismiss(relay.worker, true);
        worker_stop(relay.worker);
    }
    return relay.is_done ||
           error_fail(error, ERROR_UNAVAILABLE, "rank %d lost rank 0", launch->rank);
}
