-- Gives each fleet check the state of its parts. One of pairs has more parts to come.
WITH fleets AS (
    SELECT id FROM jobs
    WHERE is_fleet AND (state = 'queued' OR state = 'running') AND id NOT IN (SELECT job_id FROM pair_checks)
    FOR UPDATE SKIP LOCKED
), parts AS (
    SELECT parent_id, min(started) AS started, count(*) AS total,
           count(*) FILTER (WHERE state <> 'done') AS undone,
           CASE WHEN bool_and(state = 'done') THEN 'done'
                WHEN bool_and(ended IS NOT NULL) THEN 'failed'
                WHEN min(started) IS NOT NULL THEN 'running'
                ELSE 'queued' END AS state
    FROM jobs
    WHERE parent_id = ANY (ARRAY(SELECT id FROM fleets))
    GROUP BY parent_id
)
UPDATE jobs
SET state = parts.state, started = parts.started,
    ended = CASE WHEN parts.state IN ('done', 'failed') THEN now() END,
    error = CASE WHEN parts.state = 'failed' THEN undone || ' of its ' || total || ' parts were not done' END
FROM parts
WHERE id = parts.parent_id AND jobs.state <> parts.state;
