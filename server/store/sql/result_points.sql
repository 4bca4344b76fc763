-- Some cases' usable figures in some runs, for each config, as pairs of a big-endian run id and
-- double. The sum keeps the planner on results_history, which reads only the span of time.
-- $1 the cases' hashes, $2 their units, $3 run ids, $4 and $5 those runs' first and last time,
-- $6 their impl, $7 device, $8 node or NULL for any, $9 a config or NULL for all
SELECT wanted.position - 1 AS position, series.config, string_agg(measured.points, '') AS points
FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS wanted (hash, unit, position),
LATERAL (
    SELECT id, config
    FROM series
    WHERE case_id = (SELECT id FROM cases WHERE cases.hash = wanted.hash)
      AND unit = wanted.unit AND impl = $6 AND device = $7
      AND ($8::text IS NULL OR node = $8) AND ($9::text IS NULL OR config = $9)
    OFFSET 0
) AS series,
LATERAL (
    SELECT string_agg(int8send(run_id) || float8send(value), '') AS points
    FROM results
    WHERE series_id = series.id AND time BETWEEN $4 AND $5
      AND run_id + 0 = ANY ($3::bigint[]) AND value IS NOT NULL
) AS measured
WHERE measured.points IS NOT NULL
GROUP BY wanted.position, series.config
ORDER BY wanted.position, series.config;
