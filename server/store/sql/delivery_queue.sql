-- Puts an event in the outbox of one webhook, or of all.
-- $1 webhook id or NULL, $2 event, $3 the body as JSON, $4 the body for Slack
INSERT INTO deliveries (webhook_id, event, body)
SELECT id, $2, CASE format WHEN 'slack' THEN $4 ELSE $3 END
FROM webhooks
WHERE $1::bigint IS NULL OR id = $1;
