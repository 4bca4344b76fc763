-- A page of the stored cases of some ops.
-- $1 the ops, $2 the id that the page before ended with
SELECT id, op, metric, params::text
FROM cases
WHERE op = ANY ($1::text[]) AND id > $2::bigint
ORDER BY id
LIMIT 16384;
