-- The case set with this hash.
-- $1 hash
SELECT id FROM case_sets WHERE hash = $1;
