-- Closes a round, and gives each pair that failed its run.
-- $1 the check, $2 those pairs' first parts, $3 their runs
WITH closed AS (
    UPDATE job_pairs SET is_closed = true WHERE check_id = $1 AND NOT is_closed
)
UPDATE jobs SET run_ids = run_ids || run_id
FROM unnest($2::bigint[], $3::bigint[]) AS failure (part_id, run_id)
WHERE id = part_id;
