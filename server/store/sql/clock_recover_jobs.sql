-- After a jump, each open job's deadline starts afresh, and none waits for a date that is now far off.
-- $1 whether it was a jump back
UPDATE jobs
SET deadline = greatest(CASE WHEN NOT $1 THEN deadline END,
                        now() + make_interval(secs => (request::jsonb ->> 'deadline_s')::bigint)),
    not_before = least(not_before, now()),
    lease_until = least(lease_until, now() + (SELECT make_interval(secs => lease_s) FROM agents WHERE node = agent))
WHERE id = ANY (ARRAY(SELECT id FROM jobs WHERE state IN ('queued', 'running') ORDER BY id FOR NO KEY UPDATE));
