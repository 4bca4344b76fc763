-- The runs made so far by confirmations and bisections that are still under way, as JSON.
-- $1 a run whose confirmation has just ended, or NULL
-- Its plan may be kept.
SELECT unnest(run_ids || baseline_run_ids)::text AS json
FROM jobs
WHERE id IN (
    SELECT id FROM confirmations JOIN jobs ON like_run_id = run_id AND purpose = 'rerun'
    WHERE confirmations.state IN ('pending', 'rerunning') AND run_id IS DISTINCT FROM $1
    UNION ALL
    SELECT id FROM bisections JOIN jobs USING (alert_id)
    WHERE bisections.state IN ('pending', 'running'));
