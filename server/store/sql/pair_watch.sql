-- Starts a pair's time afresh when both nodes have taken it, or one has handed it back. So does an
-- outage or a jump of the clock, which is no pair's fault.
-- $1 the check
WITH watch AS (
    UPDATE pair_checks SET looked = now()
    FROM (SELECT looked AS before FROM pair_checks WHERE job_id = $1) AS old
    WHERE job_id = $1
    RETURNING abs(extract(epoch FROM now() - before)) > 15 AS was_away
)
UPDATE job_pairs
SET since = now(), has_started = 'queued' NOT IN (first.state, second.state)
FROM jobs AS first, jobs AS second, watch
WHERE check_id = $1 AND NOT is_closed AND job_pairs.outcome IS NULL
  AND first.id = first_id AND second.id = second_id
  AND (was_away OR has_started <> ('queued' NOT IN (first.state, second.state)));
