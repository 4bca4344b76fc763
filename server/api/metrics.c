/* /metrics, for Prometheus. */
#include "handlers.h"

#include "gemmwatch/core.h"
#include "monitor/metric.h"

static const struct {
    const char *column;
    const char *help;
} backlog[] = {
    {"jobs_queued", "Jobs that wait for an agent."},
    {"jobs_running", "Jobs that an agent holds."},
    {"agents_online", "Agents that were heard from within their lease."},
    {"agents_offline", "Agents that were not."},
    {"alerts_open", "Regressions that no one has acknowledged."},
    {"webhook_deliveries_waiting", "Events that have yet to reach a webhook."},
    {"webhook_deliveries_given_up", "Events that never did."},
    {"last_run_timestamp_seconds", "When the newest run was received, or 0."},
};

static void add_pool(DbPoolUsage usage, GString *out)
{
    metric_add(out, "gemmwatch_database_connections_in_use", usage.in_use,
               "Pooled connections that are lent out.");
    metric_add(out, "gemmwatch_database_connections_limit", usage.size, "The size of the pool.");
    metric_add(out, "gemmwatch_database_waiting", usage.waiting,
               "Threads that are waiting for a connection.");
    metric_add(out, "gemmwatch_database_query_timeouts_total", usage.timeout_count,
               "Statements that passed --query-timeout.");
}

/* A scrape matters most when the database is in trouble, so it does not fail with it. */
static void add_project(DbPool *pool, GString *out)
{
    g_autoptr(Db) db = pool != NULL ? db_acquire(pool, NULL) : NULL;
    g_autoptr(DbRows) rows = db != NULL ? db_query(db, "metrics_backlog", NULL, NULL) : NULL;
    metric_add(out, "gemmwatch_database_up", rows != NULL, "Whether the database answered.");
    for (size_t i = 0; rows != NULL && i < G_N_ELEMENTS(backlog); i++) {
        g_autofree char *name = g_strconcat("gemmwatch_", backlog[i].column, NULL);
        metric_add(out, name, (double)db_integer((DbRow){rows, 0}, backlog[i].column),
                   backlog[i].help);
    }
    g_clear_pointer(&db, db_release);
    if (rows != NULL) {
        metrics_add_verdicts(pool, out);
    }
}

bool metrics_get(const HttpRequest *request, HttpResponse *response, G_GNUC_UNUSED GError **error)
{
    const Api *api = request_access(request)->api;
    GString *out = response->body;
    response->content_type = METRICS_CONTENT_TYPE;
    metric_describe(out, "gemmwatch_build_info", "gauge", "The server's version.");
    metric_add_sample(out, "gemmwatch_build_info", "version=\"" GEMMWATCH_VERSION "\"", 1);
    DbPoolUsage usage = db_pool_usage(api->pool);
    if (access_sees_server(request_access(request))) {
        metric_add_process(out, api->start_us);
        http_write_metrics(api->server, out);
        add_pool(usage, out);
    }

    /* Behind a queue, the scrape would time out and lose the rest. */
    if (usage.waiting == 0 && request_access(request)->has_asked_database) {
        add_project(request_pool(request), out);
    }
    return true;
}
