-- What the figures of some case sets are of, set by set in the order asked for.
-- $1 case sets, $2 the hashes of the cases wanted, or NULL for all
SELECT case_set_id, slot, case_id, op, metric, params::text, config, unit, higher_is_better, label
FROM slots
JOIN cases ON cases.id = case_id
WHERE case_set_id = ANY ($1::bigint[]) AND ($2::uuid[] IS NULL OR hash = ANY ($2))
ORDER BY array_position($1, case_set_id), position;
