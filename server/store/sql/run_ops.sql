-- The ops that some runs have.
-- $1 run ids, $2 how many of each run's results to look at
SELECT opened.id, op
FROM unnest($1::bigint[]) AS opened (id),
LATERAL (
    SELECT DISTINCT (SELECT op FROM cases
                     WHERE id = (SELECT case_id FROM series WHERE id = series_id)) AS op
    FROM (SELECT series_id FROM results WHERE run_id = opened.id LIMIT $2) AS few
) AS ops
ORDER BY op;
