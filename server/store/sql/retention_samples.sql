-- A run's samples, where there are more than the three whose room a summary takes.
-- $1 run id
SELECT ctid::text AS address, samples FROM results WHERE run_id = $1 AND length(samples) > 3 * 8;
