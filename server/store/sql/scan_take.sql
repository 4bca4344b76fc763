-- Takes every waiting scan of the place that has waited longest, and gives the newest run among
-- them: one search serves them all. A second server finds the lock taken, and so nothing to do.
WITH place AS (
    SELECT suite, impl, device, node, branch, dirty
    FROM pending_scans
    JOIN runs ON runs.id = run_id
    WHERE (SELECT pg_try_advisory_xact_lock(7450484920431570945))
    ORDER BY run_id
    LIMIT 1
), taken AS (
    DELETE FROM pending_scans
    USING runs JOIN place USING (suite, impl, device, node, branch, dirty)
    WHERE runs.id = run_id
    RETURNING run_id
)
SELECT run_id FROM taken ORDER BY run_id DESC LIMIT 1;
