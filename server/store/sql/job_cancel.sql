-- Cancels a job and its parts, unless they have ended.
-- $1 id
UPDATE jobs
SET state = 'cancelled', ended = now()
WHERE (id = $1 OR parent_id = $1) AND state IN ('queued', 'running');
