-- Locks the oldest confirmation that is new, or whose rerun has ended.
SELECT run_id, state, from_job_id, rerun_job_id, rounds
FROM confirmations
WHERE state IN ('pending', 'rerunning')
  AND NOT EXISTS (SELECT FROM jobs WHERE id = rerun_job_id AND ended IS NULL)
ORDER BY run_id
LIMIT 1
FOR UPDATE SKIP LOCKED;
