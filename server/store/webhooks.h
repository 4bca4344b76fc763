/* Webhooks and their outbox. */
#ifndef SERVER_STORE_WEBHOOKS_H
#define SERVER_STORE_WEBHOOKS_H

#include "db/db.h"

typedef struct {
    const char *url;
    const char *format;
    const char *secret;
} Webhook;

bool webhooks_insert(Db *db, const Webhook *webhook, int64_t *id, GError **error);
cJSON *webhooks_list(Db *db, GError **error);
bool webhooks_delete(Db *db, int64_t id, GError **error);

/* For one webhook, or with an id of 0 for all. Each gets the body that its format calls for. */
bool deliveries_queue(Db *db, int64_t webhook_id, const char *event, const cJSON *body,
                      const cJSON *slack_body, GError **error);

typedef struct {
    int64_t id; /* 0 when none was due */
    int64_t attempts;
    char *event;
    char *body;
    char *url;
    char *secret;
} Delivery;

void delivery_clear(Delivery *delivery);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Delivery, delivery_clear)

/* No one else gets it for `lease_s`. A webhook's deliveries come in order. */
bool deliveries_take(Db *db, double lease_s, Delivery *delivery, GError **error);
bool deliveries_finish(Db *db, int64_t id, GError **error);

/* A delay of NAN gives it up. */
bool deliveries_retry(Db *db, int64_t id, double delay_s, const char *problem, GError **error);

#endif
