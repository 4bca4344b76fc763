-- Some slots of a case set. Each is looked up, however small the planner takes a new set to be.
-- $1 the set, $2 the slots
SELECT slot, case_id, position, higher_is_better, config, unit, label
FROM unnest($2::integer[]) AS wanted, LATERAL (
    SELECT * FROM slots WHERE (case_set_id, slot) = ($1, wanted) OFFSET 0) AS found
ORDER BY slot;
