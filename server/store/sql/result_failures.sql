-- Why results of some runs failed.
-- $1 runs
SELECT run_id, op, metric, params::text, config, reason
FROM runs
JOIN results ON results.run_id = runs.id
JOIN slots ON slots.case_set_id = runs.case_set_id AND slots.slot = results.slot
JOIN cases ON cases.id = case_id
WHERE runs.id = ANY ($1::bigint[]) AND runs.failed_count > 0 AND "check" = 2;
