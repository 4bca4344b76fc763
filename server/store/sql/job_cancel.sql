-- Cancels a job and its parts, unless they have ended. Whatever waits for several jobs' locks takes
-- them by id, or it could deadlock with a heartbeat.
-- $1 id
UPDATE jobs
SET state = 'cancelled', ended = now()
WHERE id = ANY (ARRAY(
    SELECT id FROM jobs
    WHERE (id = $1 OR parent_id = $1) AND state IN ('queued', 'running')
    ORDER BY id
    FOR NO KEY UPDATE));
