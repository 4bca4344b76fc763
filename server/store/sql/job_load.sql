-- What the server's own code needs of jobs, oldest first.
-- $1 id, $2 or else the alert that they bisect
SELECT id, state, request, cases, purpose, like_run_id, like_baseline_id,
       outcome = 'build_failed' AS is_build_failure,
       outcome IN ('build_failed', 'refused', 'failed') AS is_reported_failure,
       to_json(run_ids)::text AS run_ids, to_json(baseline_run_ids)::text AS baseline_run_ids
FROM jobs
WHERE ($1::bigint IS NULL OR id = $1) AND ($2::bigint IS NULL OR alert_id = $2)
ORDER BY id;
