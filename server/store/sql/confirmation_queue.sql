-- Asks for a run to be judged, and its suspects measured again. A backfill is left alone.
-- $1 run, $2 the job that measured it or NULL
-- Its plan may be kept.
INSERT INTO confirmations (run_id, from_job_id)
SELECT id, $2::bigint
FROM runs
WHERE id = $1
  AND ($2 IS NOT NULL OR (time > now() - interval '1 day' AND node IN (SELECT node FROM agents)))
ON CONFLICT (run_id) DO UPDATE SET from_job_id = $2;
