-- Why results of some runs failed.
-- $1 runs
SELECT run_id, op, metric, params::text, config, reason
FROM runs
JOIN results ON results.run_id = runs.id AND 2 = ANY (checks),
unnest(slots, checks, reasons) AS result (number, "check", reason),
LATERAL (SELECT * FROM slots WHERE (case_set_id, slot) = (runs.case_set_id, number) OFFSET 0) AS slot,
LATERAL (SELECT * FROM cases WHERE id = case_id OFFSET 0) AS subject
WHERE runs.id = ANY ($1::bigint[]) AND runs.failed_count > 0 AND "check" = 2;
