-- Adds series whose cases exist. Sorted, so that two runs adding the same ones cannot deadlock.
-- $1 JSON list of {hash, case_hash, config, unit, higher_is_better}
-- $2 impl, $3 device, $4 node, $5 device index or -1
INSERT INTO series (hash, case_id, impl, config, device, node, device_index, unit, higher_is_better)
SELECT given.hash, cases.id, $2, config, $3, $4, nullif($5::smallint, -1), unit, higher_is_better
FROM json_to_recordset($1::json)
    AS given (hash uuid, case_hash uuid, config text, unit text, higher_is_better boolean)
JOIN cases ON cases.hash = given.case_hash
ORDER BY given.hash
ON CONFLICT (hash) DO NOTHING;
