-- Gives a row if a suite, impl and device have runs that were measured.
-- $1 suite, $2 impl, $3 device
-- Its plan may be kept.
SELECT id FROM streams
WHERE (suite, impl, device, origin) = ($1, $2, $3, 'measured') AND run_count > 0
LIMIT 1;
