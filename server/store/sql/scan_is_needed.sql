-- Gives a row unless the run has no failures, and its suite, impl and device no other run or alert.
-- $1 run id
SELECT runs.id
FROM runs JOIN streams USING (suite, impl, device)
WHERE runs.id = $1
GROUP BY runs.id
HAVING failed_count > 0 OR sum(run_count) > 1
    OR bool_or(EXISTS (SELECT FROM alerts WHERE alerts.stream_id = streams.id));
