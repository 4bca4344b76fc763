#include "webhooks.h"

#include "gemmwatch/error.h"

#include <inttypes.h>

bool webhooks_insert(Db *db, const Webhook *webhook, int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, webhook->url);
    db_bind_text(&params, webhook->format);
    db_bind_text(&params, webhook->secret);
    g_autoptr(DbRows) rows = db_query(db, "webhook_insert", &params, error);
    *id = rows != NULL ? db_integer((DbRow){rows, 0}, "id") : 0;
    return rows != NULL;
}

cJSON *webhooks_list(Db *db, GError **error)
{
    return db_query_json(db, "webhook_list", NULL, error);
}

bool webhooks_delete(Db *db, int64_t id, GError **error)
{
    bool was_found = false;
    return db_execute_on_id(db, "webhook_delete", id, &was_found, error) &&
           (was_found || error_fail(error, ERROR_NOT_FOUND, "there is no webhook %" PRId64, id));
}

bool deliveries_queue(Db *db, int64_t webhook_id, const char *event, const cJSON *body,
                      const cJSON *slack_body, GError **error)
{
    g_autofree char *body_text = json_print(body);
    g_autofree char *slack_text = json_print(slack_body);
    g_auto(DbParams) params = {0};
    db_bind_id(&params, webhook_id);
    db_bind_text(&params, event);
    db_bind_text(&params, body_text);
    db_bind_text(&params, slack_text);
    return db_execute(db, "delivery_queue", &params, error);
}

void delivery_clear(Delivery *delivery)
{
    g_free(delivery->event);
    g_free(delivery->body);
    g_free(delivery->url);
    g_free(delivery->secret);
}

bool deliveries_take(Db *db, double lease_s, Delivery *delivery, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_double(&params, lease_s);
    g_autoptr(DbRows) rows = db_query(db, "delivery_take", &params, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        DbRow row = {rows, 0};
        *delivery = (Delivery){db_integer(row, "id"),           db_integer(row, "attempts"),
                               g_strdup(db_text(row, "event")), g_strdup(db_text(row, "body")),
                               g_strdup(db_text(row, "url")),   g_strdup(db_text(row, "secret"))};
    }
    return rows != NULL;
}

bool deliveries_finish(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "delivery_done", id, NULL, error);
}

bool deliveries_retry(Db *db, int64_t id, double delay_s, const char *problem, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_id(&params, id);
    db_bind_double(&params, delay_s);
    db_bind_text(&params, problem);
    return db_execute(db, "delivery_retry", &params, error);
}
