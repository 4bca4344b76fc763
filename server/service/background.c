#include "background.h"

#include "alerts.h"
#include "bisections.h"
#include "confirmations.h"
#include "gemmwatch/text.h"
#include "jobs.h"
#include "retention.h"
#include "webhooks.h"

#include <curl/curl.h>

enum {
    IDLE_POLL_US = 500000,
    PATIENCE = 10, /* times a request's, since no one is waiting */
    STOPPING_QUERY_LIMIT_S = 5,
};

/* A thread each, so that a receiver that hangs does not delay alerts. */
static const struct {
    const char *name;
    BackgroundTask *run;
    const char *sign; /* its column in background_waiting.sql; without one it runs at every poll */
} tasks[] = {
    {.name = "alerts", .run = alerts_scan_next, .sign = "scans"},
    {.name = "webhooks", .run = webhooks_deliver_next, .sign = "deliveries"},
    {.name = "jobs", .run = jobs_tend, .sign = "jobs"},
    {.name = "reruns", .run = confirmations_advance, .sign = "confirmations"},
    {.name = "bisection", .run = bisections_advance, .sign = "bisections"},
    {.name = "retention", .run = retention_age_next},
};

typedef struct {
    size_t task;
    Background *background;
    GAsyncQueue *calls;
    GThread *thread;
} Worker;

struct Background {
    DbPool *pool;
    gint is_stopping;
    Worker lookout; /* polls for all the others */
    Worker workers[G_N_ELEMENTS(tasks)];
};

/* A failure that lasts is reported once. */
static void report(const char *name, const GError *error, char **last_problem)
{
    if (error != NULL && g_strcmp0(*last_problem, error->message) != 0) {
        g_warning("%s: %s", name, error->message);
    }
    text_replace(last_problem, error != NULL ? error->message : NULL);
}

static gpointer work(gpointer data)
{
    const Worker *worker = data;
    g_autofree char *last_problem = NULL;
    g_async_queue_pop(worker->calls);
    while (!g_atomic_int_get(&worker->background->is_stopping)) {
        g_autoptr(GError) error = NULL;
        bool did_work = false;
        bool is_fine = tasks[worker->task].run(worker->background->pool, &did_work, &error);
        report(tasks[worker->task].name, is_fine ? NULL : error, &last_problem);
        if (!did_work || !is_fine) {
            g_async_queue_pop(worker->calls);
        }
    }
    return NULL;
}

static void call_workers(Background *background, GError **error)
{
    g_autoptr(Db) db = db_acquire(background->pool, error);
    g_autoptr(DbRows) rows = db != NULL ? db_query(db, "background_waiting", NULL, error) : NULL;
    for (size_t i = 0; rows != NULL && i < G_N_ELEMENTS(tasks); i++) {
        GAsyncQueue *calls = background->workers[i].calls;
        if ((tasks[i].sign == NULL || db_bool((DbRow){rows, 0}, tasks[i].sign)) &&
            g_async_queue_length(calls) <= 0) {
            g_async_queue_push(calls, background);
        }
    }
}

static gpointer look_out(gpointer data)
{
    const Worker *lookout = data;
    g_autofree char *last_problem = NULL;
    while (g_async_queue_timeout_pop(lookout->calls, IDLE_POLL_US) == NULL) {
        g_autoptr(GError) error = NULL;
        call_workers(lookout->background, &error);
        report("background work", error, &last_problem);
    }
    return NULL;
}

static void start_worker(Worker *worker, Background *background, const char *name, GThreadFunc run)
{
    worker->background = background;
    worker->calls = g_async_queue_new();
    worker->thread = g_thread_new(name, run, worker);
}

static void join_worker(Worker *worker)
{
    g_async_queue_push(worker->calls, worker);
    g_thread_join(worker->thread);
    g_async_queue_unref(worker->calls);
}

Background *background_start(const char *url, int query_timeout_s)
{
    curl_global_init(CURL_GLOBAL_DEFAULT); /* not safe once there are threads */
    Background *background = g_new0(Background, 1);
    background->pool = db_pool_new(url, G_N_ELEMENTS(tasks) + 1, PATIENCE * query_timeout_s);
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        background->workers[i].task = i;
        start_worker(&background->workers[i], background, tasks[i].name, work);
    }
    start_worker(&background->lookout, background, "lookout", look_out);
    return background;
}

void background_stop(Background *background)
{
    db_pool_hurry(background->pool, STOPPING_QUERY_LIMIT_S);
    g_atomic_int_set(&background->is_stopping, true);
    join_worker(&background->lookout);
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        join_worker(&background->workers[i]);
    }
    db_pool_free(background->pool);
    g_free(background);
}
