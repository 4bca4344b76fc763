-- Some of a run's results, in the order asked for. Each is looked up, however large the run is.
-- $1 run id, $2 its case set, $3 slots
SELECT found.*
FROM unnest($3::integer[]) WITH ORDINALITY AS wanted (slot, place), LATERAL (
    SELECT op, metric, params::text, config, unit, higher_is_better, label, "check", samples, tags,
           reason, dropped, coalesce(calls, 'NaN') AS calls
    FROM results, slots
    JOIN cases ON cases.id = case_id
    WHERE run_id = $1 AND results.slot / 16 = wanted.slot / 16 AND results.slot = wanted.slot
      AND case_set_id = $2 AND slots.slot = wanted.slot
    OFFSET 0
) AS found
ORDER BY place;
