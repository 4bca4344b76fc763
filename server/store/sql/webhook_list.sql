-- Every webhook, as JSON, with the state of its outbox and without its secret.
SELECT json_build_object(
           'id', webhooks.id, 'url', url, 'format', format,
           'waiting', count(due), 'given_up', count(deliveries.id) - count(due),
           'last_error', (array_agg(last_error ORDER BY deliveries.id DESC)
                          FILTER (WHERE last_error IS NOT NULL))[1])::text AS json
FROM webhooks
LEFT JOIN deliveries ON webhook_id = webhooks.id
GROUP BY webhooks.id
ORDER BY webhooks.id;
