-- Notes that a server is watching the leases. If none was, each starts afresh.
WITH watch AS (
    UPDATE lease_watch SET looked = now()
    FROM (SELECT looked AS before FROM lease_watch FOR UPDATE) AS old
    WHERE EXISTS (SELECT FROM jobs WHERE state = 'running')
    RETURNING before
), excused AS (
    SELECT id, lease_s
    FROM jobs, agents, watch
    WHERE state = 'running' AND agents.node = agent AND lease_until > before
      AND before < now() - make_interval(secs => greatest(lease_s / 4, 1))
    ORDER BY id
    FOR NO KEY UPDATE OF jobs
)
UPDATE jobs
SET lease_until = now() + make_interval(secs => lease_s)
FROM excused
WHERE jobs.id = excused.id;
