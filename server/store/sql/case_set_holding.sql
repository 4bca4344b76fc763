-- The case sets that have any of these cases.
-- $1 the cases' hashes
SELECT DISTINCT case_set_id
FROM slots
WHERE case_id = ANY (ARRAY(SELECT id FROM cases WHERE hash = ANY ($1::uuid[])));
