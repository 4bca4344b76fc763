-- Adds a case set whose cases exist, unless another run has added it meanwhile.
-- $1 JSON list of {case_hash, slot, position, higher_is_better, config, unit, label}, $2 its hash
WITH added AS (
    INSERT INTO case_sets (hash) VALUES ($2) ON CONFLICT (hash) DO NOTHING RETURNING id
)
INSERT INTO slots
SELECT added.id, (SELECT id FROM cases WHERE hash = case_hash), slot, position, higher_is_better,
       config, unit, label
FROM added, json_to_recordset($1::json) AS given (
    case_hash uuid, slot integer, position integer, higher_is_better boolean, config text, unit text,
    label text);
