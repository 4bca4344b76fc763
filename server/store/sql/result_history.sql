-- Each series' usable figures in some runs, as pairs of a big-endian run id and double. The newest
-- series come first, so that their unit is the one kept if it has changed.
-- $1 run ids
SELECT op, metric, params::text, config, unit, higher_is_better, label, tags, points
FROM (
    SELECT series_id, max(label) AS label, max(tags) AS tags, max(run_id) AS newest,
           min(position) AS position,
           string_agg(int8send(run_id) || float8send(value), '') AS points
    FROM results
    WHERE run_id = ANY ($1::bigint[]) AND value IS NOT NULL
    GROUP BY series_id
) AS measured
JOIN series ON series.id = measured.series_id
JOIN cases ON cases.id = series.case_id
ORDER BY newest DESC, position;
