-- Takes every waiting scan of the place that has waited longest, and gives the newest run among
-- them: one search serves them all. A second server finds the lock taken, and so nothing to do.
WITH waiting AS MATERIALIZED (
    SELECT run_id, (SELECT ARRAY[suite, impl, device, node, branch, dirty::text]
                    FROM runs WHERE id = run_id) AS place
    FROM pending_scans
    WHERE (SELECT pg_try_advisory_xact_lock(7450484920431570945))
), taken AS (
    DELETE FROM pending_scans
    WHERE run_id IN (
        SELECT run_id FROM waiting WHERE place = (SELECT place FROM waiting ORDER BY run_id LIMIT 1))
    RETURNING run_id
)
SELECT run_id FROM taken ORDER BY run_id DESC LIMIT 1;
