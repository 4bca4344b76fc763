-- The ids of those cases that are known, in no order.
-- $1 their hashes
SELECT id, hash FROM cases WHERE hash = ANY ($1::uuid[]);
