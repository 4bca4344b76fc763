-- The stored cases of some ops.
-- $1 the ops
SELECT id, op, metric, params::text FROM cases WHERE op = ANY ($1::text[]) ORDER BY id;
