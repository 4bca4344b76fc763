#include "background.h"

#include "alerts.h"
#include "bisections.h"
#include "confirmations.h"
#include "gemmwatch/text.h"
#include "jobs.h"
#include "webhooks.h"

#include <curl/curl.h>

enum {
    IDLE_POLL_US = 500000
};

/* A thread each, so that a receiver that hangs does not delay alerts. */
static const struct {
    const char *name;
    BackgroundTask *run;
} tasks[] = {
    {"alerts", alerts_scan_next},      {"webhooks", webhooks_deliver_next}, {"jobs", jobs_tend},
    {"reruns", confirmations_advance}, {"bisection", bisections_advance},
};

typedef struct {
    size_t task;
    DbPool *pool;
    GAsyncQueue *stop_requests;
    GThread *thread;
} Worker;

struct Background {
    Worker workers[G_N_ELEMENTS(tasks)];
};

/* A failure that lasts is reported once. */
static gpointer work(gpointer data)
{
    const Worker *worker = data;
    g_autofree char *last_problem = NULL;
    bool did_work = false;
    while (g_async_queue_timeout_pop(worker->stop_requests, did_work ? 0 : IDLE_POLL_US) == NULL) {
        g_autoptr(GError) error = NULL;
        did_work = false;
        bool is_fine = tasks[worker->task].run(worker->pool, &did_work, &error);
        if (!is_fine && g_strcmp0(last_problem, error->message) != 0) {
            g_printerr("gemmwatchd: %s: %s\n", tasks[worker->task].name, error->message);
        }
        text_replace(&last_problem, is_fine ? NULL : error->message);
        did_work = did_work && is_fine;
    }
    return NULL;
}

Background *background_start(DbPool *pool)
{
    curl_global_init(CURL_GLOBAL_DEFAULT); /* not safe once there are threads */
    Background *background = g_new0(Background, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        Worker *worker = &background->workers[i];
        *worker = (Worker){.task = i, .pool = pool, .stop_requests = g_async_queue_new()};
        worker->thread = g_thread_new(tasks[i].name, work, worker);
    }
    return background;
}

void background_stop(Background *background)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        Worker *worker = &background->workers[i];
        g_async_queue_push(worker->stop_requests, worker);
        g_thread_join(worker->thread);
        g_async_queue_unref(worker->stop_requests);
    }
    g_free(background);
}
