-- Makes changes to a stream's alerts take turns with the search for steps, until the transaction ends.
-- $1 the stream, $2 or else one of its alerts
SELECT pg_advisory_xact_lock(alert_lock_key(suite, impl, device))
FROM streams
WHERE id = coalesce($1, (SELECT stream_id FROM alerts WHERE id = $2));
