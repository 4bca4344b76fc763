-- A run's results, in the order of its document.
-- $1 run id
SELECT op, metric, params::text, config, unit, higher_is_better, "check", samples, label, tags,
       reason, dropped_count, dropped_deviation
FROM results
JOIN series ON series.id = results.series_id
JOIN cases ON cases.id = series.case_id
WHERE run_id = $1
ORDER BY position;
