-- Takes a subject that a scrape has left to the background, for as long as a large one may need.
WITH taken AS (
    SELECT subject, queued_run_id FROM standings
    WHERE queued_run_id IS NOT NULL
    ORDER BY due
    LIMIT 1
    FOR UPDATE SKIP LOCKED
)
UPDATE standings SET queued_run_id = NULL, due = now() + interval '5 minutes'
FROM taken
WHERE standings.subject = taken.subject
RETURNING standings.subject, inputs, taken.queued_run_id AS id,
          standings.subject::jsonb ->> 0 = 'fleet' AS is_fleet,
          EXISTS (SELECT FROM runs JOIN streams USING (device)
                  WHERE runs.id = taken.queued_run_id AND is_large
                    AND (standings.subject::jsonb ->> 0 = 'fleet'
                         OR (runs.suite, runs.impl) = (streams.suite, streams.impl))) AS is_large;
