-- Marks the oldest run whose samples are due to go, and holds it until the transaction ends. Its age
-- is the time that counts, which no jump of the clock adds to.
-- $1 days for which samples are kept
UPDATE runs SET has_aged = true
WHERE id = (
    SELECT id FROM runs
    WHERE NOT has_aged AND origin <> 'published'
      AND (received AT TIME ZONE 'UTC') - uncounted
          < (SELECT (looked AT TIME ZONE 'UTC') - clock.uncounted FROM clock) - make_interval(days => $1)
      AND id NOT IN (
          SELECT run_id FROM pins
          UNION ALL
          SELECT unnest(ARRAY[good_run_id, bad_run_id]) FROM alerts
          WHERE state IN ('open', 'acknowledged'))
    ORDER BY (received AT TIME ZONE 'UTC') - uncounted
    LIMIT 1
    FOR UPDATE SKIP LOCKED)
RETURNING id, received;
