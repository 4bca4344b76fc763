-- The run pinned for a suite, impl and device.
-- $1 suite, $2 impl, $3 device
-- Its plan may be kept.
SELECT run_id
FROM pins
JOIN streams ON streams.id = stream_id
WHERE (suite, impl, device) = ($1, $2, $3)
ORDER BY created DESC
LIMIT 1;
