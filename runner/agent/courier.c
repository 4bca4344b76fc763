#include "courier.h"

#include "cli/cli.h"

#define BACKOFF_MAX_S 60.0

struct Courier {
    const Project *project;
    double poll_s;
    GAsyncQueue *stop_requests;
    GThread *thread;
};

static gpointer work(gpointer data)
{
    const Courier *courier = data;
    client_act_for(courier->project->name, courier->project->token);
    int failures = 0;
    double pause_s = 0;
    while (g_async_queue_timeout_pop(courier->stop_requests, (guint64)(pause_s * G_USEC_PER_SEC)) ==
           NULL) {
        failures = cli_flush_spool(NULL) ? 0 : failures + 1;
        pause_s = client_backoff_s(courier->poll_s, failures, BACKOFF_MAX_S);
    }
    return NULL;
}

Courier *courier_start(const Project *project, double poll_s)
{
    Courier *courier = g_new(Courier, 1);
    *courier =
        (Courier){.project = project, .poll_s = poll_s, .stop_requests = g_async_queue_new()};
    courier->thread = g_thread_new("courier", work, courier);
    return courier;
}

void courier_stop(Courier *courier)
{
    g_async_queue_push(courier->stop_requests, courier);
    g_thread_join(courier->thread);
    g_async_queue_unref(courier->stop_requests);
    g_free(courier);
}
