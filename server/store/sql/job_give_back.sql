-- Ends an attempt that measured nothing. The job is queued again if another may do better.
-- $1 id, $2 outcome, $3 error, $4 log
UPDATE jobs
SET state = CASE WHEN goes_on THEN 'queued' ELSE 'failed' END,
    ended = CASE WHEN NOT goes_on THEN now() END,
    attempts = attempts - ($2 = 'released')::integer,
    not_before = now() + make_interval(secs => CASE WHEN $2 = 'failed' THEN least(2 ^ (attempts - 1), 300) ELSE 0 END),
    error = CASE WHEN $2 = 'released' THEN error ELSE $3 END,
    outcome = $2, log = $4
FROM (SELECT $2::text = 'released' OR ($2 = 'failed' AND attempts < max_attempts) AS goes_on
      FROM jobs WHERE id = $1) AS choice
WHERE id = $1;
