-- Notes a failed attempt.
-- $1 id, $2 seconds until the next, or NULL to give up, $3 what went wrong
UPDATE deliveries SET due = now() + make_interval(secs => $2), last_error = $3 WHERE id = $1;
