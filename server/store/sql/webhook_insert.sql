-- Adds a webhook.
-- $1 URL, $2 format, $3 secret
INSERT INTO webhooks (url, format, secret) VALUES ($1, $2, $3) RETURNING id;
