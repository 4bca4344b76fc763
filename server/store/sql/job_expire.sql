-- Fails the jobs that are past their deadline, and takes back those whose lease has run out. After a
-- jump of the clock it waits until they have started afresh.
WITH lapsed AS (
    SELECT id, deadline > now() AND attempts < max_attempts AS goes_on
    FROM jobs
    WHERE NOT is_fleet AND ((state = 'running' AND least(lease_until, deadline) <= now())
                            OR (state = 'queued' AND deadline <= now()))
      AND (SELECT clock_jump(clock) = interval '0' FROM clock)
    FOR UPDATE SKIP LOCKED
)
UPDATE jobs
SET state = CASE WHEN goes_on THEN 'queued' ELSE 'failed' END,
    ended = CASE WHEN NOT goes_on THEN now() END, outcome = NULL,
    error = CASE WHEN deadline > now() THEN 'the agent on ' || agent || ' stopped reporting on it'
                 WHEN state = 'queued' THEN 'its deadline passed before an agent took it'
                 ELSE 'its deadline passed while it ran' END
FROM lapsed
WHERE jobs.id = lapsed.id;
