-- Like result_history, but with every node's figures for a case and config in one row.
-- $1 run ids
SELECT op, metric, params::text, config, unit, higher_is_better, label, NULL::text AS tags, points
FROM (
    SELECT case_id, config, unit, higher_is_better, max(label) AS label, min(position) AS position,
           string_agg(int8send(run_id) || float8send(value), '') AS points
    FROM results
    JOIN series ON series.id = results.series_id
    WHERE run_id = ANY ($1::bigint[]) AND value IS NOT NULL
    GROUP BY case_id, config, unit, higher_is_better
) AS measured
JOIN cases ON cases.id = measured.case_id
ORDER BY op, position, case_id, config;
