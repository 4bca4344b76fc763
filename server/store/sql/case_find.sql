-- Cases, in no order.
-- $1 their ids
SELECT id, op, metric, params::text FROM cases WHERE id = ANY ($1::bigint[]);
