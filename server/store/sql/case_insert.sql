-- Adds the cases of a new case set. Sorted, so that two runs adding the same ones cannot deadlock;
-- and known ones are filtered first, because each conflict would use up an id.
-- $1 JSON list of {case_hash, op, metric, params}
INSERT INTO cases (hash, op, metric, params)
SELECT DISTINCT ON (case_hash) case_hash, op, metric, params
FROM json_to_recordset($1::json) AS given (case_hash uuid, op text, metric text, params jsonb)
WHERE NOT EXISTS (SELECT FROM cases WHERE cases.hash = given.case_hash)
ORDER BY case_hash
ON CONFLICT (hash) DO NOTHING;
