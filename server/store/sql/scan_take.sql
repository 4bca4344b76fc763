-- Takes every waiting scan of the stream that has waited longest, among those whose alerts no one else
-- is changing: one search serves them all. Gives the newest of their runs on each branch.
-- $1 whether to choose among the large streams, or among the others
-- Its plan may be kept.
WITH taken AS (
    DELETE FROM pending_scans
    WHERE stream_id = (
        SELECT id
        FROM (SELECT id, suite, impl, device
              FROM pending_scans JOIN streams ON id = stream_id
              WHERE due <= now() AND is_large = $1
              ORDER BY run_id
              OFFSET 0) AS waiting  -- so that no lock is taken but the one that is used
        WHERE pg_try_advisory_xact_lock(alert_lock_key(suite, impl, device))
        LIMIT 1)
    RETURNING run_id
)
SELECT max(run_id) AS run_id, (SELECT branch FROM runs WHERE id = run_id) AS branch
FROM taken
GROUP BY 2
ORDER BY 1 DESC;
