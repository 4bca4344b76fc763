-- Deletes a webhook with its outbox, and gives a row if there was one.
-- $1 id
DELETE FROM webhooks WHERE id = $1 RETURNING id;
