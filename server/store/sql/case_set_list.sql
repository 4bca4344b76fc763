-- Case sets, in no order.
-- $1 their ids
-- Its plan may be kept.
SELECT id, stamp, slot_count FROM case_sets WHERE id = ANY ($1::bigint[]);
