#include "webhooks.h"

#include "gemmwatch/core.h"
#include "gemmwatch/error.h"
#include "gemmwatch/report.h"
#include "gemmwatch/text.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define LEASE_S 60.0
#define RETRY_DELAY_MAX_S 3600.0
#define RETRY_AFTER_MAX_S 86400.0

enum {
    TIMEOUT_S = 10,
    ATTEMPTS_MAX = 36, /* about a day */
};

static bool queue(Db *db, int64_t webhook_id, const char *event, const char *text,
                  const Alert *alert, GError **error)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    cJSON_AddStringToObject(body, "event", event);
    cJSON_AddStringToObject(body, "text", text);
    if (alert != NULL) {
        g_autoptr(Alert) with_progress = alerts_load(db, alert->id, error);
        if (with_progress == NULL) {
            return false;
        }
        cJSON_AddItemToObject(body, "alert", report_alert_json(with_progress));
    }

    /* Unescaped, "<!channel>" in a label would page everyone. */
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "&", "&amp;", 0);
    g_string_replace(escaped, "<", "&lt;", 0);
    g_string_replace(escaped, ">", "&gt;", 0);
    g_autoptr(cJSON) slack_body = cJSON_CreateObject();
    cJSON_AddStringToObject(slack_body, "text", escaped->str);
    cJSON_AddFalseToObject(slack_body, "mrkdwn");
    return deliveries_queue(db, webhook_id, event, body, slack_body, error);
}

bool webhooks_add(Db *db, const Webhook *webhook, int64_t *id, GError **error)
{
    const char *scheme = g_uri_peek_scheme(webhook->url);
    if ((g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0) ||
        !g_uri_is_valid(webhook->url, G_URI_FLAGS_ENCODED, NULL)) {
        return error_invalid(error, "url: must be an http or https address");
    }
    return webhooks_insert(db, webhook, id, error) &&
           queue(db, *id, "ping", "gemmwatch will send its alerts here.", NULL, error);
}

bool webhooks_announce(Db *db, const Alert *alert, GError **error)
{
    g_autofree char *event = g_strconcat("alert.", alert_state_names[alert->state], NULL);
    g_autofree char *text = report_alert_sentence(alert);
    return queue(db, 0, event, text, alert, error);
}

bool webhooks_announce_bisection(Db *db, const Alert *alert, const char *finding, GError **error)
{
    g_autofree char *text =
        g_strdup_printf("Alert %" PRId64 " (%s, %.1f%% slower) was bisected: %s", alert->id,
                        alert->title, 100 * alert->change, finding);
    return queue(db, 0, "alert.bisected", text, alert, error);
}

/* The time is signed too, so that a receiver can refuse a replay. */
static struct curl_slist *signed_headers(const Delivery *delivery)
{
    gint64 now_s = g_get_real_time() / G_USEC_PER_SEC;
    g_autofree char *message = g_strdup_printf("%" PRId64 ".%s", now_s, delivery->body);
    g_autofree char *signature = g_compute_hmac_for_string(
        G_CHECKSUM_SHA256, (const guchar *)delivery->secret, strlen(delivery->secret), message, -1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    text_list_add(lines, "Content-Type: application/json");
    text_list_add(lines, "Gemmwatch-Event: %s", delivery->event);
    text_list_add(lines, "Gemmwatch-Delivery: %" PRId64, delivery->id);
    text_list_add(lines, "Gemmwatch-Signature: t=%" PRId64 ",sha256=%s", now_s, signature);
    struct curl_slist *headers = NULL;
    for (guint i = 0; i < lines->len; i++) {
        headers = curl_slist_append(headers, lines->pdata[i]);
    }
    return headers;
}

static size_t discard(G_GNUC_UNUSED char *bytes, size_t size, size_t count,
                      G_GNUC_UNUSED void *data)
{
    return size * count;
}

/* What went wrong, or NULL. It never holds the URL, which for Slack is a secret. */
static char *send_delivery(const Delivery *delivery, curl_off_t *retry_after_s)
{
    struct curl_slist *headers = signed_headers(delivery);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, delivery->url);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, delivery->body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gemmwatchd/" GEMMWATCH_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    CURLcode outcome = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, retry_after_s);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (outcome != CURLE_OK) {
        return g_strdup(curl_easy_strerror(outcome));
    }
    return status / 100 == 2 ? NULL : g_strdup_printf("HTTP %ld", status);
}

static bool take_delivery(DbPool *pool, Delivery *delivery, GError **error)
{
    g_autoptr(Db) db = db_acquire(pool, error);
    return db != NULL && deliveries_take(db, LEASE_S, delivery, error);
}

/* No connection is held while the receiver takes its time. */
bool webhooks_deliver_next(DbPool *pool, bool *did_work, GError **error)
{
    g_auto(Delivery) delivery = {0};
    if (!take_delivery(pool, &delivery, error)) {
        return false;
    }
    *did_work = delivery.id != 0;
    if (delivery.id == 0) {
        return true;
    }
    curl_off_t retry_after_s = 0;
    g_autofree char *problem = send_delivery(&delivery, &retry_after_s);
    g_autoptr(Db) db = db_acquire(pool, error);
    if (db == NULL || problem == NULL) {
        return db != NULL && deliveries_finish(db, delivery.id, error);
    }
    double delay_s = fmin(exp2((double)delivery.attempts - 1), RETRY_DELAY_MAX_S);
    delay_s = fmax(delay_s, fmin((double)retry_after_s, RETRY_AFTER_MAX_S));
    return deliveries_retry(db, delivery.id, delivery.attempts < ATTEMPTS_MAX ? delay_s : NAN,
                            problem, error);
}
