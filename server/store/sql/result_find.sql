-- A run's results, in the order of its document.
-- $1 run id, $2 its case set
SELECT op, metric, params::text, config, unit, higher_is_better, label, "check", samples, tags,
       reason, dropped, coalesce(calls, 'NaN') AS calls
FROM results
JOIN slots USING (slot)
JOIN cases ON cases.id = case_id
WHERE run_id = $1 AND case_set_id = $2
ORDER BY results.position;
