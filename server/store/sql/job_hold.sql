-- Locks what job_cancel.sql would cancel, in the same order.
-- $1 id
SELECT id FROM jobs
WHERE (id = $1 OR parent_id = $1) AND state IN ('queued', 'running')
ORDER BY id
FOR NO KEY UPDATE;
