-- Locks the oldest bisection that is new, whose job has ended, or whose alert is no longer wanted.
-- A new one waits for the reruns that may yet clear its run.
SELECT alert_id, bisections.state, commits, case_count, job_id, from_job_id
FROM bisections
JOIN alerts ON alerts.id = alert_id
LEFT JOIN confirmations ON run_id = found_run_id
WHERE bisections.state IN ('pending', 'running')
  AND (alerts.state IN ('expected', 'resolved')
       OR (NOT EXISTS (SELECT FROM jobs WHERE jobs.id = job_id AND ended IS NULL)
           AND coalesce(confirmations.state NOT IN ('pending', 'rerunning'), true)))
ORDER BY alert_id
LIMIT 1
FOR UPDATE OF bisections SKIP LOCKED;
