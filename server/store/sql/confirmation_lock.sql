-- Locks a run's confirmation, unless it has ended.
-- $1 run
SELECT run_id, state, from_job_id, rerun_job_id, rounds
FROM confirmations
WHERE run_id = $1 AND state IN ('pending', 'rerunning')
FOR UPDATE;
