-- Like series_describe, but with every node's series of a case and config in one row.
-- $1 the hashes of the cases wanted, or NULL for all; $2 series ids, $3 a run that has each
SELECT op, metric, params::text, config, unit, higher_is_better, NULL::text AS tags, tracks,
       (SELECT label FROM results WHERE (run_id, series_id) = (first[2], first[3])) AS label
FROM (
    SELECT case_id, config, unit, higher_is_better, min(ARRAY[place, run_id, series_id]) AS first,
           string_agg(int8send(place), '') AS tracks
    FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY AS wanted (series_id, run_id, place)
    JOIN series ON series.id = series_id
    WHERE $1::uuid[] IS NULL OR case_id IN (SELECT id FROM cases WHERE hash = ANY ($1))
    GROUP BY case_id, config, unit, higher_is_better
) AS grouped
JOIN cases ON cases.id = case_id
ORDER BY op, first;
