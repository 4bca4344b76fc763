-- Series in the order asked for, each with the label and tags of one of its results.
-- $1 series ids, $2 the run of each that has that result
SELECT op, metric, params::text, config, unit, higher_is_better, label, tags, int8send(place) AS tracks
FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS wanted (series_id, run_id, place)
JOIN series ON series.id = series_id
JOIN cases ON cases.id = case_id,
LATERAL (
    SELECT label, tags FROM results
    WHERE (run_id, series_id) = (wanted.run_id, wanted.series_id)
    OFFSET 0
) AS described
ORDER BY place;
