-- Takes the delivery that has been due longest, unless an earlier one to its webhook is still
-- waiting. It falls due again after the lease, in case this server dies.
-- $1 lease in seconds
UPDATE deliveries
SET attempts = attempts + 1, due = now() + make_interval(secs => $1)
FROM webhooks
WHERE webhooks.id = webhook_id AND deliveries.id = (
    SELECT id
    FROM deliveries AS waiting
    WHERE due <= now() AND NOT EXISTS (
        SELECT FROM deliveries AS earlier
        WHERE earlier.webhook_id = waiting.webhook_id AND earlier.id < waiting.id
          AND earlier.due IS NOT NULL)
    ORDER BY due
    LIMIT 1
    FOR UPDATE SKIP LOCKED)
RETURNING deliveries.id, event, body, attempts, url, secret;
