-- The case set with this hash.
-- $1 hash
-- Its plan may be kept.
SELECT id FROM case_sets WHERE hash = $1;
