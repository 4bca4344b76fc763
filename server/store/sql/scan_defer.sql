-- Puts off the scans of a stream whose search failed, so that they hold up no other stream's.
-- $1 one of their runs
UPDATE pending_scans SET due = now() + interval '1 minute'
WHERE stream_id = (SELECT stream_id FROM runs WHERE id = $1);
