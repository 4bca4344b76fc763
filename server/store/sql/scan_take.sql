-- Takes every waiting scan of the stream that has waited longest: one search serves them all. Gives
-- the newest of their runs on each branch. A second server finds the lock taken, and so nothing to do.
WITH taken AS (
    DELETE FROM pending_scans
    WHERE stream_id = (
        SELECT stream_id FROM pending_scans
        WHERE due <= now() AND (SELECT pg_try_advisory_xact_lock(7450484920431570945))
        ORDER BY run_id
        LIMIT 1)
    RETURNING run_id
)
SELECT max(run_id) AS run_id, (SELECT branch FROM runs WHERE id = run_id) AS branch
FROM taken
GROUP BY 2
ORDER BY 1 DESC;
