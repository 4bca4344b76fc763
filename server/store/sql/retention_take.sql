-- Marks the oldest run whose samples are due to go, and holds it until the transaction ends.
-- $1 days for which samples are kept
UPDATE runs SET has_aged = true
WHERE id = (
    SELECT id FROM runs
    WHERE NOT has_aged AND origin <> 'published' AND received < now() - make_interval(days => $1)
      AND id NOT IN (
          SELECT run_id FROM pins
          UNION ALL
          SELECT unnest(ARRAY[good_run_id, bad_run_id]) FROM alerts
          WHERE state IN ('open', 'acknowledged'))
    ORDER BY received
    LIMIT 1
    FOR UPDATE SKIP LOCKED)
RETURNING id;
