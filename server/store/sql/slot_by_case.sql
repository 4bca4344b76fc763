-- A case set's slots for some cases. Each is looked up, however small the planner takes a new set to be.
-- $1 the set, $2 the cases' hashes
SELECT slot, case_id, position, higher_is_better, config, unit, label
FROM cases, LATERAL (SELECT * FROM slots WHERE case_id = cases.id OFFSET 0) AS found
WHERE hash = ANY ($2::uuid[]) AND case_set_id = $1
ORDER BY slot;
