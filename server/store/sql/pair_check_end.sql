-- Ends a check, whose gate stands where another job has its attempt's outcome.
-- $1 the job, $2 its gate, $3 why it failed or NULL, $4 lines for its log
WITH gone AS (
    DELETE FROM pair_checks WHERE job_id = $1
)
UPDATE jobs
SET state = CASE WHEN ended IS NOT NULL THEN state WHEN $3::text IS NULL THEN 'done' ELSE 'failed' END,
    error = CASE WHEN ended IS NULL THEN $3 END, ended = coalesce(ended, now()), outcome = $2,
    log = right(log || $4, 16000)
WHERE id = $1;
